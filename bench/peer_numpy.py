"""The processor's suites in NumPy, and the loops in plain Python."""
import numpy as np

import peer

upload = download = np.asarray

# Spelled so that numexpr reads them too.
CHAIN, TERMS = "three * tanh(fmod(a, pi))", "tanh(a) * a + one"
EXPRESSIONS = {
    "polynomial": "((a * quarter + three_quarters) * a - three_halves) * a + two * b",
    "wave": "exp(-a * a) * sin(b) + sqrt(b)",
    "choice": "where(a > b, a * b, a + b)",
}


def wait(_):
    pass


def operands(bench):
    """Gives each type's name and variables. Numbers have that type, or numexpr would widen f32."""
    a, b = bench.input * 20 - 10, bench.input[::-1] + 0.5
    numbers = dict(pi=np.pi, one=1, two=2, three=3, quarter=0.25, three_quarters=0.75, three_halves=1.5)
    for name, kind in (("f32", np.float32), ("f64", np.float64)):
        yield name, dict(a=a.astype(kind), b=b.astype(kind), **{key: kind(x) for key, x in numbers.items()})


def in_numpy(text, variables):
    return eval(text, vars(np), variables)


def fused(bench, evaluate=in_numpy):
    for name, variables in operands(bench):
        bench.measure("copy " + name, variables["a"].copy)
        bench.measure("chain " + name, lambda: evaluate(CHAIN, variables))
        bench.measure("sum " + name, lambda: evaluate(TERMS, variables).sum())


def expressions(bench, evaluate=in_numpy):
    for name, variables in operands(bench):
        for label, text in EXPRESSIONS.items():
            bench.measure(f"{label} {name}", lambda: evaluate(text, variables))


def single(bench):
    generator = np.random.default_rng()
    for name, variables in operands(bench):
        a, b = variables["a"], variables["b"]
        variables["mask"] = a < b
        for label, text in dict(
            add="a + b", mul="a * b", div="a / b", less="a < b", where="where(mask, a, b)", sqrt="sqrt(b)", rem="fmod(a, b)",
            exp="exp(a)", log="log(b)", tanh="tanh(a)", sin="sin(a)", cos="cos(a)", total="sum(b)",
        ).items():
            bench.measure(f"{label} {name}", lambda: in_numpy(text, variables))
        bench.measure("rand " + name, lambda: generator.random(len(a), a.dtype), check=np.mean)


def algorithms(bench):
    u = bench.input
    signal = ((u[:2**24] - 0.5) + 1j * (u[-2**24:] - 0.5)).astype(np.complex64)
    # A plain f32 running sum is too far off to compare, so NumPy gets the f64 one that it needs.
    bench.measure("cumsum f32", lambda: u.cumsum(dtype=float))
    bench.measure("sort f32", lambda: np.sort(u))
    bench.measure("fft c64", lambda: np.fft.fft(signal), 3)


def loops(bench):
    def numbers():
        total = 0
        for i in range(10**6):
            if i % 3 == 0:
                total += i * 0.5
            else:
                total -= 1
        return total

    def writes(v):
        for i in range(10**6):
            v[i] = i * 0.5 + 1
        return v
    bench.measure("1e6 steps on numbers", numbers)
    bench.measure("1e6 writes of v[i]", lambda: writes(np.zeros(10**6)))
    bench.measure("1e6 writes of v[i]", lambda: writes([0.0] * 10**6), check=np.array)


def npy(bench):
    bench.measure("load 1 GB npy", lambda: np.load(bench.folder / "large.npy"), 3)
    large = np.load(bench.folder / "large.npy")
    bench.measure("save 1 GB npy", lambda: np.save(bench.folder / "written.npy", large), 3, lambda _: large)


def csv(bench):
    bench.measure("load 200 MB CSV", lambda: np.loadtxt(bench.folder / "large.csv", delimiter=",", skiprows=1), 3, lambda t: t[:, 3])


def algebra(bench: peer.Bench) -> None:
    peer.algebra(bench, np)


def fitting(bench: peer.Bench) -> None:
    from scipy.optimize import curve_fit

    def model(x: np.ndarray, height: float, centre: float, width: float, level: float, slope: float) -> np.ndarray:
        return height * np.exp(-(x - centre) ** 2 / (2 * width**2)) + level + slope * x

    x = np.linspace(0, 10, 10**7)
    y = model(x, 5, 4, 0.8, 1, 0.3) + bench.input[:len(x)] - 0.5
    bench.measure("fit, 5 parameters to 1e7 points", lambda: curve_fit(model, x, y, [3, 4.5, 1.2, 0, 0])[0], 2, np.sum)
