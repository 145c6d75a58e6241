"""Prints the nodes and weights of the 21-point Gauss-Kronrod rule, for quadrature.clv.

The eleven nodes that Kronrod (1965) adds to Gauss's ten are the roots of the Stieltjes polynomial, which is orthogonal
to all lower powers under the weight of the Legendre polynomial. All the arithmetic is in fractions.
"""
import math
from fractions import Fraction

ORDER = 10
PROBE = 1 - Fraction(1, 10**9)
Polynomial = list[Fraction]  # the coefficient of each power, from 0


def moment(power: int) -> Fraction:
    """Integrates a power from -1 to 1."""
    return Fraction(0) if power % 2 else Fraction(2, power + 1)


def solve(rows: list[list[Fraction]]) -> list[Fraction]:
    """Solves equations whose right sides are the last column."""
    for k in range(len(rows)):
        pivot = next(i for i in range(k, len(rows)) if rows[i][k])
        rows[k], rows[pivot] = rows[pivot], rows[k]
        rows[k] = [x / rows[k][k] for x in rows[k]]
        for i, row in enumerate(rows):
            if i != k:
                rows[i] = [x - row[k] * y for x, y in zip(row, rows[k])]
    return [row[-1] for row in rows]


def orthogonal(degree: int, weight: Polynomial) -> Polynomial:
    """Gives the monic polynomial that is orthogonal to all lower powers."""
    def weighted(power: int) -> Fraction:
        return sum((c * moment(power + i) for i, c in enumerate(weight)), Fraction(0))

    return [*solve([[weighted(i + j) for j in range(degree)] + [-weighted(i + degree)] for i in range(degree)]), Fraction(1)]


def roots(p: Polynomial) -> list[Fraction]:
    """Finds those between -1 and 1 by bisection, to 100 bits."""
    def value(x: Fraction) -> Fraction:
        return sum((c * x**i for i, c in enumerate(p)), Fraction(0))

    found, cells = [], 255  # an odd number, so that no root is on an edge
    for cell in range(cells):
        low, high = Fraction(2 * cell, cells) - 1, Fraction(2 * cell + 2, cells) - 1
        if value(low) * value(high) < 0:
            while high - low > Fraction(1, 2**100) and value((low + high) / 2):
                middle = (low + high) / 2
                low, high = (middle, high) if value(middle) * value(low) > 0 else (low, middle)
            found.append((low + high) / 2)
    return found


def weights(nodes: list[Fraction]) -> dict[Fraction, Fraction]:
    """Gives those that integrate as many powers exactly as there are nodes."""
    return dict(zip(nodes, solve([[x**k for x in nodes] + [moment(k)] for k in range(len(nodes))])))


def main() -> None:
    legendre = orthogonal(ORDER, [Fraction(1)])
    nodes = sorted(roots(legendre) + roots(orthogonal(ORDER + 1, legendre)))
    kronrod, gauss = weights(nodes), weights(roots(legendre))
    # At the probe, the polynomial through the nodes is a sum of their values with Lagrange's weights.
    at_probe = {x: math.prod((PROBE - y) / (x - y) for y in nodes if y != x) for x in nodes} | {PROBE: Fraction(-1)}
    nodes = [-PROBE, *nodes, PROBE]
    columns = {
        "nodes": nodes,
        "weights": [kronrod.get(x, Fraction(0)) for x in nodes],
        "excess": [kronrod.get(x, Fraction(0)) - gauss.get(x, 0) for x in nodes],
        "surprise": [Fraction(at_probe.get(x, 0)) for x in nodes],
    }
    for name, column in columns.items():
        texts = [repr(float(x)) for x in column]
        print(f"  {name} = [", *("    " + ", ".join(texts[i:i + 6]) + "," for i in range(0, len(texts), 6)), "  ]", sep="\n")


if __name__ == "__main__":
    main()
