"""Prints the tables of docs/performance.md. Run it on a machine that is doing nothing else."""
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PIPELINE = str(HERE.parent / "bin" / "pipeline")
STUDY = "--units 125 --trials 8 --responsive 0.2 --evoked 3"


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    mebibytes: float  # of the largest process


def measure(*command: str, fresh: bool = True, repeats: int = 3) -> Cost:
    """The median cost of a command that writes to `out`."""
    costs = []
    for _ in range(repeats):
        if fresh:
            shutil.rmtree("out", ignore_errors=True)
        os.sync()
        start = time.perf_counter()
        child = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)))
    return sorted(costs)[repeats // 2]


def simulate(name: str, flags: str) -> str:
    subprocess.run([PIPELINE, "simulate", "study", "--out", name, *flags.split()], check=True, stderr=subprocess.DEVNULL)
    return f"{name}/nwb"


def ingest_beside_numpy() -> None:
    (plain,) = Path(simulate("large", "--recordings 1 --units 2000 --concepts 118 --regions 40 --trials 50 --rate 1.6")).iterdir()
    subprocess.run(["h5repack", "-l", "/units/spike_times:CHUNK=131072", "-f", "/units/spike_times:SHUF", "-f", "/units/spike_times:GZIP=4", plain, "gzip.nwb"], check=True)
    print("| Spikes stored | `pipeline ingest` | NumPy script | Times as fast |\n|---|---|---|---|")
    for storage, path in {"plain": str(plain), "gzip": "gzip.nwb"}.items():
        ours, peer = measure(PIPELINE, "ingest", path, "--out", "out"), measure(sys.executable, str(HERE / "numpy_ingest.py"), path, "out")
        print(f"| {storage} | {ours.seconds:.2f} s, {ours.mebibytes:.0f} MiB | {peer.seconds:.1f} s, {peer.mebibytes:.0f} MiB | {peer.seconds / ours.seconds:.1f} |")


def growth() -> None:
    print("\n| Study | Units × concepts seen | `run` | Memory | Time, relative | Rerun, nothing new |\n|---|---|---|---|---|---|")
    first: tuple[int, float] | None = None
    for recordings, concepts, seen, regions in [(40, 40, 40, 40), (400, 40, 40, 40), (60, 3000, 100, 300)]:
        flags = f"{STUDY} --recordings {recordings} --concepts {concepts} --shown {seen / concepts} --regions {regions}"
        command = [PIPELINE, "run", simulate(f"study-{recordings}", flags), "--out", "out"]
        cost, again, size = measure(*command), measure(*command, fresh=False, repeats=1), recordings * seen
        first = first or (size, cost.seconds)
        print(f"| {recordings} recordings, {concepts:,} concepts | {size / first[0]:.3g}× | {cost.seconds:.1f} s | {cost.mebibytes:.0f} MiB "
              f"| {cost.seconds / first[1]:.1f}× | {again.seconds / cost.seconds:.0%} of the first |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        ingest_beside_numpy()
        growth()
