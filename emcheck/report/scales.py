"""Axes for plots: where a value goes, and which values get a tick."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
#: Beyond these sizes the arithmetic of an axis would overflow.
_SMALLEST, _LARGEST = 1e-300, 1e300


def drawable(value: float, kind: str) -> bool:
    """Whether an axis of this kind has a place for the value."""
    return abs(value) <= _LARGEST and (kind != "log" or value >= _SMALLEST)


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def number(value: float, digits: int = 3) -> str:
    """A number as a journal prints it: 0.0123, 12,300, or 1.23 × 10⁻⁹."""
    if not math.isfinite(value):
        return "not a number" if math.isnan(value) else "∞" if value > 0 else "−∞"
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    if value and not -4 < int(exponent) < 6:
        factor = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
        text = f"{factor} × " * (factor != "1") + power_of_ten(int(exponent))
    else:
        text = f"{float(f'{mantissa}e{exponent}'):,.15g}"
    return "−" * (value < 0) + text


@dataclass(frozen=True)
class Scale:
    """A map from values to [0, 1], with labelled ticks."""

    transform: Callable[[float], float]
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]

    def __call__(self, value: float) -> float:
        return (self.transform(value) - self.low) / (self.high - self.low)


def fit_scale(
    values: Sequence[float], kind: str, low: float | None, high: float | None, ticks: int
) -> Scale:
    """A "linear", "log" or "signed-log" scale around the values, or from ``low`` to ``high``."""
    values = [*values, *(end for end in (low, high) if end is not None and drawable(end, kind))]
    values = values or [1.0]
    if kind == "signed-log":
        return _signed_log(values, ticks)
    transform = math.log10 if kind == "log" else float
    start, stop = transform(min(values)), transform(max(values))
    if stop - start <= (1e-7 if kind == "log" else max(1e-9 * abs(stop), _SMALLEST)):
        margin = 0.5 if kind == "log" else abs(stop) / 2 if abs(stop) > _SMALLEST else 1.0
        start, stop = start - margin, stop + margin
    else:
        margin = 0.05 * (stop - start)
        start = transform(low) if low is not None and low in values else start - margin
        stop = transform(high) if high is not None and high in values else stop + margin
        stop = max(stop, start + margin)
    marks = _log_ticks(start, stop, ticks) if kind == "log" else _linear_ticks(start, stop, ticks)
    return Scale(transform, start, stop, tuple(marks))


def _linear_ticks(start: float, stop: float, most: int) -> list[tuple[float, str]]:
    decade = 10.0 ** math.floor(math.log10((stop - start) / most))
    step = next(k * decade for k in (1, 2, 5, 10, 20) if (stop - start) / (k * decade) <= most)
    places = range(math.ceil(start / step - 1e-9), math.floor(stop / step + 1e-9) + 1)
    digits = len(str(10 * max(abs(place) for place in [0, *places])))
    marks = [(place * step, number(place * step, digits)) for place in places]
    # Long labels would run into each other.
    return marks[:: 1 + max(len(label) for _, label in [(0, ""), *marks]) // 8]


def _log_ticks(start: float, stop: float, most: int) -> list[tuple[float, str]]:
    if stop - start < 0.7:
        return _linear_ticks(10**start, 10**stop, most - 1)
    start, stop = max(start - 1e-9, -305), min(stop + 1e-9, 305)
    decades = range(math.ceil(start), math.floor(stop) + 1)
    if len(decades) >= 3:
        stride = math.ceil(len(decades) / (most + 1))
        shown = [decade for decade in decades if decade % stride == 0]
        wide = max(map(abs, shown)) > 4 or min(shown) < -3
        return [(10.0**d, power_of_ten(d) if wide and d else number(10.0**d)) for d in shown]
    factors = (1, 2, 5) if stop - start < 1.7 else (1, 3)
    values = [
        k * 10.0**decade for decade in range(math.floor(start), decades.stop) for k in factors
    ]
    return [(value, number(value)) for value in values if start <= math.log10(value) <= stop]


def _signed_log(values: Sequence[float], most: int) -> Scale:
    """Logarithmic on both sides of zero, and linear in a gap between."""
    sizes = sorted(abs(value) for value in values if abs(value) >= _SMALLEST) or [1.0]
    top = math.ceil(math.log10(sizes[-1]))
    # A few specks of rounding join zero, and do not squeeze the rest into a corner.
    bottom = max(math.floor(math.log10(sizes[len(sizes) // 20])), top - 18)
    gap = max((top - bottom) / 4, 1)

    def transform(value: float) -> float:
        if abs(value) <= 10.0**bottom:
            return gap * value / 10.0**bottom
        return math.copysign(gap + math.log10(abs(value)) - bottom, value)

    start, stop = transform(min(*values, 0.0)), transform(max(*values, 0.0))
    margin = 0.05 * (stop - start) or 1.0
    start, stop = start - margin, stop + margin
    spacing = (stop - start) / (most - 0.5)
    marks = [(0.0, "0")]
    for sign, prefix in ((1, ""), (-1, "−")):
        last = 0.0
        for decade in range(bottom, top + 1):
            place = transform(sign * 10.0**decade)
            if start <= place <= stop and abs(place - last) >= spacing:
                marks.append(
                    (sign * 10.0**decade, prefix + (power_of_ten(decade) if decade else "1"))
                )
                last = place
    return Scale(transform, start, stop, tuple(marks))
