"""Times GeoF1 beside its peers, checks that their results agree, and prints a Markdown table.

bench.py FOLDER [CASE...]
"""

from __future__ import annotations

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench_cases import CASES, TEMPORARY, Case
from osgeo import gdal
from qgis.core import Qgis
from scenes import Scenes

HERE = Path(__file__).parent
MEMORY_TARGET = 200  # MB above idle QGIS
PEER_LIMIT = 120  # seconds
# Debian's programs must not find a conda environment's libraries and data.
SYSTEM = {"PATH": "/usr/bin:/bin", "HOME": tempfile.gettempdir()}


@dataclass(frozen=True)
class PeerRun:
    """`agrees` is None if the peer gave no result within the limit; `seconds` is then that limit."""

    seconds: float
    megabytes: float
    agrees: bool | None


def timed(*command: Any, env: dict[str, str] | None = None, limit: float = 0) -> tuple[float, float, str | None]:
    """A process's seconds, peak megabytes and output, which is None if it ran into the limit."""
    start = time.perf_counter()
    words = ["/usr/bin/time", "--format=%M", "timeout", str(limit), *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, env=env)
    if done.returncode not in (0, 124):
        raise RuntimeError(f"{command[0]} failed: {done.stderr[-2000:]}")
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, None if done.returncode else done.stdout


def orfeo(case: Case, given: dict[str, Any], ours: dict[str, Any], scratch: Path) -> PeerRun:
    """Orfeo ToolBox, after gdalwarp if the reference is on another grid."""
    warping, reference, table = 0.0, given.get("REFERENCE_RASTER"), scratch / "otb.csv"
    if case.peer == "warp":
        info = gdal.Info(given["INPUT"], format="json")
        corners = [*info["cornerCoordinates"]["lowerLeft"], *info["cornerCoordinates"]["upperRight"]]
        grid = ["-t_srs", info["coordinateSystem"]["wkt"], "-te", *corners, "-ts", *info["size"]]
        warping = timed("gdalwarp", "-q", "-overwrite", *grid, reference, scratch / "warped.tif", env=SYSTEM)[0]
        reference = scratch / "warped.tif"
    vector = given.get("REFERENCE_VECTOR", "").removeprefix("in memory:")
    source = (
        ["raster", "-ref.raster.in", reference]
        if reference
        else ["vector", "-ref.vector.in", vector, "-ref.vector.field", "class"]
    )
    command = ["otbcli_ComputeConfusionMatrix", "-in", given["INPUT"], "-out", table, "-ref", *source]
    seconds, megabytes, output = timed(*command, env=SYSTEM, limit=PEER_LIMIT)
    if output is None:
        return PeerRun(seconds, megabytes, None)
    lines = table.read_text().splitlines()
    rows, columns = (line.split(":")[1].split(",") for line in lines[:2])
    theirs = {
        f"{r} {c}": int(n) for r, line in zip(rows, lines[2:]) for c, n in zip(columns, line.split(",")) if int(n)
    }
    apart = sum(abs(theirs.get(cell, 0) - ours["cells"].get(cell, 0)) for cell in {*theirs, *ours["cells"]})
    # gdalwarp's default is less exact than GeoF1; after a transformation, a centre on an edge may fall either way.
    slack = 0.002 if case.name == "crs" else 1e-6 if case.name == "vector-crs" else 0
    return PeerRun(warping + seconds, megabytes, apart <= slack * sum(theirs.values()))


def python_peer(case: Case, given: dict[str, Any], ours: dict[str, Any]) -> PeerRun:
    _, megabytes, output = timed(sys.executable, HERE / "peers.py", case.peer, *list(given.values())[:2])
    answer = json.loads(output or "")
    return PeerRun(answer["seconds"], megabytes, answer["result"].items() <= ours["numbers"].items())


def whole_run(algorithm: str, given: dict[str, Any], scratch: Path) -> float | None:
    """The seconds of a whole qgis_process run that writes its table and report to files."""
    if any(str(value).startswith("in memory:") for value in given.values()):
        return None
    outputs = {
        "OUTPUT": "out.gpkg" if algorithm in ("hardexamples", "drawsample") else "out.csv",
        "OUTPUT_HTML_FILE": "out.html",
    }
    given = given | {name: scratch / file for name, file in outputs.items()}
    words = [
        f"--{name}={item}" for name, value in given.items() for item in (value if isinstance(value, list) else [value])
    ]
    return timed("qgis_process", "run", f"geof1:{algorithm}", *words)[0]


