"""Loads a pickle that may hold only plain data and arrays, and imports nothing that it names."""

from __future__ import annotations

import collections
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from drive_stack.errors import InputError

# NumPy 2 moved these functions, so they are taken from how it pickles, whichever version it is.
_NUMPY_BUILDERS = {
    ("multiarray", "_reconstruct"): lambda *_: np.empty(0),  # Its state then fills it.
    ("multiarray", "scalar"): np.float64(0).__reduce__()[0],
    ("numeric", "_frombuffer"): np.zeros(1).__reduce_ex__(5)[0],
}
ALLOWED = {
    ("numpy", "ndarray"): None,  # Only `_reconstruct` is given it. A call could forge pointers.
    ("numpy", "dtype"): np.dtype,
    ("collections", "defaultdict"): collections.defaultdict,
    ("builtins", "int"): int,
} | {
    (f"numpy.{core}.{module}", name): builder
    for (module, name), builder in _NUMPY_BUILDERS.items()
    for core in ("core", "_core")
}


def load(path: Path) -> Any:
    class DataUnpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if (module, name) not in ALLOWED:
                raise InputError(
                    f"{path} asks for {f'{module}.{name}'!r}, which is not plain data and is never "
                    "loaded; use a scenario as ScenarioNet's converters write it"
                )
            return ALLOWED[module, name]

    with path.open("rb") as file:
        return DataUnpickler(file).load()
