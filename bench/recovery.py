"""Prints the tables of docs/recovery.md. Run it on a machine that is doing nothing else."""
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import tensorly
from tensorly.decomposition import parafac

PIPELINE = os.environ.get("PIPELINE", str(Path(__file__).resolve().parent.parent / "bin" / "pipeline"))
SECONDS = 3  # allowed for each try in the search for the largest diagram
SHAPES = [(2, 30, 0.5), (2, 100, 0.04), (3, 20, 0.5), (3, 30, 0.5), (3, 30, 0.1), (3, 100, 0.04), (4, 20, 0.5), (5, 20, 0.5)]


@dataclass(frozen=True)
class Diagram:
    members: np.ndarray  # regions × sets, boolean
    sizes: np.ndarray
    order: int

    @staticmethod
    def draw(order: int, sets: int, density: float, regions: int) -> "Diagram":
        random = np.random.default_rng(regions)
        distinct: dict[bytes, np.ndarray] = {}
        while len(distinct) < regions:
            if (row := random.random(sets) < density).any():
                distinct[row.tobytes()] = row
        return Diagram(np.array(list(distinct.values())), random.integers(1, 21, regions).astype(float), order)

    def by_pattern(self) -> dict[frozenset[int], float]:
        return {frozenset(np.flatnonzero(row).tolist()): size for row, size in zip(self.members, self.sizes)}

    def write(self, path: str) -> None:
        """Writes every intersection up to the order."""
        sets = self.members.shape[1]
        rows, sizes, columns = [()], [self.sizes.sum()], self.members.astype(float)
        for depth in range(self.order):
            for stem in combinations(range(sets), depth):
                inside = self.members[:, list(stem)].all(axis=1)
                first = stem[-1] + 1 if stem else 0
                rows += [(*stem, last) for last in range(first, sets)]
                sizes += (self.sizes[inside] @ columns[inside, first:]).tolist()
        concepts = {f"concept_{k + 1}": [f"c{row[k]}" if k < len(row) else None for row in rows] for k in range(self.order)}
        pq.write_table(pa.table(concepts | {"size": sizes}), path)


def run_ours(diagram: Diagram, method: str, limit: float | None = None) -> tuple[float, float]:
    """The share of regions that come back with their sizes, and the seconds for the whole command."""
    diagram.write("table.parquet")
    with tempfile.TemporaryDirectory(dir=".") as out:
        start = time.perf_counter()
        try:
            subprocess.run([PIPELINE, "recover", "--intersections", "table.parquet", "--method", method, "--out", out],
                           check=True, timeout=limit, capture_output=True)
        except subprocess.TimeoutExpired:
            return 0, time.perf_counter() - start
        seconds = time.perf_counter() - start
        patterns: dict[int, set[int]] = {}
        for row in pq.read_table(f"{out}/region_concepts.parquet").to_pylist():
            patterns.setdefault(row["region"], set()).add(int(row["concept"][1:]))
        found = {frozenset(patterns.get(row["region"], ())): row["size"] for row in pq.read_table(f"{out}/regions.parquet").to_pylist()}
    return float(np.mean([abs(found.get(pattern, 0) - size) < 1e-4 for pattern, size in diagram.by_pattern().items()])), seconds


def run_tensorly(diagram: Diagram, limit: float = np.inf) -> tuple[float, float]:
    """The share of patterns that CP-ALS finds when told their number, and the seconds for the decomposition alone."""
    vectors = np.vstack([np.ones(len(diagram.sizes)), diagram.members.T])  # the row of ones brings in the lower orders
    tensor = tensorly.cp_to_tensor((diagram.sizes, [vectors] * diagram.order))
    start = time.perf_counter()
    _, factors = parafac(tensor, rank=len(diagram.sizes), init="random", random_state=1, n_iter_max=2000, tol=1e-10, l2_reg=1e-9,
                         linesearch=True, return_errors=True, callback=lambda *_: bool(time.perf_counter() - start > limit))[0]
    seconds = time.perf_counter() - start
    found = {frozenset(np.flatnonzero(column).tolist()) for column in (factors[0][1:] / factors[0][0] > 0.5).T}
    return float(np.mean([pattern in found for pattern in diagram.by_pattern()])), seconds


def largest(recovers: Callable[[int], bool]) -> int:
    """Doubles the regions until a try fails, then bisects to within a tenth."""
    good, bad = 0, 16
    while recovers(bad):
        good, bad = bad, 2 * bad
    while bad - good > max(1, good // 10):
        middle = (good + bad) // 2
        good, bad = (middle, bad) if recovers(middle) else (good, middle)
    return good


def reach(order: int, sets: int, density: float) -> str:
    def ours(method: str) -> str:
        return f"{largest(lambda n: run_ours(Diagram.draw(order, sets, density, n), method, SECONDS)[0] == 1):,}"

    def peer() -> str:
        return f"{largest(lambda n: run_tensorly(Diagram.draw(order, sets, density, n), SECONDS)[0] >= 0.9):,}"

    others = [ours("spectral"), peer()] if order > 2 else ["–", "–"]
    return f"| {order} | {sets} | {density} | {ours('pursuit')} | {' | '.join(others)} |"


def side_by_side(regions: int) -> str:
    diagram = Diagram.draw(3, 30, 0.5, regions)
    (share, seconds), (peer_share, peer_seconds) = run_ours(diagram, "auto"), run_tensorly(diagram)
    return (f"| {regions} | {share * regions:.0f} in {seconds:.2f} s | {peer_share * regions:.0f} in {peer_seconds:.1f} s "
            f"| {peer_seconds / seconds:.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print("| Regions | `pipeline recover` finds | TensorLy finds | Times as fast |\n|---|---|---|---|")
        for count in (120, 240):
            print(side_by_side(count), flush=True)
        print("\n| Order | Sets | Density | Pursuit | Spectral | TensorLy |\n|---|---|---|---|---|---|")
        for shape in SHAPES:
            print(reach(*shape), flush=True)