def take_turns(
    case: Case, given: dict[str, Any], ours: dict[str, Any], scratch: Path
) -> tuple[float | None, float | None, PeerRun | None]:
    """The medians of a whole run, of one that does no work, and of the peer.

    They alternate, so that a busy machine slows all three.
    """
    wholes, empties, peers = [], [], []
    for _ in range(case.turns):
        if case.whole_speedup:
            empties.append(timed("qgis_process", "run", "native:raisewarning", "--MESSAGE=none")[0])
        if seconds := whole_run(case.algorithm, given, scratch):
            wholes.append(seconds)
        if case.peer in ("otb", "warp"):
            peers.append(orfeo(case, given, ours, scratch))
        elif case.peer:
            peers.append(python_peer(case, given, ours))
    peers.sort(key=lambda run: run.seconds)
    whole, empty = (statistics.median(seconds) if seconds else None for seconds in (wholes, empties))
    return whole, empty, peers[len(peers) // 2] if peers else None


def resolve(value: Any, scenes: Scenes, scratch: Path) -> Any:
    if isinstance(value, list):
        return [scenes[name] for name in value]
    if value == "tables":
        layers = [f"--INPUT={scenes['map-chip.tif']}", f"--REFERENCE_RASTER={scenes['reference-chip.tif']}"]
        timed("qgis_process", "run", "geof1:assess", *layers, f"--OUTPUT_MATRIX={scratch / 'tile.csv'}")
        return [shutil.copy(scratch / "tile.csv", str(scratch / f"tile{number}.csv")) for number in range(1000)]
    prefix, colon, name = str(value).rpartition(":")
    return prefix + colon + scenes[name] if "." in name else value


def run_case(case: Case, scenes: Scenes, scratch: Path, calls: dict[str, float]) -> tuple[list[str], list[str], float]:
    """The case's row of the table, the targets that it misses, and the seconds that loading the plugin took."""
    given = {name: resolve(value, scenes, scratch) for name, value in case.parameters.items()}
    (scratch / "call.json").write_text(
        json.dumps(given | ({"OUTPUT_MATRIX": TEMPORARY} if case.algorithm == "assess" else {}))
    )
    ours = json.loads(timed(sys.executable, HERE / "timed_call.py", case.algorithm, scratch / "call.json")[2] or "")
    call = calls[case.name] = ours["call"]
    whole, empty, peer = take_turns(case, given, ours, scratch)
    misses = ["memory"] if case.bounded and ours["memory"] > MEMORY_TARGET else []
    peer_cells, relative = ["", ""], ""
    if peer:
        over = "over " if peer.agrees is None else ""
        peer_cells = [
            f"{over}{peer.seconds:.2f} s, {peer.megabytes:,.0f} MB",
            f"{over}{peer.seconds / call:.1f}× ({case.speedup:g})",
        ]
        misses += ["speed-up"] * (peer.seconds < case.speedup * call) + ["RESULTS DIFFER"] * (peer.agrees is False)
        if whole and empty and case.whole_speedup:
            peer_cells[1] += f"; whole run {peer.seconds / whole:.2f}× ({case.whole_speedup:g})"
            peer_cells[1] += f"; empty run {peer.seconds / empty:.2f}×"
            misses += ["whole run"] * (peer.seconds < case.whole_speedup * whole)
    if case.within and case.base in calls:
        relative = f"{call / calls[case.base]:.1f}× ({case.within:g})"
        misses += ["relative time"] * (call > case.within * calls[case.base])
    times = [f"{seconds:.2f}" if seconds else "" for seconds in (call, ours["first"], whole)]
    return [case.title, *times, f"{ours['memory']:.0f}", *peer_cells, relative], misses, ours["loading"]


def main(folder: Path, names: list[str]) -> int:
    if unknown := set(names) - {case.name for case in CASES}:
        sys.exit(f"No such case: {' '.join(unknown)}. The cases are: {' '.join(case.name for case in CASES)}")
    scenes, missed, loading = Scenes(folder), [], []
    calls: dict[str, float] = {}
    print(f"QGIS {Qgis.version()}, GDAL {gdal.__version__}, {os.cpu_count()} cores ({platform.machine()}).")
    print("Targets are in brackets.\n")
    print(
        "| Case | Call, s | First call, s | Whole run, s | MB | Peer | Speed-up | Relative time |\n|---|" + "--:|" * 7
    )
    for case in (case for case in CASES if case.name in names or not names):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            cells, misses, seconds = run_case(case, scenes, Path(scratch), calls)
        print(f"| {' | '.join(cells)} |", flush=True)
        missed += [f"{case.name}: {miss}" for miss in misses]
        loading.append(seconds)
    print(f"\nLoading the plugin takes {1000 * statistics.median(loading):.0f} ms (30).")
    print(f"Missed: {'; '.join(missed) or 'nothing'}.")
    return any("DIFFER" in miss for miss in missed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
