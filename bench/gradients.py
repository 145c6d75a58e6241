#!/usr/bin/env python3
"""Times gradients against their own functions, checks each against a central difference, and prints a table.

A file has cases with empty lines between. Each has three lines: its name, code that defines f, and the argument.
A time is the best of five runs, with a wait for the device.
"""
import argparse
import statistics
import subprocess
import sys
from pathlib import Path

SCRIPT = """digits(17); seed(1); {code}; point = {argument}
fn timed(work) {{ started = clock(); result = work(point); return clock() - started }}
along, h = cos(37 * point), 1e-7
print(min([timed(grad(f)) for run in range(5)]), min([timed(f) for run in range(5)]))
print(sum(along * grad(f)(point)), (f(point + h * along) - f(point - h * along)) / (2 * h))"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("binary")
    parser.add_argument("device")
    parser.add_argument("--only", default="", help="run the cases whose names have this text")
    options = parser.parse_args()
    ratios, wrong = [], 0
    print("| In ms | Gradient | Function | Ratio |\n|---|--:|--:|--:|")
    for case in options.file.read_text().strip().split("\n\n"):
        name, code, argument = case.splitlines()
        if options.only not in name:
            continue
        command = [options.binary, "--device", options.device, "-e", SCRIPT.format(code=code, argument=argument)]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode != 0:
            print(f"| {name} | {run.stderr.splitlines()[0]} | | |", flush=True)
            wrong += 1
            continue
        gradient, function, got, want = map(float, run.stdout.split())
        ratios.append(gradient / function)
        is_right = abs(got - want) <= 1e-4 * abs(want)
        wrong += not is_right
        remark = "" if is_right else f" gives {got}, and differences give {want}"
        print(f"| {name} | {gradient * 1e3:.3g} | {function * 1e3:.3g} | {ratios[-1]:.1f}{remark} |", flush=True)
    if ratios:
        print(f"\nThe median is {statistics.median(ratios):.1f}, and the worst {max(ratios):.1f}.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
