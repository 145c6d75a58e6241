"""Prints the eigenvalues and eigenvectors of the inverse of Radau IIA's matrix, for ode_steps.clv."""
import numpy as np


def text(x: complex) -> str:
    return repr(x.real) if abs(x.imag) < 1e-13 else f"{x.real!r} {'-' if x.imag < 0 else '+'} {abs(x.imag)!r}i"


def main() -> None:
    nodes, powers = np.array([[(4 - 6**0.5) / 10], [(4 + 6**0.5) / 10], [1]]), np.arange(1, 4)
    # A collocation method's inverse matrix takes a cubic that is 0 at 0 from its values at the nodes to its slopes there.
    values, columns = np.linalg.eig((powers * nodes ** (powers - 1)) @ np.linalg.inv(nodes**powers))
    columns = np.vstack([columns[:2] / columns[2], np.ones(3)])
    rows = np.linalg.inv(columns)
    for name, k in ("real", np.argmin(abs(values.imag))), ("complex", np.argmax(values.imag)):
        print(f"fn _radau_{name}_mode() = table(\n  value={text(complex(values[k]))},")
        for side, vector in ("left", rows[k]), ("right", columns[:, k]):
            print(f"  {side}=list({', '.join(text(complex(x)) for x in vector)}),")
        print(")\n")


if __name__ == "__main__":
    main()
