"""What the benchmarks share: running the release binary, and printing Markdown rows."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("RINGWRIGHT", ROOT / "target/release/ringwright"))


@dataclass
class Run:
    result: dict[str, Any]
    seconds: float
    megabytes: float


@dataclass
class Bench:
    shared: Path
    seeds: range
    scratch: Path

    def data(self, name: str) -> Path:
        return self.shared / "data" / name

    def fresh(self) -> Path:
        """An empty folder, so that no run meets another's results."""
        return Path(tempfile.mkdtemp(dir=self.scratch))


def measure(*arguments: object, is_kept: bool = True) -> tuple[int, Run]:
    """With the exit status. An output that is not kept cannot swell this process, and so the peak of the next child."""
    started = time.perf_counter()
    command = [str(BINARY), *map(str, arguments), "--json"]
    stdout = subprocess.PIPE if is_kept else subprocess.DEVNULL
    with subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    return os.waitstatus_to_exitcode(status), Run(json.loads(output or "{}"), seconds, usage.ru_maxrss / 1024)


def ringwright(*arguments: object) -> Run:
    status, run = measure(*arguments)
    if status != 0:
        raise RuntimeError(f"{arguments} failed: {run.result}")
    return run


def first_design(bench: Bench, *problem: object) -> float:
    """The seconds until a design is on disk. One on streets may have no text file."""
    out, started = bench.fresh(), time.perf_counter()
    command = [str(BINARY), "design", *map(str, problem), "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(path.suffix in (".txt", ".geojson") for path in out.glob("[!.]*")):
            time.sleep(0.001)
        wait = time.perf_counter() - started
        process.kill()
    return wait


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def main(*parts: Callable[[Bench], None]) -> None:
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(by_name)} (default: all)")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds data/ and tools/")
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    if "RINGWRIGHT" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or by_name:
            # A child's peak memory starts at its parent's, so a part must not inherit the results of the one before.
            bench = Bench(arguments.shared, range(1, arguments.seeds + 1), Path(scratch))
            with ProcessPoolExecutor(1) as worker:
                worker.submit(by_name[name], bench).result()
