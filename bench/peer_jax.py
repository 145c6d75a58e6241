"""The GPU suites in JAX, through jax.jit."""
import jax
import jax.numpy as jnp
import numpy as np

import peer

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")

upload, download, wait = jnp.asarray, np.asarray, jax.block_until_ready


def fused(bench):
    chain = jax.jit(lambda a: 3 * jnp.tanh(jnp.fmod(a, jnp.pi)))
    reduce = jax.jit(lambda a: (jnp.tanh(a) * a + 1).sum())
    single = bench.input * 20 - 10
    for name, a in (("f32", single), ("f64", single.astype(jnp.float64))):
        bench.measure("copy " + name, a.copy)
        bench.measure("chain " + name, lambda: chain(a))
        bench.measure("sum " + name, lambda: float(reduce(a)))


def options(bench):
    inputs, price = peer.option_inputs(bench.input, bench.input[::-1]), jax.jit(peer.black_scholes(jnp, jax.lax.erf))
    bench.measure("Black-Scholes", lambda: price(*inputs))


def simulations(bench):
    @jax.jit
    def hits(key):
        x, y = (jax.random.uniform(half, (10**9,), jnp.float32) for half in jax.random.split(key))
        return (x * x + y * y < 1).sum()
    keys = list(jax.random.split(jax.random.key(1), 10))
    bench.measure("Monte Carlo pi", lambda: 4 * int(sum(map(hits, keys))) / 1e10, 3)

    plate = bench.input[:4096**2].reshape(4096, 4096)
    heat = jax.jit(lambda u: jax.lax.fori_loop(0, 1000, lambda _, u: u + jnp.pad(peer.heat_change(u), 1), u, unroll=2))
    bench.measure("heat equation", lambda: heat(plate), 3)

    plane, twenty = [upload(part) for part in peer.mandelbrot_plane()], peer.mandelbrot_steps(20)
    mandelbrot = jax.jit(lambda cx, cy: jax.lax.fori_loop(0, 10, lambda _, state: twenty(*state, cx, cy), (jnp.zeros_like(cx),) * 3)[2])
    bench.measure("Mandelbrot", lambda: mandelbrot(*plane), 3)


def first(bench):
    bench.first_answers(jnp, jax.jit, bench.input)


def small(bench):
    def step(s):
        return jnp.tanh(s) * 0.5 + 1
    start, jitted = jnp.zeros(1024, jnp.float32), jax.jit(step)

    def iterate():
        s = start
        for _ in range(10000):
            s = jitted(s)
        return s
    bench.measure("10000 small steps", iterate, 3)
    whole_loop = jax.jit(lambda s: jax.lax.fori_loop(0, 10000, lambda _, s: step(s), s))
    bench.measure("10000 small steps", lambda: whole_loop(start), 3)


def algorithms(bench):
    u = bench.input
    keys, signal = u[:2**26], jax.lax.complex(u[:2**24] - 0.5, u[-2**24:] - 0.5)
    for name, function, x in (("cumsum f32", jnp.cumsum, u), ("sort f32", jnp.sort, keys), ("fft c64", jnp.fft.fft, signal)):
        jitted = jax.jit(function)
        bench.measure(name, lambda: jitted(x))


def matmul(bench):
    left, right = ((part - 0.5).reshape(4096, 4096) for part in (bench.input[:4096**2], bench.input[-4096**2:]))
    bench.measure("matmul f32", lambda: left @ right)
    left, right = left.astype(jnp.float64), right.astype(jnp.float64)
    bench.measure("matmul f64", lambda: left @ right)


def algebra(bench: peer.Bench) -> None:
    peer.algebra(bench, jnp, jax.jit)


def gradients(bench: peer.Bench) -> None:
    peer.gradients(bench, jnp, jax.grad, jax.jit)


def adjoints(bench: peer.Bench) -> None:
    u = bench.input[:2**22].astype(jnp.float64)

    def wave(c: jax.Array, start: jax.Array, steps: int) -> jax.Array:
        def step(state: tuple[jax.Array, jax.Array], _: None) -> tuple[tuple[jax.Array, jax.Array], None]:
            now, before = state
            bend = now[2:, 1:-1] + now[:-2, 1:-1] + now[1:-1, 2:] + now[1:-1, :-2] - 4 * now[1:-1, 1:-1]
            return (now.at[1:-1, 1:-1].set(2 * now[1:-1, 1:-1] - before[1:-1, 1:-1] + c * bend), now), None
        return (jax.lax.scan(step, (start, start), length=steps)[0][0] ** 2).sum()

    slopes = jax.jit(jax.grad(wave), static_argnums=2)
    for side, steps in ((64, 2000), (256, 2000), (1024, 500)):
        start, c = u[:side**2].reshape(side, side), 0.2 + 0.1 * u[2**21:][:(side - 2)**2].reshape(side - 2, side - 2)
        bench.measure(f"gradient of a wave, {side} by {side}", lambda: slopes(c, start, steps))

    def recurrence(x: jax.Array, a: float) -> jax.Array:
        def step(state: tuple[jax.Array, jax.Array], item: jax.Array) -> tuple[tuple[jax.Array, jax.Array], None]:
            y = jnp.tanh(a * state[0] + item)
            return (y, state[1] + y * y), None
        return jax.lax.scan(step, (jnp.zeros(()), jnp.zeros(())), x)[0][1]

    x = u[:100000] - 0.5
    for name, number in (("its input", 0), ("a parameter", 1)):
        by = jax.jit(jax.grad(recurrence, number))
        bench.measure("gradient of a recurrence, by " + name, lambda: by(x, 0.5), 3)
