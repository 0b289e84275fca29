"""Small dense least-squares problems with soft constraints, solved by DAQP through CasADi."""

from __future__ import annotations

import casadi as ca
import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dposv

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
        self.outputs = [np.zeros(function.size_out(name)[::-1]) for name in function.name_out()]
        for i, array in enumerate(self.inputs.values()):
            self._buffer.set_arg(i, array.data)  # type: ignore[call-arg]
        for i, array in enumerate(self.outputs):
            self._buffer.set_res(i, array.data)  # type: ignore[call-arg]

    def __call__(self, *leading: ArrayLike) -> list[Floats]:
        """Sets the first few inputs. The outputs are valid until the next call."""
        for array, values in zip(self.inputs.values(), leading, strict=False):
            array[:] = values
        self._run()
        return self.outputs


class SoftQp:
    """Minimizes half the squared errors, plus `price * (slack + slack**2 / 2)` for each slack."""

    def __init__(self, limits: Floats, give: Floats, prices: Floats) -> None:
        """`limits` bound the unknowns either way. `give` says which slacks soften each excess."""
        self._limits, self._no_slacks = limits, np.zeros(len(prices))
        count, size = len(limits), len(limits) + len(prices)
        shapes = {"h": ca.Sparsity.dense(size, size), "a": ca.Sparsity.dense(len(give), size)}
        self._solve = InPlace(ca.conic("qp", "daqp", shapes, {"error_on_fail": False}))
        given = self._solve.inputs
        given["h"][count:, count:], given["g"][0, count:] = np.diag(prices), prices
        given["a"][count:], given["lba"][:] = -give.T, -_UNBOUNDED
        given["lbx"][0, :count] = -limits
        given["ubx"][:] = np.append(limits, np.full(len(prices), _MOST_SLACK))

    def solve(self, errors: Floats, excesses: Floats) -> tuple[Floats, Floats] | None:
        """The unknowns and the slacks. A row has a coefficient of each unknown, then a constant."""
        given, count = self._solve.inputs, len(self._limits)
        # Small enough, in this form, that OpenBLAS keeps it to one thread.
        square = errors.T @ errors[:, :-1]
        hessian, gradient = square[:-1], square[-1]
        slopes, room = excesses[:, :-1], -excesses[:, -1]
        # Mostly no constraint binds, and this takes a tenth of the solver's time.
        _, free, singular = dposv(hessian, -gradient)
        if not singular and (slopes @ free <= room).all() and (abs(free) <= self._limits).all():
            return free, self._no_slacks

        given["h"][:count, :count], given["g"][0, :count] = hessian, gradient
        given["a"][:count], given["uba"][:] = slopes.T, room
        answer = self._solve()[0][0]
        # A failed solve leaves its constraints broken.
        worst = max((answer @ given["a"] - room).max(), (given["lbx"] - answer).max())
        return (answer[:count], answer[count:]) if worst <= 1e-3 else None
