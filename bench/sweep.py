#!/usr/bin/env python3
"""Times a sweep of Lorenz's equations over their parameter rho: solve_ivp inside map, against JAX's vmap.

Both use the method of Dormand and Prince in f64, with the same first step and the same control of the later ones.
A time is the best of five runs after the first, which compiles. JAX runs on its default device.
"""
import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

END, RTOL, ATOL, MOST_RHO = 5.0, 1e-8, 1e-10, 28.0
SCRIPT = """
fn last_state(rho) {{
  fn lorenz(t, y) = [10 * (y[1] - y[0]), y[0] * (rho - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]]
  r = solve_ivp(lorenz, [0, {end}], [1, 1, 1], rtol={rtol}, atol={atol})
  return r.y[-1, 0], r.y[-1, 1], r.y[-1, 2], r.steps
}}
rhos = linspace(1, {most_rho}, {count}); sync()
for run in range(6) {{
  started = clock()
  x, y, z, steps = map(last_state, rhos); sync()
  print(clock() - started)
}}
save("ours.npy", stack(x, y, z, steps, axis=1))
"""
STAGES = [
    [1 / 5],
    [3 / 40, 9 / 40],
    [44 / 45, -56 / 15, 32 / 9],
    [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
    [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
    [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
]
ERROR = [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40]

# The time, the state, its slope, the next step, whether the last one was rejected, and the number of steps.
State = tuple[jax.Array, jax.Array, jax.Array, jax.Array, jax.Array, jax.Array]


def combined(weights: list[float], slopes: list[jax.Array]) -> jax.Array:
    terms = [w * k for w, k in zip(weights, slopes) if w]
    return sum(terms[1:], terms[0])


def size(x: jax.Array, tolerances: jax.Array) -> jax.Array:
    return jnp.sqrt(jnp.mean((x / tolerances) ** 2))


def last_state(rho: jax.Array) -> jax.Array:
    def lorenz(y: jax.Array) -> jax.Array:
        return jnp.stack([10 * (y[1] - y[0]), y[0] * (rho - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]])

    def attempt(state: State) -> State:
        t, y, slope, h, was_rejected, steps = state
        t_next = jnp.minimum(t + h, END)
        step, slopes, y_next = t_next - t, [slope], y
        for weights in STAGES:
            y_next = y + step * combined(weights, slopes)
            slopes.append(lorenz(y_next))
        miss = size(step * combined(ERROR, slopes), ATOL + RTOL * jnp.maximum(abs(y), abs(y_next)))
        is_good = miss < 1
        h = step * jnp.clip(0.9 * miss**-0.2, 0.2, jnp.where(was_rejected, 1, 10))
        return jnp.where(is_good, t_next, t), jnp.where(is_good, y_next, y), jnp.where(is_good, slopes[-1], slope), h, ~is_good, steps + is_good

    y = jnp.ones(3)
    slope, tolerances = lorenz(y), ATOL + RTOL * abs(y)
    speed = size(slope, tolerances)
    probe = 0.01 * size(y, tolerances) / speed
    bend = size(lorenz(y + probe * slope) - slope, tolerances) / probe
    h = jnp.minimum(100 * probe, (0.01 / jnp.maximum(speed, bend)) ** 0.2)
    start = jnp.zeros(()), y, slope, h, jnp.array(False), jnp.zeros(())
    _, y, _, _, _, steps = jax.lax.while_loop(lambda state: state[0] < END, attempt, start)
    return jnp.append(y, steps)


def theirs(count: int) -> tuple[NDArray[np.float64], list[float]]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_enable_x64", True)
    sweep, rhos, times = jax.jit(jax.vmap(last_state)), jnp.linspace(1, MOST_RHO, count).block_until_ready(), []
    for _ in range(6):
        started = time.perf_counter()
        result = sweep(rhos).block_until_ready()
        times.append(time.perf_counter() - started)
    return np.asarray(result), times


def ours(binary: Path, device: str, count: int) -> tuple[NDArray[np.float64], list[float]]:
    script = SCRIPT.format(end=END, rtol=RTOL, atol=ATOL, most_rho=MOST_RHO, count=count)
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([str(binary.resolve()), "--device", device, "-e", script], cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
        return np.load(f"{folder}/ours.npy"), [float(word) for word in run.stdout.split()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("device")
    parser.add_argument("--count", type=int, default=100_000, help="the number of trajectories")
    options = parser.parse_args()
    got, our_times = ours(options.binary, options.device, options.count)
    want, their_times = theirs(options.count)
    apart, other_steps = abs(got - want)[:, :3].max(), np.mean(got[:, 3] != want[:, 3])
    print(f"{options.count} trajectories of {got[:, 3].mean():.0f} steps on average")
    print(f"The states are at most {apart:.1e} apart, and the number of steps differs for {other_steps:.2%}.")
    for name, times in (f"clrepl on {options.device}", our_times), (f"JAX on {jax.default_backend()}", their_times):
        print(f"{name}: {min(times[1:]) * 1e3:.4g} ms, and {times[0] * 1e3:.4g} ms the first time")
    print(f"Our time over JAX's: {min(our_times[1:]) / min(their_times[1:]):.3g}")
    return int(not (apart < 1e-6 and other_steps < 0.01))


if __name__ == "__main__":
    sys.exit(main())
