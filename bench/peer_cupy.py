"""The GPU suites in CuPy, through cupy.fuse where that fuses."""
import cupy
import cupyx.scipy.special

import peer

upload, download = cupy.asarray, cupy.asnumpy


def wait(_):
    cupy.cuda.Device().synchronize()


def fuse(function):
    return cupy.fuse(kernel_name="fused")(function)


def fused(bench):
    chain = fuse(lambda a: 3 * cupy.tanh(cupy.fmod(a, cupy.pi)))
    reduce = fuse(lambda a: cupy.sum(cupy.tanh(a) * a + 1))
    terms = fuse(lambda a: cupy.tanh(a) * a + 1)
    single = bench.input * 20 - 10
    for name, a in (("f32", single), ("f64", single.astype(float))):
        bench.measure("copy " + name, a.copy)
        bench.measure("chain " + name, lambda: chain(a))
        bench.measure("sum " + name, lambda: float(reduce(a)), 1)
        bench.measure("sum " + name, lambda: float(terms(a).sum()))


def options(bench):
    inputs = peer.option_inputs(bench.input, bench.input[::-1])
    price = fuse(peer.black_scholes(cupy, cupyx.scipy.special.erf))
    bench.measure("Black-Scholes", lambda: price(*inputs))


def simulations(bench):
    inside = fuse(lambda x, y: x * x + y * y < 1)

    def hits():
        return inside(*(cupy.random.random(10**9, cupy.float32) for _ in range(2))).sum()
    bench.measure("Monte Carlo pi", lambda: 4 * int(sum(hits() for _ in range(10))) / 1e10, 3)

    @cupy.fuse()
    def step(out, centre, up, down, left, right):
        out[...] = centre + 0.2 * (up + down + left + right - 4 * centre)

    def heat():
        u, v = (bench.input[:4096**2].reshape(4096, 4096).copy() for _ in range(2))
        for _ in range(1000):
            step(v[1:-1, 1:-1], u[1:-1, 1:-1], u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:])
            u, v = v, u
        return u
    bench.measure("heat equation", heat, 3)

    cx, cy = map(upload, peer.mandelbrot_plane())
    for count in (20, 200):
        several = fuse(peer.mandelbrot_steps(count))

        def mandelbrot():
            state = [cupy.zeros_like(cx)] * 3
            for _ in range(200 // count):
                state = several(*state, cx, cy)
            return state[2]
        bench.measure("Mandelbrot", mandelbrot, 3)


def first(bench):
    bench.first_answers(cupy, fuse, bench.input)


def small(bench):
    step = fuse(lambda s: cupy.tanh(s) * 0.5 + 1)

    def iterate():
        s = cupy.zeros(1024, cupy.float32)
        for _ in range(10000):
            s = step(s)
        return s
    bench.measure("10000 small steps", iterate, 3)


def algorithms(bench):
    u = bench.input
    keys, signal = u[:2**26], ((u[:2**24] - 0.5) + 1j * (u[-2**24:] - 0.5)).astype(cupy.complex64)
    bench.measure("cumsum f32", u.cumsum)
    bench.measure("sort f32", lambda: cupy.sort(keys))
    bench.measure("fft c64", lambda: cupy.fft.fft(signal))


def matmul(bench):
    left, right = ((part - 0.5).reshape(4096, 4096) for part in (bench.input[:4096**2], bench.input[-4096**2:]))
    bench.measure("matmul f32", lambda: left @ right)
    left, right = left.astype(float), right.astype(float)
    bench.measure("matmul f64", lambda: left @ right)


def algebra(bench: peer.Bench) -> None:
    peer.algebra(bench, cupy)
