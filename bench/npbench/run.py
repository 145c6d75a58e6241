#!/usr/bin/env python3
"""Runs NPBench's programs in clrepl, checks the answers against NumPy's, and prints a table of times beside the peers'.

Each program is rewritten line for line by rewrite.py. A time is the best of up to three runs after the first, with a wait.
"""
import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy

import peers
from program import Program, Times


class Failure(Exception):
    """clrepl gave no answer, or a wrong one."""


def time_clrepl(program: Program, command: list[str], patience: float) -> Times:
    source, returns, written = program.translated()
    names = program.info["input_args"]
    results = [f"result_{i}" for i in range(returns + len(written))]
    # Inputs are loaded afresh for each run, as the peers' are copied, so that nothing is left over from the last.
    source += f"""digits(17); spent = 0
for run in range(4) {{
  {"; ".join(f'{name} = load("in_{name}.npy")' for name in names)}
  started = clock()
  {", ".join(results)} = {program.info["func_name"]}({", ".join(names)})
  took = clock() - started
  print(took)
  if run > 0 {{ spent += took }}
  if spent >= {patience / 5} {{ break }}
}}
""" + "".join(f'save("got_{i}.npy", {name})\n' for i, name in enumerate(results))
    (program.folder / "run.clv").write_text(source)
    try:
        done = subprocess.run([*command, "run.clv"], cwd=program.folder, capture_output=True, text=True, timeout=patience, check=False)
    except subprocess.TimeoutExpired as error:
        raise Failure(f"no answer in {patience:g} s") from error
    if done.returncode:
        raise Failure(done.stderr.strip().partition("\n")[0])
    for i in range(len(results)):
        if not program.agrees(i, numpy.load(program.folder / f"got_{i}.npy")):
            if not program.is_chaotic(i):
                raise Failure(f"result {i} is wrong")
            print(f"{program.name}: result {i} is not checked, as one ULP in the inputs changes NumPy's own too much", file=sys.stderr)
    return Times.of([float(word) for word in done.stdout.split()])


def time_peer(peer: str, programs: list[Program], patience: float) -> list[Times | None]:
    """In a process of its own, so that the peer has let go of the device afterwards."""
    spawn = multiprocessing.get_context("spawn")
    results = spawn.Queue()
    process = spawn.Process(target=peers.time_all, args=(peer, programs, patience, results))
    process.start()
    times = [results.get(timeout=10 * patience + 60) for _ in programs]
    process.join()
    return times


def compare(programs: list[Program], command: list[str], peer_names: list[str], patience: float) -> bool:
    """Prints the table, and says whether every answer was right."""
    theirs = [time_peer(peer, programs, patience) for peer in peer_names]
    print("| Program, in ms |", " | ".join(["clrepl", *peer_names, "Ratio", "First run", "Its ratio"]), "|")
    print("|---|" + "--:|" * (len(peer_names) + 4))
    ratios, firsts, right = [], [], 0
    for program, *others in zip(programs, *theirs):
        try:
            mine = time_clrepl(program, command, patience)
        except Failure as failure:
            print(f"| {program.name} | fails: {failure} |", flush=True)
            continue
        right += 1
        ratio = first = ""
        if finished := [times for times in others if times]:
            ratios.append(mine.best / min(times.best for times in finished))
            firsts.append(mine.first / min(times.first for times in finished))
            ratio, first = f"{ratios[-1]:.2g}", f"{firsts[-1]:.2g}"
        cells = [f"{float(f'{times.best * 1e3:.3g}'):g}" if times else "" for times in [mine, *others]]
        print("|", " | ".join([program.name, *cells, ratio, f"{mine.first * 1e3:.0f}", first]), "|", flush=True)
    print(f"\n{right} of {len(programs)} are right.")
    if ratios:
        print(f"The median ratio is {statistics.median(ratios):.2f}, and the worst {max(ratios):.2g}.",
              f"For first runs the median is {statistics.median(firsts):.2f}.")
    return right == len(programs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of NPBench")
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("device")
    parser.add_argument("names", nargs="*", default=[], help="of programs; by default all")
    parser.add_argument("--size", default="S", choices=["S", "M", "L"])
    parser.add_argument("--peers", default="numpy", help="from numpy,numba,cupy,jax; empty for none")
    parser.add_argument("--patience", type=float, default=30, help="seconds for one program in one system")
    parser.add_argument("--show", action="store_true", help="print the clrepl text and stop")
    options = parser.parse_intermixed_args()
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # the checkout stays as it is
    names = options.names or sorted(path.stem for path in options.checkout.glob("bench_info/*.json"))
    with tempfile.TemporaryDirectory() as scratch:
        for cache in ["CLREPL_CACHE", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR", "NUMBA_CACHE_DIR"]:  # so that first runs compile
            os.environ[cache] = tempfile.mkdtemp(dir=scratch)
        programs = [Program(options.checkout, name, options.size, Path(scratch)) for name in names]
        if options.show:
            print("\n".join(program.translated()[0] for program in programs))
            return 0
        with multiprocessing.get_context("spawn").Pool(max(1, (os.cpu_count() or 1) // 2)) as pool:
            pool.map(Program.prepare, programs, chunksize=1)
        command = [options.binary, "--device", options.device]
        return int(not compare(programs, command, [peer for peer in options.peers.split(",") if peer], options.patience))


if __name__ == "__main__":
    sys.exit(main())
