"""pipeline.py [PART...]: prints the tables of docs/performance.md, or only the parts named, such as `small csv`. Run it on a machine that is doing nothing else."""
import hashlib
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
PIPELINE, ANALYZE = str(HERE.parent / "bin" / "pipeline"), str(HERE.parent / "bin" / "bench-analyze")
SCREENSHOT = str(HERE.parent / "scripts" / "screenshot")
STUDY = "--units 125 --trials 8 --concepts 40 --regions 40 --responsive 0.2 --evoked 3"


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu: float
    mebibytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.mebibytes:,.0f} MiB"


def measure(*command: str, fresh: bool = True, repeats: int = 3) -> Cost:
    """The median cost of a command. If fresh, its folder `out` is removed before each run."""
    costs = []
    for _ in range(repeats):
        if fresh:
            shutil.rmtree("out", ignore_errors=True)
        os.sync()
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)))
    return sorted(costs)[repeats // 2]


def ours(line: str, repeats: int = 1) -> Cost:
    return measure(PIPELINE, *line.split(), repeats=repeats)


def script(line: str, repeats: int = 1) -> Cost:
    name, *arguments = line.split()
    return measure(sys.executable, str(HERE / name), *arguments, "out", repeats=repeats)


def simulate(name: str, flags: str) -> str:
    subprocess.run([PIPELINE, "simulate", "study", "--out", name, *flags.split()], check=True, stderr=subprocess.DEVNULL)
    return f"{name}/nwb"


@cache
def study(recordings: int) -> tuple[str, str, Cost]:
    """A study's recordings, its results, and the cost of their first run."""
    folder = simulate(f"study-{recordings}", f"{STUDY} --recordings {recordings}")
    return folder, f"results-{recordings}", ours(f"run {folder} --out results-{recordings}")


def floor(path: str, pattern: str = "**/*") -> float:
    """Seconds to read a file, or some in a folder, and take their SHA-256 on one core."""
    start = time.perf_counter()
    for file in filter(Path.is_file, [Path(path), *Path(path).glob(pattern)]):
        with file.open("rb") as data:
            hashlib.file_digest(data, "sha256")
    return time.perf_counter() - start


def row(job: str, cost: Cost, beside: str, ratio: str, least: float) -> None:
    print(f"| {job} | {cost} | {beside} | {ratio} | {least:.2g} s |", flush=True)


def large() -> None:
    (plain,) = Path(simulate("large", "--recordings 1 --units 2500 --concepts 118 --regions 40 --trials 50 --rate 1.3")).iterdir()
    cost, peer = ours(f"ingest {plain} --out out", 3), script(f"numpy_ingest.py {plain}")
    row("`ingest`, one large recording", cost, f"NumPy: {peer}", f"{peer.seconds / cost.seconds:.1f} times as fast", floor(str(plain)))
    shutil.rmtree("large")


def small() -> None:
    folder = simulate("small", "--recordings 193 --units 1 --concepts 200 --regions 10 --trials 7 --rate 4 --responsive 0.9")
    cost, peer = ours(f"ingest {folder} --out out", 3), script(f"peers.py read {folder}", 3)
    row("`ingest`, 193 files of one unit", cost, f"h5py, only reading: {peer.seconds:.2g} s", f"{cost.seconds / peer.seconds:.1f} times as long", floor(folder))


def csv() -> None:
    _, results, _ = study(40)
    peer, cost = script(f"peers.py csv {results}", 3), ours(f"export {results} --format csv --out out", 3)
    row("`export --format csv`, 5,000 units", cost, f"pyarrow: {peer}", f"{peer.seconds / cost.seconds:.1f} times as fast", floor("out"))


def decode() -> None:
    ours(f"ingest {simulate('odours', '--recordings 6 --units 100 --concepts 16 --trials 8')} --out odour-results")
    cost, peer = ours("decode odour-results --neurons 200"), script("peers.py decode odour-results")
    row("`decode --neurons 200`, 16 concepts", cost, f"scikit-learn, one area: {peer}", f"{peer.seconds / cost.seconds:.0f} times as fast", floor("odour-results/current"))


def write_dense(concepts: int) -> None:
    """The pairwise intersections of 20 regions, each with a random half of the concepts."""
    draw = random.Random(concepts)
    sizes = [draw.randint(1, 20) for _ in range(20)]
    members = [{region for region in range(20) if draw.random() < 0.5} for _ in range(concepts)]
    with open("dense.csv", "w") as table:
        table.write(f"concept_1,concept_2,size\n,,{sum(sizes)}\n")
        table.writelines(f"c{a},c{b},{sum(sizes[region] for region in members[a] & members[b])}\n" for a in range(concepts) for b in range(a + 1))


def memory() -> None:
    first = None
    for concepts in (118, 400, 1000):
        write_dense(concepts)
        ours(f"recover --intersections dense.csv --effort 0.1 --out diagram-{concepts}")  # a fit or not, it is dense
        cost = ours(f"memory diagram-{concepts}")
        first = first or cost
        row(f"`memory`, {concepts:,} dense concepts", cost, "118 concepts", f"{cost.seconds / first.seconds:.1f} times as long", floor(f"diagram-{concepts}/current"))


def latents() -> None:
    ours("simulate gridcells --out grid")
    first, again = ours("latents grid --dims 1,2 --out dynamics"), ours("latents grid --dims 1,2 --out dynamics")
    row("`latents` again, nothing new", again, f"First run: {first.seconds:.2g} s", f"{again.seconds / first.seconds:.0%}", floor("dynamics/current"))


def night() -> None:
    folder = simulate("nightly", f"{STUDY} --recordings 401")
    new = max(Path(folder).iterdir())
    held, line = new.rename("held"), f"run {folder} --out nights"
    first, same = ours(line), ours(line)
    held.rename(new)
    more, least = ours(line), floor("nights/current")
    row("A night with nothing new among 400 recordings", same, f"First run: {first}", f"{same.seconds / first.seconds:.0%}", least)
    row("The same with 1 new recording", more, "That first run", f"{more.seconds / first.seconds:.0%}", least)


def families() -> None:
    for units, concepts in [(5000, 1000), (50000, 100)]:
        folder = simulate("families", f"--recordings {units // 250} --units 250 --concepts {concepts} --families {concepts // 10} --trials 4 --rate 0.3 --evoked 6")
        ours(f"ingest {folder} --bin 1.5 --out part")
        cost = ours("merge part --finish --out out")
        row(f"`merge --finish`, families of {units:,} units and {concepts:,} concepts", cost, "", "", floor("part/current"))
        for done in ("families", "part"):
            shutil.rmtree(done)


def jobs_beside_peers(*jobs: Callable[[], None]) -> None:
    print("| Job | Ours | Beside | Ratio | Floor |\n|---|---|---|---|---|")
    for job in jobs:
        job()


def costs(size: dict[str, int]) -> dict[str, Cost]:
    """What each command costs on a study of this size."""
    flags = STUDY + "".join(f" --{name} {value}" for name, value in size.items())
    folder, paired = simulate("grown", flags), simulate("paired", f"{flags} --pair cat,dog")
    for phase in ("before", "after"):
        ours(f"ingest {paired} --trials phase={phase} --out {phase}")
    lines = {
        "run": f"{folder} --out results", "ingest": f"{folder} --out out", "merge": "results --out out", "intersect": "results --seed 1",
        "recover": "results --seed 1", "decode": "results", "report": "results", "screen": "results --out out", "compare": "before after --out out",
        "export": "results --out out", "export --anonymous": "results --out out", "memory": "results", "latents": f"{folder} --steps 200 --out out",
    }
    measured = {"Analyze": measure(ANALYZE, folder, repeats=1)} | {command: ours(f"{command} {rest}") for command, rest in lines.items()}
    for done in ("grown", "paired", "before", "after", "results"):
        shutil.rmtree(done)
    return measured


def growth() -> None:
    size = {"recordings": 8, "units": 125, "concepts": 40, "trials": 8, "rate": 1}
    small, tenfold = costs(size), [costs(size | {name: 10 * size[name]}) for name in size]
    print(f"\n| Command | Small study | {' | '.join(name.title() for name in size)} |\n|---|---|{'---|' * len(size)}")
    for command, cost in small.items():
        print(f"| `{command}` | {cost.seconds:.3g} s | {' | '.join(f'{large[command].cpu / cost.cpu:.1f}' for large in tenfold)} |", flush=True)


def page() -> None:
    Path("blank.html").write_text("<p>")
    report = f"{study(40)[1]}/report.html"
    blank, cost = (measure(SCREENSHOT, name, "page.png") for name in ("blank.html", report))
    row("Chromium opens the report of 5,000 units", cost, f"A blank page: {blank.seconds:.2g} s", f"{cost.seconds - blank.seconds:.2f} s more", floor(report))


def readers() -> None:
    from sorters import sorters_beside_numpy

    sorters_beside_numpy(["wave_clus", "osort", "phy", "csv"])


if __name__ == "__main__":
    chosen = lambda *parts: [part for part in parts if part.__name__ in sys.argv or len(sys.argv) == 1]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        jobs_beside_peers(*chosen(large, small, csv, page, decode, memory, latents, night, families))
        for table in chosen(growth, readers):
            table()
