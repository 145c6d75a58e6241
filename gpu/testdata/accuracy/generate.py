#!/usr/bin/env python3
"""Write reference values for the elementwise functions, computed by mpmath. Needs NumPy too.

usage: generate.py [POINTS [FILE]]

The zip holds little-endian arrays: TYPE/x, TYPE/y and TYPE/z are made-up operands, and TYPE/NAME
is the function of as many of those as it takes, rounded to TYPE.
"""
import pathlib
import random
import sys
import zipfile
from fractions import Fraction

import numpy as np
from mpmath import mp, mpc, mpf

# The small part of a complex result can lie the whole exponent range below the large one, twice
# over; so can the term that breaks a tie in fma.
USUAL_BITS, WIDE_BITS = 300, {np.float32: 800, np.float64: 4600}


def exact(x):
    return Fraction(float(x))


def remainder(x, y, whole):
    r = exact(x) - exact(y) * whole(exact(x) / exact(y))
    return mpf(r.numerator) / r.denominator


def gamma(x):
    if x <= 0 and x == int(x):
        return mp.nan
    return mp.gamma(min(x, 1000))


def lgamma(x):
    return mp.inf if x <= 0 and x == int(x) else mp.loggamma(x).real


def cbrt(x):
    return mp.cbrt(x) if isinstance(x, mpc) else mp.sign(x) * mp.cbrt(abs(x))


def power(x, y):
    if isinstance(x, mpc):
        return mp.exp(y * mp.log(x))
    if x < 0 and y != int(y):
        return mp.nan
    return (-1 if x < 0 and int(y) % 2 else 1) * mp.exp(y * mp.log(abs(x)))


def logn(x, base):
    if isinstance(x, mpf) and min(x, base) < 0:
        return mp.nan
    return mp.log(x) / mp.log(base) if base != 1 else mp.log(x) * mp.inf


BOTH = {name: getattr(mp, name) for name in """
    sqrt exp expm1 log log10 log1p sign sin cos tan cot sec csc sinh cosh tanh coth sech csch
    asin acos atan acot asec acsc asinh acosh atanh acoth asech acsch""".split()}
BOTH.update(
    recip=lambda x: 1 / x, inv_sqrt=lambda x: 1 / mp.sqrt(x), cbrt=cbrt, inv_cbrt=lambda x: 1 / cbrt(x),
    exp2=lambda x: mp.exp(x * mp.ln2), exp10=lambda x: mp.exp(x * mp.ln10), log2=lambda x: mp.log(x, 2),
    abs=abs, angle=mp.arg, expj=mp.expj)
BOTH_BINARY = dict(div=lambda x, y: x / y, pow=power, logn=logn)
REAL = dict(
    erf=lambda x: mp.erf(max(-50, min(x, 50))), erfc=lambda x: mp.erfc(max(-50, min(x, 50))),
    gamma=gamma, lgamma=lgamma, floor=mp.floor, ceil=mp.ceil, trunc=lambda x: mpf(int(x)),
    round=mp.nint, frac=lambda x: x - int(x))
REAL_BINARY = dict(
    hypot=mp.hypot, atan2=mp.atan2, polar=lambda r, angle: r * mp.expj(angle),
    rem=lambda x, y: remainder(x, y, int), mod=lambda x, y: remainder(x, y, lambda q: q // 1))


def operand(rng, real):
    """A finite, nonzero number, often from where some function is hard."""
    info = np.finfo(real)
    nudge = rng.choice([-1, 1]) * 2 ** -rng.uniform(1, info.nmant)
    size = rng.choice([
        rng.uniform(0, 1), rng.uniform(0, 1), rng.uniform(1, 4), rng.uniform(0, 30), rng.uniform(0, 200),
        2 ** rng.uniform(-30, 30), 2 ** rng.uniform(-70, 70),
        2 ** rng.uniform(info.minexp - info.nmant, info.maxexp - 0.01),
        rng.choice([float(info.max), float(info.tiny)]) * 2 ** -rng.uniform(0, 6),
        float(np.log(info.max)) * rng.uniform(0.99, 1.05),
        rng.choice([np.log(2), np.log10(2), 1]) * (info.maxexp + rng.choice([0, 0, 1])) * (1 - abs(nudge)),
        1 + nudge, rng.randint(1, 12) * np.pi / 2 + nudge, rng.randint(1, 24) / 2,
    ])
    return real(size * rng.choice([1, 1, -1]))


def rounded(x, real):
    """The nearest number of the type, rounding once even where that is subnormal."""
    info = np.finfo(real)
    if not mp.isfinite(x) or x == 0:
        return float(x)
    exponent = mp.frexp(x)[1]
    if not info.minexp - info.nmant - 2 < exponent <= info.maxexp:
        return float(mp.sign(x)) * (np.inf if exponent > 0 else 0.0)
    step = max(exponent - 1, info.minexp) - info.nmant
    return float(mp.ldexp(mp.nint(mp.ldexp(x, -step)), step))


def column(name, function, operands, real):
    on_complex = isinstance(operands[0][0], mpc)
    gives_complex = name in ("expj", "polar") or on_complex and name not in ("abs", "angle")
    parts = []
    for arguments in zip(*operands):
        value = mpc(function(*arguments))
        if gives_complex:
            parts += [value.real, value.imag]
        else:
            parts.append(value.real if value.imag == 0 else mp.nan)
    return np.array([rounded(part, real) for part in parts]).astype(real)


def entries(points):
    rng = random.Random(1)
    for label, real, width in ("f32", np.float32, 1), ("f64", np.float64, 1), ("c64", np.float32, 2), ("c128", np.float64, 2):
        mp.prec = USUAL_BITS
        operands = []
        for name in "xyz":
            parts = np.array([operand(rng, real) for _ in range(points)])
            yield f"{label}/{name}", parts
            operands.append([mpf(p[0]) if width == 1 else mpc(*p) for p in parts.reshape(-1, width).tolist()])
        groups = [(BOTH, 1), (BOTH_BINARY, 2)]
        if width == 1:
            groups += [(REAL, 1), (REAL_BINARY, 2), ({"fma": lambda x, y, z: x * y + z}, 3)]
        for functions, count in groups:
            for name, function in functions.items():
                mp.prec = WIDE_BITS[real] if width == 2 or name == "fma" else USUAL_BITS
                yield f"{label}/{name}", column(name, function, operands[:count], real)


def main(points=400, path=pathlib.Path(__file__).with_name("reference.zip")):
    with zipfile.ZipFile(path, "w") as archive, np.errstate(over="ignore"):
        for name, values in entries(int(points)):
            archive.writestr(zipfile.ZipInfo(name), values.astype(values.dtype.newbyteorder("<")).tobytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main(*sys.argv[1:])
