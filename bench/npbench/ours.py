"""Times a program in clrepl, and checks its answers."""
import os
import subprocess
import sys

import numpy

from program import Program, Times


class Failure(Exception):
    """clrepl gave no answer, or a wrong one."""


def time_clrepl(program: Program, command: list[str], patience: float, cores: int | None) -> Times:
    source, returns, written = program.translated()
    names = [file.stem for file in program.input_files()]
    results = [f"result_{i}" for i in range(returns + len(written))]
    # Inputs are loaded afresh for each run, as the peers' are copied, so that nothing is left over from the last.
    source += f"""digits(17); spent = 0
for run in range(4) {{
  {"; ".join(f'{name} = load("{name}.npy")' for name in names)}
  started = clock()
  {", ".join(results)} = {program.entry}({", ".join(names)})
  took = clock() - started
  print(took)
  if run > 0 {{ spent += took }}
  if spent >= {patience / 5} {{ break }}
}}
""" + "".join(f'save("got_{i}.npy", {name})\n' for i, name in enumerate(results))
    (program.folder / "run.clv").write_text(source)
    environment = os.environ | ({"GOMAXPROCS": str(cores)} if cores else {})
    try:
        done = subprocess.run([*command, "run.clv"], cwd=program.folder, env=environment, capture_output=True, text=True, timeout=patience, check=False)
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
