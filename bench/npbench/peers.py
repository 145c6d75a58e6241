"""Times NPBench's own ports. Those for Numba and JAX were restructured by their authors."""
import copy
import math
import os
import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.queues import Queue
from types import FrameType

import numpy
from numpy.typing import ArrayLike

from program import Program, Times

# The first port that a program has is used.
PORTS = {"numpy": ["numpy"], "numba": ["numba_npr", "numba_np", "numba_n"], "cupy": ["cupy"], "jax": ["jax"]}

Move = Callable[[ArrayLike], ArrayLike]
Wait = Callable[[object], object]


def start(peer: str) -> tuple[Move, Wait]:
    """Gives how to copy an array to the peer's device, and how to wait for a result."""
    if peer == "cupy":
        import cupy
        return cupy.array, lambda _: cupy.cuda.Device().synchronize()
    if peer == "jax":
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        import jax
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_default_matmul_precision", "highest")
        return jax.numpy.array, jax.block_until_ready
    return copy.copy, lambda _: None


def give_up(_signal: int, _frame: FrameType | None) -> None:
    raise TimeoutError


def time_all(peer: str, programs: list[Program], patience: float, results: "Queue[Times | None]") -> None:
    move, wait = start(peer)
    signal.signal(signal.SIGALRM, give_up)
    for program in programs:
        runs: list[float] = []
        inputs = program.inputs()
        for port in [port for port in PORTS[peer] if program.path(port).exists()][:1]:
            signal.alarm(math.ceil(patience))
            try:
                function = program.function(port, program.info["func_name"])
                while len(runs) < 4 and sum(runs[1:]) < patience / 5:
                    arguments = [move(value) if numpy.ndim(value) else value for value in inputs]
                    wait(arguments)
                    started = time.perf_counter()
                    wait(function(*arguments))
                    runs.append(time.perf_counter() - started)
            except Exception as error:
                print(f"{peer} on {program.name}: {type(error).__name__}", file=sys.stderr, flush=True)
            signal.alarm(0)
        results.put(Times.of(runs) if runs else None)
