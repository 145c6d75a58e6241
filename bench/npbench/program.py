"""A program of any suite: its inputs, NumPy's answers, and its text in clrepl."""
import ast
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy
from numpy.typing import ArrayLike, NDArray

from rewrite import parameters, translate

Array = NDArray[numpy.float64]
Function = Callable[..., Array]


class Times(NamedTuple):
    """In seconds."""
    first: float
    best: float

    @staticmethod
    def of(runs: list[float]) -> "Times":
        return Times(runs[0], min(runs[1:] or runs))


class Program(ABC):
    source: str  # in NumPy
    entry: str  # the function to call
    arrays: Sequence[str] = ()  # the entry's parameters that `+=` changes in place
    obstacle = ""  # why there is no line-for-line form, if there is none
    rtol, atol, norm_error = 1e-5, 1e-8, 0.0

    def __init__(self, checkout: Path, name: str, size: str, scratch: Path) -> None:
        self.name, self.size, self.folder = name, size, scratch / name
        self.read(checkout)

    @staticmethod
    @abstractmethod
    def names(checkout: Path) -> list[str]:
        """The suite's programs, or none in a checkout of another suite."""

    @abstractmethod
    def read(self, checkout: Path) -> None:
        """Sets source and entry, and whichever of the attributes after them differ."""

    @abstractmethod
    def make_inputs(self) -> list[ArrayLike]:
        """The entry's arguments, in order."""

    @abstractmethod
    def port(self, peer: str) -> Function | None:
        """What takes the entry's place in a peer."""

    def translated(self) -> tuple[str, int, list[str]]:
        return translate(self.source, self.entry, self.arrays)

    def prepare(self) -> None:
        """Writes the inputs, and NumPy's answers for them."""
        self.folder.mkdir()
        inputs = self.make_inputs()
        for i, value in enumerate(inputs):
            numpy.save(self.folder / f"in_{i}.npy", value)
        (self.folder / "numbers").write_bytes(pickle.dumps({i: value for i, value in enumerate(inputs) if not numpy.ndim(value)}))
        for i, answer in enumerate(self.answers(inputs)):
            numpy.save(self.folder / f"want_{i}.npy", answer)

    def input_files(self) -> list[Path]:
        return [self.folder / f"in_{i}.npy" for i, _ in enumerate(self.folder.glob("in_*.npy"))]

    def inputs(self) -> list[ArrayLike]:
        numbers = pickle.loads((self.folder / "numbers").read_bytes())
        return [numbers[i] if i in numbers else numpy.load(file) for i, file in enumerate(self.input_files())]

    def answers(self, inputs: list[ArrayLike]) -> list[Array]:
        """What NumPy returns, and then the inputs that it has written to."""
        _, returns, written = self.translated()
        function = self.port("numpy")
        assert function
        result = function(*inputs)
        returned = list(result) if returns > 1 else [result] * returns
        names = next(parameters(node) for node in ast.parse(self.source).body if isinstance(node, ast.FunctionDef) and node.name == self.entry)
        return [numpy.asarray(x) for x in [*returned, *(inputs[names.index(name)] for name in written)]]

    def agrees(self, index: int, got: Array) -> bool:
        """NPBench's own test. Without a norm_error it is allclose alone, which is pyhpc's."""
        want = numpy.load(self.folder / f"want_{index}.npy") * 1.0  # bools cannot be subtracted
        return got.shape == want.shape and bool(
            numpy.allclose(got, want, self.rtol, self.atol, equal_nan=True)
            or numpy.linalg.norm(got - want) < self.norm_error * numpy.linalg.norm(want))

    def is_chaotic(self, index: int) -> bool:
        """Whether NumPy fails the test itself, once each input is moved to a neighbouring float."""
        random = numpy.random.default_rng(1)
        moved = [numpy.nextafter(x, random.choice([-numpy.inf, numpy.inf], x.shape).astype(x.dtype))
                 if isinstance(x, numpy.ndarray) and x.dtype.kind == "f" else x for x in self.inputs()]
        return not self.agrees(index, self.answers(moved)[index])
