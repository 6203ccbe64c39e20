"""pandas reads every table, and finds in it what NumPy works out from the spikes."""
import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from conftest import CONCEPTS, PLANTED, UNITS, Session, pipeline, tables

Sessions = dict[str, Session]


def read(results: Path, name: str) -> pd.DataFrame:
    return pd.read_parquet(results / f"{name}.parquet")


def region_sets(results: Path) -> dict[int, frozenset[str]]:
    return read(results, "region_concepts").groupby("region").concept.agg(frozenset).to_dict()


def test_recordings_units_and_trials(results: Path, sessions: Sessions) -> None:
    recordings = read(results, "recordings")
    assert recordings[["recording", "subject", "pool", "status", "units", "trials"]].values.tolist() == [
        [name, f"subject-{name}", "all", "ok", UNITS, 80] for name in sessions
    ]
    for name, session in sessions.items():
        units = read(results, "units").query("recording == @name")
        assert units.spikes.tolist() == [len(train) for train in session.trains]
        assert units.source_id.tolist() == [str(100 + u) for u in range(UNITS)]
        assert units.area.tolist() == ["hippocampus", "amygdala"] * (UNITS // 2)
        assert units.snr.tolist() == [u / 4 for u in range(UNITS)]
        assert units.single.tolist() == [u < 9 for u in range(UNITS)]
        everything = np.concatenate(session.trains)
        np.testing.assert_allclose(units.rate, units.spikes / np.ptp(everything) * 1e6)
        trials = read(results, "trials").query("recording == @name")
        assert trials.concept.tolist() == session.labels
        assert trials.onset.tolist() == (session.onsets / 1e6).tolist()


def test_counts_psth_and_responses(results: Path, sessions: Sessions) -> None:
    counts = read(results, "counts")
    assert len(counts) == 2 * UNITS * 80
    for (name, unit), rows in counts.groupby(["recording", "unit"]):
        assert rows["count"].tolist() == sessions[name].spikes(unit, 100_000, 1_000_000).tolist()
        assert rows.baseline_count.tolist() == sessions[name].spikes(unit, -500_000, 0).tolist()
    psth = read(results, "psth")
    assert len(psth) == 2 * UNITS * len(CONCEPTS) * 30
    for row in psth.itertuples():
        session, start = sessions[row.recording], round(row.bin_start * 1e6)
        shown = np.array(session.labels) == row.concept
        assert row.rate == pytest.approx(session.spikes(row.unit, start, start + 50_000)[shown].mean() / 0.05)
    responses = read(results, "responses").set_index(["recording", "unit", "concept"]).sort_index()
    means = counts.groupby(["recording", "unit", "concept"])[["count", "baseline_count"]].mean().loc[responses.index]
    np.testing.assert_allclose(responses.rate, means["count"] / 0.9)
    np.testing.assert_allclose(responses.baseline_rate, means.baseline_count / 0.5)
    planted = np.array([concept in PLANTED[unit % 6] for _, unit, concept in responses.index])
    assert responses.responsive[planted].mean() > 0.95
    assert responses.responsive[~planted].sum() <= 3


def test_rasters(results: Path, sessions: Sessions) -> None:
    rasters = read(results, "rasters")
    assert len(rasters) > 1000
    for (name, unit, trial), rows in rasters.groupby(["recording", "unit", "trial"]):
        near = sessions[name].trains[unit] - sessions[name].onsets[trial]
        np.testing.assert_allclose(rows.time, near[(near >= -500_000) & (near < 1_000_000)] / 1e6)


def test_intersections_associations_and_sparseness(results: Path) -> None:
    calls = read(results, "responses").pivot(index=["recording", "unit"], columns="concept", values="responsive")
    table = read(results, "intersections")
    rows = {frozenset(row.filter(like="concept_").dropna()): row for _, row in table.iterrows()}
    (tested,) = json.loads(pq.read_metadata(results / "intersections.parquet").metadata[b"neurovenn.tested"])["all"]
    assert tested == sorted(CONCEPTS)
    for concepts in (frozenset(c) for k in range(4) for c in combinations(CONCEPTS, k)):
        observed = calls[list(concepts)].all(axis=1).sum()
        if concepts not in rows:
            assert observed == 0
            continue
        assert (rows[concepts].observed, rows[concepts].tested) == (observed, 2 * UNITS)
        assert rows[concepts]["size"] == pytest.approx(sum(12 for p in PLANTED if concepts <= set(p)), abs=3)
    associations = read(results, "associations").set_index(["concept_1", "concept_2"])
    assert len(associations) == 10
    assert associations.associated["bridge", "château"] and not associations.associated["bridge", "otter"]
    shares = read(results, "sparseness").query("area.isna()").set_index("concept").share
    assert shares["otter"] == pytest.approx(2 / 6, abs=0.05)


def test_regions_assignments_and_pools(results: Path) -> None:
    sets, shared = region_sets(results), read(results, "regions").query("shared")
    assert {sets[r] for r in shared.region} == {frozenset(p) for p in PLANTED if p}
    np.testing.assert_allclose(shared["size"], 12, atol=1.5)
    assignments = read(results, "assignments")
    right = [sets.get(a.region, frozenset()) == frozenset(PLANTED[a.unit % 6]) for a in assignments.itertuples()]
    assert len(right) == 2 * UNITS and np.mean(right) > 0.95
    assert read(results, "pools")[["pool", "units", "concepts"]].values.tolist() == [["all", 2 * UNITS, 5]]
    assert list(read(results, "alternatives")) == ["pool", "diagram", "region", "size", "concept"]


@pytest.mark.parametrize("kind", ["parquet", "arrow", "csv"])
def test_exports_equal_the_tables(results: Path, tmp_path: Path, kind: str) -> None:
    pipeline("export", results, "--format", kind, "--out", tmp_path)
    for table in tables(results):
        want, path = pd.read_parquet(table), tmp_path / f"{table.stem}.{kind}"
        if kind != "csv":
            pd.testing.assert_frame_equal(pd.read_feather(path) if kind == "arrow" else pd.read_parquet(path), want)
            continue
        got = pd.read_csv(path, dtype=want.dtypes.to_dict(), float_precision="round_trip")
        for column in want.select_dtypes(exclude=["number", "bool"]):
            want[column] = want[column].fillna("").str.replace(r"^=", "'=", regex=True)
            got[column] = got[column].fillna("")
        pd.testing.assert_frame_equal(got, want, check_exact=True)


@pytest.mark.parametrize("dtype", ["object", "string", "category"])
def test_core_reads_a_table_from_pandas(tmp_path: Path, dtype: str) -> None:
    diagram = {frozenset("ab"): 7, frozenset("b"): 3, frozenset("bcd"): 5}
    sets = [c for k in range(4) for c in combinations("abcd", k)]
    table = pd.DataFrame(sets, columns=["concept_1", "concept_2", "concept_3"]).astype(dtype)
    table["concept_4"] = None
    table["Size"] = [sum(size for region, size in diagram.items() if set(c) <= region) for c in sets]
    table.sample(frac=1, random_state=0).to_parquet(tmp_path / "sizes.parquet")
    pipeline("recover", "--intersections", tmp_path / "sizes.parquet", "--out", tmp_path / "out")
    sets_found = region_sets(tmp_path / "out")
    assert {sets_found[r.region]: round(r.size, 6) for r in read(tmp_path / "out", "regions").itertuples()} == diagram
