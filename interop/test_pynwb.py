"""We read what pynwb writes, and pynwb reads what we write."""
from pathlib import Path

import numpy as np
import pandas as pd
import pynwb
from hdmf.backends.hdf5 import H5DataIO
from pynwb.base import ImageReferences, Images
from pynwb.image import GrayscaleImage, IndexSeries

from conftest import CONCEPTS, UNITS, Session, add_trials, draw_session, new_file, pipeline, save


def check_counts(path: Path, session: Session, trials: list[int] | None = None) -> None:
    pipeline("ingest", path, "--out", path.parent / "out")
    counts = pd.read_parquet(path.parent / "out" / "counts.parquet")
    kept = list(range(len(session.onsets))) if trials is None else trials
    assert counts.unit.nunique() == UNITS
    for unit, rows in counts.groupby("unit"):
        assert rows.trial.tolist() == kept
        assert rows.concept.tolist() == [session.labels[t] for t in kept]
        assert rows["count"].tolist() == session.spikes(unit, 100_000, 1_000_000)[kept].tolist()


def test_compressed_spikes(tmp_path: Path) -> None:
    session = draw_session(3)
    nwb = add_trials(new_file(session, "s"), session)
    nwb.units.spike_times.set_data_io(H5DataIO, dict(compression="gzip", shuffle=True, chunks=(500,)))
    check_counts(save(nwb, tmp_path / "a.nwb"), session)


def test_unobserved_trials_are_missing(tmp_path: Path) -> None:
    session = draw_session(4)
    seconds = session.onsets / 1e6
    nwb = add_trials(new_file(session, "s", observed=[[0.0, seconds[69] + 1.1]]), session)
    nwb.add_invalid_time_interval(seconds[5] - 0.2, seconds[5] - 0.1)
    check_counts(save(nwb, tmp_path / "a.nwb"), session, [t for t in range(70) if t != 5])


def test_index_series(tmp_path: Path) -> None:
    session = draw_session(5)
    nwb = new_file(session, "s")
    order = CONCEPTS[::-1]
    pictures = [GrayscaleImage(name=name, data=np.full((3, 3), i, "u1")) for i, name in enumerate(order)]
    images = Images(name="pictures", images=pictures, order_of_images=ImageReferences("order_of_images", pictures))
    nwb.add_stimulus_template(images)
    codes = np.array([order.index(label) for label in session.labels], "u4")
    nwb.add_stimulus(IndexSeries(name="shown", data=codes, unit="N/A", indexed_images=images, timestamps=session.onsets / 1e6))
    check_counts(save(nwb, tmp_path / "a.nwb"), session)


def test_simulated_study_is_valid_nwb(tmp_path: Path) -> None:
    pipeline("simulate", "study", "--out", tmp_path, "--recordings", "1", "--units", str(UNITS))
    (path,) = (tmp_path / "nwb").iterdir()
    assert pynwb.validate(path=str(path)) == []
    with pynwb.NWBHDF5IO(path) as io:
        nwb = io.read()
        trials = nwb.trials.to_dataframe()
        trains = [np.round(nwb.units.get_unit_spike_times(u) * 1e9) / 1e3 for u in range(UNITS)]
    check_counts(path, Session(np.round(trials.start_time.to_numpy() * 1e9) / 1e3, trials.concept.tolist(), trains))
