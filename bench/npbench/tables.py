"""Prints the tables of times. Each function that does so says whether every answer was right."""
import statistics
from collections.abc import Iterator, Sequence

from ours import Failure, time_clrepl
from peers import time_peer
from program import Program, Times


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(*columns: str) -> None:
    row("Program, in ms", *columns)
    print("|---|" + "--:|" * len(columns))


def milliseconds(times: Times | None) -> str:
    return f"{float(f'{times.best * 1e3:.3g}'):g}" if times else ""


def right_ones(programs: list[Program], command: list[str], patience: float, cores: Sequence[int | None]) -> Iterator[tuple[Program, list[Times]]]:
    """Gives the programs that are right on each number of cores, with their times, and prints the others' rows."""
    for program in programs:
        if program.obstacle:
            row(program.name, f"no line-for-line form: {program.obstacle}")
            continue
        try:
            yield program, [time_clrepl(program, command, patience, count) for count in cores]
        except Failure as failure:
            row(program.name, f"fails: {failure}")


def summary(programs: list[Program], right: int, ratios: list[float]) -> bool:
    tried = sum(not program.obstacle for program in programs)
    print(f"\n{right} of {tried} are right" + (f", leaving out {len(programs) - tried} with no line-for-line form." if tried < len(programs) else "."))
    if ratios:
        print(f"The median ratio is {statistics.median(ratios):.2f}, and the worst {max(ratios):.2g}.")
    return right == tried


def compare_peers(programs: list[Program], command: list[str], patience: float, peers: list[str]) -> bool:
    theirs = [time_peer(peer, [program for program in programs if not program.obstacle], patience) for peer in peers]
    heading("clrepl", *peers, "Ratio", "First run", "Its ratio")
    ratios, firsts, right = [], [], 0
    for program, [mine] in right_ones(programs, command, patience, [None]):
        right += 1
        others = [times[program.name] for times in theirs]
        ratio = first = ""
        if finished := [times for times in others if times]:
            ratios.append(mine.best / min(times.best for times in finished))
            firsts.append(mine.first / min(times.first for times in finished))
            ratio, first = f"{ratios[-1]:.2g}", f"{firsts[-1]:.2g}"
        row(program.name, *map(milliseconds, [mine, *others]), ratio, f"{mine.first * 1e3:.0f}", first)
    all_right = summary(programs, right, ratios)
    if firsts:
        print(f"For first runs the median is {statistics.median(firsts):.2f}.")
    return all_right


def compare_cores(programs: list[Program], command: list[str], patience: float, cores: list[int]) -> bool:
    heading(*(f"GOMAXPROCS={count}" for count in cores), "Ratio")
    ratios = []
    for program, times in right_ones(programs, command, patience, cores):
        ratios.append(times[-1].best / times[0].best)
        row(program.name, *map(milliseconds, times), f"{ratios[-1]:.2g}")
    return summary(programs, len(ratios), ratios)
