#!/usr/bin/env python3
"""Runs a suite of NumPy programs in clrepl, checks the answers against NumPy's, and prints a table of times beside the peers'.

Each program is rewritten line for line by rewrite.py. A time is the best of up to three runs after the first, with a wait.
"""
import argparse
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from program import Program
from suites import recognise
from tables import compare_cores, compare_peers


def counts(text: str) -> list[int]:
    values = [int(word) for word in text.split(",")]
    if min(values) < 1:  # Go would ignore it, and use every core
        raise argparse.ArgumentTypeError("each must be at least 1")
    return values


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of NPBench, numpy-benchmarks or pyhpc-benchmarks")
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("device")
    parser.add_argument("names", nargs="*", default=[], help="of programs; by default all")
    parser.add_argument("--size", default="S", choices=["S", "M", "L"], help="ignored by numpy-benchmarks, which has one")
    parser.add_argument("--peers", default="numpy", help="from numpy,numba,cupy,jax; empty for none")
    parser.add_argument("--cores", type=counts, help="values of GOMAXPROCS, such as 2,16, to compare with each other and with no peer")
    parser.add_argument("--patience", type=float, default=30, help="seconds for one program in one system")
    parser.add_argument("--show", action="store_true", help="print the clrepl text and stop")
    options = parser.parse_intermixed_args()
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # the checkout stays as it is
    sys.dont_write_bytecode = True
    suite = recognise(options.checkout)
    if not suite:
        parser.error(f"{options.checkout} is not a checkout of a known suite")
    known = suite.names(options.checkout)
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"the suite has no {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        for cache in ["CLREPL_CACHE", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR", "NUMBA_CACHE_DIR"]:  # so that first runs compile
            os.environ[cache] = tempfile.mkdtemp(dir=scratch)
        programs = [suite(options.checkout, name, options.size, Path(scratch)) for name in options.names or known]
        if options.show:
            print("\n".join(f"# {p.name} has no line-for-line form: {p.obstacle}\n" if p.obstacle else p.translated()[0] for p in programs))
            return 0
        with multiprocessing.get_context("spawn").Pool(max(1, (os.cpu_count() or 1) // 2)) as pool:
            pool.map(Program.prepare, [program for program in programs if not program.obstacle], chunksize=1)
        command = [options.binary, "--device", options.device]
        if options.cores:
            return int(not compare_cores(programs, command, options.patience, options.cores))
        return int(not compare_peers(programs, command, options.patience, [peer for peer in options.peers.split(",") if peer]))


if __name__ == "__main__":
    sys.exit(main())
