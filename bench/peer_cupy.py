"""The GPU suites in CuPy, through cupy.fuse where that fuses."""
import cupy
import cupyx.scipy.special
import numpy as np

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


KERNELS = """
extern "C" __global__ void escape(const float *across, const float *down, float *steps, int side) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float cx = across[i % side], cy = down[i / side];
  float x = 0, y = 0;
  int k = 0;
  for (; k < 500 && !(x * x + y * y > 4); k++) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  steps[i] = k;
}

extern "C" __global__ void pulls(const double *place, const double *mass, double *pull, int bodies) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const double x = place[3 * i], y = place[3 * i + 1], z = place[3 * i + 2];
  double ax = 0, ay = 0, az = 0;
  for (int j = 0; j < bodies; j++) {
    const double dx = place[3 * j] - x, dy = place[3 * j + 1] - y, dz = place[3 * j + 2] - z;
    const double r2 = dx * dx + dy * dy + dz * dz + 0.01, w = mass[j] / (r2 * sqrt(r2));
    ax += w * dx, ay += w * dy, az += w * dz;
  }
  pull[3 * i] = ax, pull[3 * i + 1] = ay, pull[3 * i + 2] = az;
}

extern "C" __global__ void product(const long *starts, const long *columns, const double *values, const double *x, double *y, int rows) {
  const int r = blockIdx.x * blockDim.x + threadIdx.x;
  double s = 0;
  for (long k = starts[r]; k < starts[r + 1]; k++) s += values[k] * x[columns[k]];
  y[r] = s;
}
"""


def kernels(bench: peer.Bench) -> None:
    """In CUDA C, without fused multiply-adds, and with the better of two group sizes."""
    module, inputs = cupy.RawModule(code=KERNELS, options=("--fmad=false",)), peer.KernelInputs(bench)

    def measure(name: str, entry: str, arrays: list[np.ndarray], shape: tuple[int, ...], items: int) -> None:
        kernel, operands = module.get_function(entry), [upload(array) for array in arrays]
        for group in (128, 256):
            def launch() -> cupy.ndarray:
                result = cupy.empty(shape, operands[-1].dtype)
                kernel((items // group,), (group,), (*operands, result, np.int32(shape[0])))
                return result
            bench.measure(name, launch, 5)

    side, bodies, rows = len(inputs.plane[0]), len(inputs.bodies[1]), len(inputs.matrix[3])
    measure("escape time, by map", "escape", inputs.plane, (side, side), side * side)
    measure("all pairs, by parallel for", "pulls", inputs.bodies, (bodies, 3), bodies)
    measure("sparse product, by parallel for", "product", inputs.matrix, (rows,), rows)
