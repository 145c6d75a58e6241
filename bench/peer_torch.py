"""The GPU suites in PyTorch, through torch.compile where that fuses."""
import math

import torch

import peer

torch.backends.cuda.matmul.allow_tf32 = False


def upload(array):
    return torch.from_numpy(array).cuda()


def download(array):
    return array.cpu().numpy()


def wait(_):
    torch.cuda.synchronize()


def fuse(function):
    return torch.compile(function, dynamic=False)


def fused(bench):
    chain = fuse(lambda a: 3 * torch.tanh(torch.fmod(a, math.pi)))
    reduce = fuse(lambda a: (torch.tanh(a) * a + 1).sum())
    single = bench.input * 20 - 10
    for name, a in (("f32", single), ("f64", single.double())):
        bench.measure("copy " + name, a.clone)
        bench.measure("chain " + name, lambda: chain(a))
        bench.measure("sum " + name, lambda: reduce(a).item())


def options(bench):
    inputs, price = peer.option_inputs(bench.input, bench.input.flip(0)), fuse(peer.black_scholes(torch, torch.erf))
    bench.measure("Black-Scholes", lambda: price(*inputs))


def simulations(bench):
    hits = fuse(lambda: (torch.rand(10**9, device="cuda") ** 2 + torch.rand(10**9, device="cuda") ** 2 < 1).sum())
    bench.measure("Monte Carlo pi", lambda: 4 * sum(hits() for _ in range(10)).item() / 1e10, 3)

    step = fuse(lambda u: u + torch.nn.functional.pad(peer.heat_change(u), (1, 1, 1, 1)))

    def heat():
        u = bench.input[:4096**2].reshape(4096, 4096)
        for _ in range(1000):
            u = step(u)
        return u
    bench.measure("heat equation", heat, 3)

    cx, cy = map(upload, peer.mandelbrot_plane())
    twenty = fuse(peer.mandelbrot_steps(20))

    def mandelbrot():
        state = [torch.zeros_like(cx) for _ in range(3)]
        for _ in range(10):
            state = twenty(*state, cx, cy)
        return state[2]
    bench.measure("Mandelbrot", mandelbrot, 3)


def first(bench):
    bench.first_answers(torch, fuse, bench.input)


def small(bench):
    def step(s):
        return torch.tanh(s) * 0.5 + 1

    def iterate(step):
        s = torch.zeros(1024, device="cuda")
        for _ in range(10000):
            s = step(s)
        return s
    for form in (step, fuse(step)):
        bench.measure("10000 small steps", lambda: iterate(form), 3)


def algorithms(bench):
    u = bench.input
    keys, signal = u[:2**26], torch.complex(u[:2**24] - 0.5, u[-2**24:] - 0.5)
    bench.measure("cumsum f32", lambda: u.cumsum(0))
    bench.measure("sort f32", lambda: keys.sort().values)
    bench.measure("fft c64", lambda: torch.fft.fft(signal))


def matmul(bench):
    left, right = ((part - 0.5).reshape(4096, 4096) for part in (bench.input[:4096**2], bench.input[-4096**2:]))
    bench.measure("matmul f32", lambda: left @ right)
    left, right = left.double(), right.double()
    bench.measure("matmul f64", lambda: left @ right)


def algebra(bench: peer.Bench) -> None:
    peer.algebra(bench, torch)


def gradients(bench: peer.Bench) -> None:
    peer.gradients(bench, torch, torch.func.grad, fuse)
