"""Times programs plainly, under --profile and under --trap-nan. Usage: tools.py CLREPL DEVICE"""

import subprocess
import sys
import time

RUNS = 3

# Each has what it tries, whether its loops may compile, and its code.
PROGRAMS = [
    ("2e7 steps of scalar arithmetic, interpreted", False, "s = 0\nfor i in range(2e7) {\ns += i\nk = s * 2\nif k < 0 { s = 1 }\n}"),
    ("1e9 steps of it, compiled", True, "s = 0\nfor i in range(1e9) {\ns = s * 0.5 + i\n}"),
    ("2e6 steps that call the interpreter", True, "s = 0\nfor i in range(2e6) {\ns += sin(i)\ns += len(str(i))\n}"),
    ("5e4 steps on 16 elements, interpreted", False, "x = rand(16)\nfor i in range(5e4) {\ny = x * 0.5 + 1\nx = y - sum(y) * 1e-3\n}"),
    ("1000 steps on 4e6 elements", False, "x = rand(4e6)\nfor i in range(1000) {\nx = sin(x) + 0.1\n}\nprint(sum(x))"),
    (
        "2000 steps of gradient descent, 256 x 128",
        True,
        "x = randn(256, 128); w = randn(128, 128) * 0.1\nfn loss(w) = mean(tanh(x @ w)^2)\n"
        "for i in range(2000) {\nw -= 0.01 * grad(loss)(w)\n}\nprint(loss(w))",
    ),
    (
        "the gradient of a loop of 1e6 steps",
        True,
        "fn f(x) {\nfor i in range(1e6) { x = sin(x) * 0.9 + 0.1 }\nreturn x\n}\nprint(grad(f)(1))",
    ),
]


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    binary, device = sys.argv[1:]
    print("| | Plain, ms | `--profile` | `--trap-nan` |\n|---|--:|--:|--:|")
    for name, compiles, code in PROGRAMS:
        command = [binary, "--device", device, "--loops", "auto" if compiles else "off", "-e", code]
        rounds = [[seconds(command + flag) for flag in ([], ["--profile"], ["--trap-nan"])] for _ in range(RUNS)]
        plain, profiled, trapped = (min(times) for times in zip(*rounds, strict=True))
        print(f"| {name} | {plain * 1e3:.0f} | {profiled / plain:.2f} | {trapped / plain:.1f} |", flush=True)


if __name__ == "__main__":
    main()
