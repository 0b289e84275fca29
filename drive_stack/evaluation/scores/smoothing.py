"""SciPy's Savitzky-Golay filter, without the second that importing `scipy.signal` takes."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.polynomial import polynomial

from planners.boxes import Floats


def savgol(
    signal: Floats, window: int, order: int, derivative: int = 0, step_s: float = 1.0
) -> Floats:
    """As `savgol_filter` with its default edges. The window shrinks to fit a short signal."""
    window = min(window, len(signal))
    half = window // 2
    weights, middle = _weights(window, min(order, window - 1), derivative)
    # An even window's middle falls between two samples, and SciPy gives it to the earlier one.
    inner = np.correlate(signal, middle)[1 - window % 2 :]
    head, tail = weights[:half] @ signal[:window], weights[window - half :] @ signal[-window:]
    return np.asarray(np.concatenate([head, inner, tail]) / step_s**derivative)


@cache
def _weights(window: int, order: int, derivative: int) -> tuple[Floats, Floats]:
    """What turns a window into its fit's derivative: at each sample, and at the middle."""
    places = np.arange(window) - (window - 1) / 2
    fit = polynomial.polyder(np.linalg.pinv(polynomial.polyvander(places, order)), derivative)
    return np.asarray(polynomial.polyval(places, fit)).T, fit[0]
