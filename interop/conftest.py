"""A small study written by pynwb, whose every spike the tests know."""
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from pynwb import NWBHDF5IO, NWBFile
from pynwb.file import Subject

PIPELINE = Path(__file__).parent.parent / "bin" / "pipeline"
CONCEPTS = ["=1+1", "bridge", "château", "otter", "寺"]
# Unit u answers to PLANTED[u % 6].
PLANTED = [("bridge", "château"), (), ("otter",), (), ("=1+1", "otter", "寺"), ()]
UNITS = 36


@dataclass(frozen=True)
class Session:
    """Times are whole microseconds, so the tests' own sums are exact."""

    onsets: NDArray[np.int64]
    labels: list[str]
    trains: list[NDArray[np.int64]]

    def spikes(self, unit: int, start: int, end: int) -> NDArray[np.int64]:
        """Each trial's count in [start, end) from its onset."""
        train = self.trains[unit]
        return np.searchsorted(train, self.onsets + end) - np.searchsorted(train, self.onsets + start)


def pipeline(*args: str | Path) -> str:
    done = subprocess.run([PIPELINE, *args], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def draw_session(seed: int) -> Session:
    rng = np.random.default_rng(seed)
    labels = [str(c) for c in rng.permutation(CONCEPTS * 16)]
    onsets = 3_000_000 + np.cumsum(rng.integers(1_800_000, 2_300_000, len(labels)))
    trains = []
    for unit in range(UNITS):
        preferred = onsets[[c in PLANTED[unit % 6] for c in labels]]
        evoked = preferred.repeat(9) + rng.integers(250_000, 800_000, 9 * len(preferred))
        on_edges = onsets[:4] + [100_000, 1_000_000, -500_000, 0]
        trains.append(np.unique(np.r_[rng.integers(0, onsets[-1] + 4_000_000, 300), evoked, on_edges]))
    return Session(onsets, labels, trains)


def new_file(session: Session, subject: str, observed: list[list[float]] | None = None) -> NWBFile:
    """The session's units, without its trials."""
    nwb = NWBFile("interop", subject, datetime(2025, 3, 1, tzinfo=timezone.utc), subject=Subject(subject_id=subject))
    group = nwb.create_electrode_group("wires", "microwires", "temporal lobe", nwb.create_device("amplifier"))
    for area in ["hippocampus", "amygdala"]:
        nwb.add_electrode(group=group, location=area)
    nwb.add_unit_column("snr", "signal to noise")
    nwb.add_unit_column("single", "well isolated")
    for unit, train in enumerate(session.trains):
        intervals = {"obs_intervals": observed} if observed else {}
        nwb.add_unit(id=100 + unit, spike_times=train / 1e6, electrodes=[unit % 2], snr=unit / 4, single=unit < 9, **intervals)
    return nwb


def add_trials(nwb: NWBFile, session: Session) -> NWBFile:
    nwb.add_trial_column("stimulus", "what was shown")
    for onset, label in zip(session.onsets / 1e6, session.labels):
        nwb.add_trial(start_time=onset, stop_time=onset + 1, stimulus=label)
    return nwb


def save(nwb: NWBFile, path: Path) -> Path:
    with NWBHDF5IO(path, "w") as io:
        io.write(nwb)
    return path


@pytest.fixture(scope="session")
def sessions() -> dict[str, Session]:
    return {"day1": draw_session(1), "day2": draw_session(2)}


@pytest.fixture(scope="session")
def results(sessions: dict[str, Session], tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("study")
    for name, session in sessions.items():
        save(add_trials(new_file(session, f"subject-{name}"), session), folder / f"{name}.nwb")
    pipeline("run", folder, "--out", folder / "results")
    return folder / "results"


def tables(folder: Path) -> Iterator[Path]:
    found = sorted(folder.glob("*.parquet"))
    assert found
    return iter(found)
