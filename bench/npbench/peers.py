"""Times programs in NumPy, Numba, CuPy or JAX."""
import copy
import math
import multiprocessing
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
        signal.alarm(math.ceil(patience))
        try:
            function = program.port(peer)
            while function and len(runs) < 4 and sum(runs[1:]) < patience / 5:
                arguments = [move(value) if numpy.ndim(value) else value for value in inputs]
                wait(arguments)
                started = time.perf_counter()
                wait(function(*arguments))
                runs.append(time.perf_counter() - started)
        except Exception as error:
            print(f"{peer} on {program.name}: {type(error).__name__}", file=sys.stderr, flush=True)
        signal.alarm(0)
        results.put(Times.of(runs) if runs else None)


def time_peer(peer: str, programs: list[Program], patience: float) -> dict[str, Times | None]:
    """In a process of its own, so that the peer has let go of the device afterwards."""
    spawn = multiprocessing.get_context("spawn")
    results = spawn.Queue()
    process = spawn.Process(target=time_all, args=(peer, programs, patience, results))
    process.start()
    times = {program.name: results.get(timeout=10 * patience + 60) for program in programs}
    process.join()
    return times
