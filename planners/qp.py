"""Small dense least-squares problems with soft constraints, solved by DAQP through CasADi."""

from __future__ import annotations

import casadi as ca
import numpy as np
from numpy.typing import ArrayLike

from planners.boxes import Floats

_UNBOUNDED, _MOST_SLACK = 1e9, 1e4


class InPlace:
    """A CasADi function on NumPy arrays that are kept, as converting them would outlast the call.

    CasADi stores matrices by column, so each array is the transpose of its matrix.
    """

    def __init__(self, function: ca.Function) -> None:
        self._function = function  # The buffer does not keep it alive.
        self._buffer, self._run = function.buffer()
        self.inputs = {name: np.zeros(function.size_in(name)[::-1]) for name in function.name_in()}
        self._outputs = [np.zeros(function.size_out(name)[::-1]) for name in function.name_out()]
        for i, array in enumerate(self.inputs.values()):
            self._buffer.set_arg(i, array.data)  # type: ignore[call-arg]
        for i, array in enumerate(self._outputs):
            self._buffer.set_res(i, array.data)  # type: ignore[call-arg]

    def __call__(self, *leading: ArrayLike) -> list[Floats]:
        """Sets the first few inputs. The outputs are valid until the next call."""
        for array, values in zip(self.inputs.values(), leading, strict=False):
            array[:] = values
        self._run()
        return self._outputs


class SoftQp:
    """Minimizes half the squared errors, plus `price * (slack + slack**2 / 2)` for each slack."""

    def __init__(self, limits: Floats, give: Floats, prices: Floats) -> None:
        """`limits` bound the unknowns either way. `give` says which slacks soften each excess."""
        self._count = count = len(limits)
        size = count + len(prices)
        shapes = {"h": ca.Sparsity.dense(size, size), "a": ca.Sparsity.dense(len(give), size)}
        self._solve = InPlace(ca.conic("qp", "daqp", shapes, {"error_on_fail": False}))
        given = self._solve.inputs
        given["h"][count:, count:], given["g"][0, count:] = np.diag(prices), prices
        given["a"][count:], given["lba"][:] = -give.T, -_UNBOUNDED
        given["lbx"][0, :count] = -limits
        given["ubx"][:] = np.append(limits, np.full(len(prices), _MOST_SLACK))

    def solve(self, errors: Floats, excesses: Floats) -> tuple[Floats, Floats] | None:
        """The unknowns and the slacks. A row has a coefficient of each unknown, then a constant."""
        given, count = self._solve.inputs, self._count
        square = errors.T @ errors
        given["h"][:count, :count], given["g"][0, :count] = square[:-1, :-1], square[-1, :-1]
        given["a"][:count], given["uba"][:] = excesses[:, :-1].T, -excesses[:, -1]
        answer = self._solve()[0][0]
        # Reading the solver's status is slow, but a failed solve leaves its constraints broken.
        worst = max((answer @ given["a"] - given["uba"]).max(), (given["lbx"] - answer).max())
        return (answer[:count], answer[count:]) if worst <= 1e-3 else None
