"""The table of a benchmark run, in Markdown."""
import math
import statistics
import sys
import time

# Bytes that each element must move, for the share of a copy's bandwidth.
TRAFFIC = {"copy f32": 8, "copy f64": 16, "chain f32": 8, "chain f64": 16, "sum f32": 4, "sum f64": 8, "Black-Scholes": 16, "cumsum f32": 8}
MEANS = {
    "the four applications": ("Black-Scholes", "Monte", "heat", "Mandelbrot"),
    "the fused expressions": ("chain f", "sum f", "polynomial", "wave", "choice"),
}


def tolerance(name):
    """Relative. Random streams differ, and points at the set's edge turn on one rounding."""
    return 1e-3 if name.startswith(("rand", "Monte", "Mandelbrot")) else 1e-4


class Results:
    def __init__(self, devices, size):
        self.devices, self.size, self.started = devices, size, time.monotonic()
        self.rows, self.runners, self.notes, self.sound = {}, [], [], True

    def add(self, runner, rows, finished=True):
        if runner not in self.runners:
            self.runners.append(runner)
        self.sound &= finished
        for name, seconds, answer in rows:
            # A run takes minutes, so each figure is shown as it comes.
            print(f"[{time.monotonic() - self.started:4.0f} s] {runner}: {name}: {seconds * 1e3:.4g} ms, gives {answer:.8g}", file=sys.stderr)
            self.rows.setdefault(name, {}).setdefault(runner, []).append((seconds, answer))

    def best(self, name, runners):
        return min((seconds for runner in runners for seconds, _ in self.rows.get(name, {}).get(runner, [])), default=None)

    def check(self, name):
        answers = [(runner, answer) for runner, forms in self.rows[name].items() for _, answer in forms]
        for runner, answer in answers[1:]:
            if not math.isclose(answer, answers[0][1], rel_tol=tolerance(name)):
                self.notes.append(f"DISAGREE on {name}: {answers[0][0]} gives {answers[0][1]}, {runner} {answer}.")
                self.sound = False

    def show(self):
        """Prints the table, and says whether everything ran and agreed."""
        ours, peers = self.devices[:1], [runner for runner in self.runners if runner not in self.devices]
        copies = [TRAFFIC[name] / self.best(name, self.runners) for name in ("copy f32", "copy f64") if name in self.rows]
        titles = [f"clrepl {runner}" if runner in self.devices else runner for runner in self.runners]
        print("\n| Work, in ms |", " | ".join(titles), "| Ratio | Share of copy |\n|---|" + "--:|" * (len(titles) + 2))
        ratios = {}
        for name in self.rows:
            self.check(name)
            times = [self.best(name, [runner]) for runner in self.runners]
            mine, theirs = self.best(name, ours), self.best(name, peers)
            cells = [f"{float(f'{seconds * 1e3:.3g}'):g}" if seconds else "" for seconds in times] + ["", ""]
            if mine and theirs:
                ratios[name] = mine / theirs
                cells[-2] = f"{ratios[name]:.2f}"
            if mine and copies and name in TRAFFIC:
                cells[-1] = f"{TRAFFIC[name] / mine / max(copies):.0%}"
            print(f"| {name} |", " | ".join(cells), "|")
        if copies:
            self.notes.append(f"The fastest copy moved {max(copies) * self.size / 1e9:.0f} GB/s.")
        for title, prefixes in MEANS.items():
            if chosen := [ratio for name, ratio in ratios.items() if name.startswith(prefixes)]:
                self.notes.append(f"Geometric mean ratio of {title}: {statistics.geometric_mean(chosen):.2f}.")
        print("", *self.notes, sep="\n")
        return self.sound
