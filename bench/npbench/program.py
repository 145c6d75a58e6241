"""One of NPBench's programs: its inputs, NumPy's answers, and its text in clrepl."""
import importlib.util
import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy
from numpy.typing import ArrayLike, NDArray

from rewrite import translate

Array = NDArray[numpy.float64]


class Times(NamedTuple):
    """In seconds."""
    first: float
    best: float

    @staticmethod
    def of(runs: list[float]) -> "Times":
        return Times(runs[0], min(runs[1:] or runs))


class Program:
    def __init__(self, checkout: Path, name: str, size: str, scratch: Path) -> None:
        self.name, self.size, self.folder = name, size, scratch / name
        self.info = json.loads((checkout / "bench_info" / f"{name}.json").read_text())["benchmark"]
        self.stem = checkout / "npbench/benchmarks" / self.info["relative_path"] / self.info["module_name"]

    def path(self, port: str) -> Path:
        return Path(f"{self.stem}_{port}.py" if port else f"{self.stem}.py")

    def function(self, port: str, name: str) -> Callable[..., Array]:
        spec = importlib.util.spec_from_file_location(f"{self.name}_{port}", self.path(port))
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        function: Callable[..., Array] = getattr(module, name)
        return function

    def translated(self) -> tuple[str, int, list[str]]:
        return translate(self.path("numpy").read_text(), self.info["func_name"], self.info["array_args"])

    def prepare(self) -> None:
        """Writes the inputs, and NumPy's answers for them."""
        self.folder.mkdir()
        values = dict(self.info["parameters"][self.size])
        if init := self.info.get("init"):
            made = self.function("", init["func_name"])(*(values[name] for name in init["input_args"]))
            values.update(zip(init["output_args"], made if len(init["output_args"]) > 1 else [made]))
        inputs = {name: values[name] for name in self.info["input_args"]}
        for name, value in inputs.items():
            numpy.save(self.folder / f"in_{name}.npy", value)
        (self.folder / "numbers").write_bytes(pickle.dumps({k: v for k, v in inputs.items() if not numpy.ndim(v)}))
        for i, answer in enumerate(self.answers(list(inputs.values()))):
            numpy.save(self.folder / f"want_{i}.npy", answer)

    def inputs(self) -> list[ArrayLike]:
        numbers = pickle.loads((self.folder / "numbers").read_bytes())
        return [numbers[n] if n in numbers else numpy.load(self.folder / f"in_{n}.npy") for n in self.info["input_args"]]

    def answers(self, inputs: list[ArrayLike]) -> list[Array]:
        """What NumPy returns, and then the inputs that it has written to."""
        _, returns, written = self.translated()
        result = self.function("numpy", self.info["func_name"])(*inputs)
        returned = list(result) if returns > 1 else [result] * returns
        return [numpy.asarray(x) for x in [*returned, *(inputs[self.info["input_args"].index(name)] for name in written)]]

    def agrees(self, index: int, got: Array) -> bool:
        """NPBench's own test."""
        want = numpy.load(self.folder / f"want_{index}.npy")
        return got.shape == want.shape and bool(
            numpy.allclose(got, want, self.info.get("rtol", 1e-5), self.info.get("atol", 1e-8), equal_nan=True)
            or numpy.linalg.norm(got - want) < self.info.get("norm_error", 1e-5) * numpy.linalg.norm(want))

    def is_chaotic(self, index: int) -> bool:
        """Whether NumPy fails the test itself, once each input is moved to a neighbouring float."""
        random = numpy.random.default_rng(1)
        moved = [numpy.nextafter(x, random.choice([-numpy.inf, numpy.inf], x.shape).astype(x.dtype))
                 if isinstance(x, numpy.ndarray) and x.dtype.kind == "f" else x for x in self.inputs()]
        return not self.agrees(index, self.answers(moved)[index])
