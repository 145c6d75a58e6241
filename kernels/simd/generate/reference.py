"""Writes ../testdata/reference.txt, the true values that the tests measure errors from.

Needs mpmath. Run `python reference.py` in this folder.
"""

import random

import mpmath as mp

mp.mp.prec = 1400  # enough to reduce the largest angle
SAMPLES = 12  # from each range
FORMATS = {32: (24, -149, 128), 64: (53, -1074, 1024)}  # precision, least and first excess power of 2


def unit(value, size):
    precision, least, _ = FORMATS[size]
    return mp.ldexp(1, max(mp.frexp(value)[1] - precision, least))


def nearest(value, size):
    return mp.nint(value / unit(value, size)) * unit(value, size)


def around(value, size):
    return [nearest(value, size) + step * unit(value, size) for step in (-1, 0, 1)]


def between(low, high):
    return [low + (high - low) * mp.ldexp(random.getrandbits(64), -64) for _ in range(SAMPLES)]


def powers(low, high):
    return [2**exponent for exponent in between(low, high)]


def near_quadrants(size):
    """Angles close to a multiple of pi/2, from the continued fraction of each scale."""
    precision, _, excess = FORMATS[size]
    for exponent in [*range(2, 64, 3), *range(64, excess, excess // 8)]:
        scale = mp.ldexp(1, exponent - precision)
        rest, previous, best = mp.frac(scale * 2 / mp.pi), 0, 1
        while (following := int(1 / rest) * best + previous) < 2**precision:
            rest, previous, best = mp.frac(1 / rest), best, following
        yield best * scale


def arguments(name, size):
    _, least, excess = FORMATS[size]
    ln2 = mp.log(2)
    if name == "exp":
        edges = [excess * ln2, least * ln2, (2 - excess) * ln2, ln2 / 2]
        ranges = between(-1, 1) + between(least * ln2, excess * ln2) + between(least * ln2, (2 - excess) * ln2)
    elif name == "log":
        edges = [mp.mpf(1), mp.sqrt(2), mp.sqrt(0.5), mp.ldexp(1, 2 - excess), mp.ldexp(2, least)]
        ranges = between(0.5, 2) + powers(least, excess) + powers(least, 2 - excess)
    elif name == "tanh":
        edges = [mp.mpf(0.5625), mp.mpf(9), mp.mpf(20)]
        ranges = between(-1, 1) + between(-20, 20) + powers(least, excess)
    else:
        edges = [mp.pi / 4, mp.pi / 2, mp.pi, mp.ldexp(1, 20), mp.ldexp(1, 40)]
        ranges = between(-7, 7) + powers(0, 45) + powers(least, excess) + list(near_quadrants(size))
        if size == 64:
            ranges.append(mp.ldexp(6381956970095103, 797))  # the closest of all to a quadrant
    return [x for edge in edges for x in around(edge, size)] + [nearest(x, size) for x in ranges]


def main():
    random.seed(1)
    with open("../testdata/reference.txt", "w") as file:
        print("# Written by generate/reference.py: function, bits, x, nearest result,", file=file)
        print("# and how many ULP the true result lies above that.", file=file)
        for name in ("exp", "log", "tanh", "sin", "cos", "tan"):
            for size in (64,) if name == "tan" else FORMATS:
                for x in arguments(name, size):
                    true = getattr(mp, name)(x)
                    result = nearest(true, size)
                    offset = (true - result) / unit(true, size)
                    if result >= 2**FORMATS[size][2]:
                        result, offset = mp.inf, 0
                    print(name, size, float(x), float(result), f"{float(offset):.2f}", file=file)


if __name__ == "__main__":
    main()
