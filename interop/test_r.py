"""R's arrow sees the same values in every table as pandas does."""
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from conftest import pipeline, tables


@pytest.mark.parametrize("kind", ["published", "arrow"])
def test_r_reads_every_table(results: Path, tmp_path: Path, kind: str) -> None:
    source = results
    if kind == "arrow":
        source = tmp_path / "exported"
        pipeline("export", results, "--format", "arrow", "--out", source)
    script = Path(__file__).with_name("read_tables.R")
    subprocess.run(["Rscript", script, source, tmp_path], check=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
    for table in tables(results):
        want = pd.read_parquet(table)
        got = pd.read_csv(tmp_path / f"{table.stem}.csv", dtype=want.dtypes.to_dict())
        text = {column: "" for column in want.select_dtypes(exclude=["number", "bool"])}
        keys = list(want.columns[:4])  # a dataset's parts may come in any order
        got, want = (t.fillna(text).sort_values(keys, kind="stable", ignore_index=True) for t in (got, want))
        pd.testing.assert_frame_equal(got, want, rtol=1e-12)
