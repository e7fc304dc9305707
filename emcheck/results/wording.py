"""Phrases that the judge's summaries and the table of evidence share."""

from .records import Ray

_TRENDS = {"level": "levels off", "blocked": "blocked by the premises"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else noun + 's'}"


def chance(probability: float) -> str:
    """A percentage, or a power of ten where that would be all zeros."""
    return f"{100 * probability:.3g}%" if not 0 < probability < 1e-4 else f"{probability:.3g}"


def name_of_ray(ray: Ray) -> str:
    name = f"{ray.axis} {ray.direction}"
    return f"{name}, in {ray.part}" if ray.part else name


def _power(ray: Ray) -> str:
    assert ray.slope is not None
    return f"{'log(1/δ)' if ray.axis == 'delta' else ray.axis}^{_exponent(ray.slope)}"


def _exponent(value: float) -> str:
    return f"{round(value, 3) + 0.0:.3g}"


def describe_growth(ray: Ray) -> str:
    growth = f"1/0 along {ray.axis}" if ray.slope is None else _power(ray)
    return f"{growth} (in {ray.part})" if ray.part else growth


def trend_of(ray: Ray) -> str:
    falls = ray.slope is not None and ray.points[-1].value < 0.5 * max(p.value for p in ray.points)
    return "falls" if ray.trend == "level" and falls else _TRENDS.get(ray.trend, ray.trend)


def describe_ray(ray: Ray) -> str:
    """The trend, and the exponent that was measured, with its interval."""
    text = f"{name_of_ray(ray)}: {trend_of(ray)}"
    if ray.slope is not None:
        text += f"; C goes like {_power(ray)}"
    if ray.slope_low is not None and ray.slope_high is not None:
        text += f", exponent in [{_exponent(ray.slope_low)}, {_exponent(ray.slope_high)}]"
    return text
