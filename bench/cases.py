#!/usr/bin/env python3
"""Times short pieces of work in clrepl and in NumPy, SciPy, pandas or CuPy, checks that the answers agree, and prints a table.

A file has cases with empty lines between. The first character of a line says what it is:
  #  the name
  *  NAME: A | B    the case is repeated with each in place of $NAME; "A, a" also puts a in place of $NAME2
  =  Python that makes the inputs, with a seeded rng, and about(n) for a size within a fifth of n
  +  clrepl, and - Python, that prepare each run and are not timed
  >  clrepl, and < Python. The last line of each is the answer
  ~  how far the answer may be off, relative to its largest element; by default 1e-9
A time is the best of four runs, with a wait for the device. --memory adds how far the work raises the peak of a fresh process, on Linux.
"""
import argparse
import importlib
import math
import os
import re
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

RUNS = 4
SCIPY_MODULES = ("fft", "integrate", "interpolate", "linalg", "optimize", "signal", "sparse", "special", "stats")
Array = NDArray[numpy.float64]


class Case(NamedTuple):
    name: str
    setup: list[str]
    our_preparation: list[str]
    their_preparation: list[str]
    ours: list[str]
    theirs: list[str]
    tolerance: float


def expanded(text: str) -> Iterator[str]:
    choices = next((line for line in text.splitlines() if line.startswith("* ")), None)
    if choices is None:
        yield text
        return
    name, _, listed = choices[2:].partition(": ")
    for choice in listed.split(" | "):
        first, _, second = choice.partition(", ")
        yield from expanded(string.Template(text.replace(choices + "\n", "")).safe_substitute({name: first, name + "2": second or first}))


def read_cases(path: Path) -> Iterator[Case]:
    for paragraph in path.read_text().strip().split("\n\n"):
        for text in expanded(paragraph):
            name, setup, before_ours, before_theirs, ours, theirs, tolerance = (
                [line[2:] for line in text.splitlines() if line[0] == mark] for mark in "#=+-><~"
            )
            yield Case(name[0], setup, before_ours, before_theirs, ours, theirs, float(tolerance[0]) if tolerance else 1e-9)


def make_inputs(case: Case, seed: int) -> dict[str, object]:
    rng = numpy.random.default_rng(seed)
    scope: dict[str, object] = {"np": numpy, "rng": rng, "about": lambda n: math.ceil(n * rng.uniform(0.8, 1.2))}
    named = re.findall(r"\b(?<!\.)(\w+)\.", "\n".join(case.setup + case.their_preparation + case.theirs))
    scope |= {name: importlib.import_module("scipy." + name) for name in SCIPY_MODULES if name in named}
    if "pd" in named:
        scope["pd"] = importlib.import_module("pandas")
    exec("\n".join(case.setup), scope)
    return scope


def time_peer(case: Case, inputs: dict[str, object], peer: str) -> tuple[float, Array]:
    np = importlib.import_module(peer)
    wait = np.cuda.Device().synchronize if peer == "cupy" else lambda: None
    code = compile("\n".join([*case.theirs[:-1], "answer = " + case.theirs[-1]]), case.name, "exec")
    best = math.inf
    for _ in range(RUNS):
        scope = {name: np.array(x) if isinstance(x, numpy.ndarray) else x for name, x in inputs.items()} | {"np": np}
        if peer == "cupy" and "sparse" in scope:
            scope["sparse"] = importlib.import_module("cupyx.scipy.sparse")
        exec("\n".join(case.their_preparation), scope)
        wait()
        started = time.perf_counter()
        exec(code, scope)
        wait()
        best = min(best, time.perf_counter() - started)
    return best, np.asnumpy(scope["answer"]) if peer == "cupy" else np.asarray(scope["answer"])


def save_inputs(inputs: dict[str, object], stem: Path) -> dict[str, str]:
    """Gives the name of each input's file."""
    files = {}
    for name, x in inputs.items():
        if isinstance(x, (numpy.ndarray, int, float)):
            numpy.save(f"{stem}_{name}.npy", x)
            files[name] = f"{stem.name}_{name}.npy"
    return files


def peak_megabytes(command: list[str], folder: Path) -> float:
    """GNU time starts the command, as a child of this process would begin with this one's peak."""
    done = subprocess.run(["time", "-f", "%M", *command], cwd=folder, stderr=subprocess.PIPE, text=True, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def added_memory(case: Case, inputs: dict[str, object], files: dict[str, str], clrepl: list[str], folder: Path) -> str:
    """Gives two cells of the table: for us and for the peer, the peak with the work less that of the preparation alone."""
    ours = [f'{name} = load("{file}")' for name, file in files.items()] + case.our_preparation + ["sync()"]
    theirs = [f"import {x.__name__} as {name}" for name, x in inputs.items() if isinstance(x, ModuleType)]
    theirs += [f"{name} = np.load({file!r})[()]" for name, file in files.items()] + case.their_preparation
    sides = [([*clrepl, "-e"], ours, [*case.ours[:-1], "answer_ = " + case.ours[-1], "sync()"]), ([sys.executable, "-c"], theirs, case.theirs)]
    cells = ""
    for command, before, work in sides:
        added = peak_megabytes([*command, "\n".join(before + work)], folder) - peak_megabytes([*command, "\n".join(before)], folder)
        cells += f" {added:.0f} |"
    return cells


def script_of(case: Case, files: dict[str, str], stem: Path) -> str:
    """Gives code that prints the best time and saves the answer."""
    lines = [f'{name} = load("{file}")' for name, file in files.items()]
    lines += [*case.our_preparation, "started_ = clock()", *case.ours[:-1], "answer_ = " + case.ours[-1], "best_ = min(best_, clock() - started_)"]
    return "\n".join([f"fn case_() {{ best_ = inf; for run_ in range({RUNS}) {{", *lines, f'}}; print(best_); save("{stem.name}.npy", answer_) }}', "case_()"])


def agrees(got: Array, want: Array, tolerance: float) -> bool:
    largest = numpy.abs(want[numpy.isfinite(want)]).max(initial=0)
    return got.shape == want.shape and bool(numpy.allclose(got, want, rtol=0, atol=tolerance * largest, equal_nan=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("device")
    parser.add_argument("--peer", default="numpy", choices=["numpy", "cupy"])
    parser.add_argument("--only", default="", help="the cases whose names have this in them")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--memory", action="store_true")
    options = parser.parse_args()
    cases = [case for case in read_cases(options.file) if options.only in case.name]
    if not cases:
        parser.error(f"no case has {options.only!r} in its name")
    with tempfile.TemporaryDirectory() as scratch:
        stems = [Path(scratch, str(number)) for number in range(len(cases))]
        clrepl = [options.binary, "--device", options.device]
        scripts, peers, memories = [], [], []
        for case, stem in zip(cases, stems):
            inputs = make_inputs(case, options.seed)
            files = save_inputs(inputs, stem)
            scripts.append(script_of(case, files, stem))
            memories.append(added_memory(case, inputs, files, clrepl, Path(scratch)) if options.memory else "")
            peers.append(time_peer(case, inputs, options.peer))
        Path(scratch, "cases.clv").write_text("\n".join(scripts))
        done = subprocess.run([*clrepl, "cases.clv"], cwd=scratch, stdout=subprocess.PIPE, text=True, check=True)
        headings = ["clrepl", options.peer, "Ratio"] + (["Our MB", "Their MB"] if options.memory else [])
        print(f"| Work, in ms | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}")
        ratios, wrong = [], 0
        for case, stem, ours, (theirs, want), memory in zip(cases, stems, map(float, done.stdout.split()), peers, memories):
            is_right = agrees(numpy.load(f"{stem}.npy"), want, case.tolerance)
            ratios.append(ours / theirs)
            wrong += not is_right
            print(f"| {case.name}{'' if is_right else ', which is WRONG'} | {ours * 1e3:.3g} | {theirs * 1e3:.3g} | {ratios[-1]:.2g} |{memory}")
    print(f"\n{len(cases) - wrong} of {len(cases)} are right. The median ratio is {statistics.median(ratios):.2g}, and the worst {max(ratios):.2g}.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
