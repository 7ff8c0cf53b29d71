"""Error against α, as steps on a logarithmic axis."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

from functree.exports.palette import MUTED, TRACK
from functree.kernels.types import Floats

_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 352, 26, 196
_ZERO = 26  # α = 0 has a stretch of its own, before the logarithmic part
_LOOKS = {"training": ("#66717e", 1.5), "held-out": ("#c2410c", 2)}


def plot(
    alphas: Sequence[float], series: Mapping[str, Floats], measure: str
) -> tuple[str, list[float]]:
    """The SVG, and the x at which each α's step starts."""
    logs = [math.log10(alpha) for alpha in alphas if 0 < alpha < math.inf] or [0.0]
    margin = max(0.06 * (max(logs) - min(logs)), 0.2)
    low, high = min(logs) - margin, max(logs) + margin

    def x(log: float) -> float:
        along = min((log - low) / (high - low), 1)
        return round(_LEFT + _ZERO + (_RIGHT - _LEFT - _ZERO) * along, 1)

    xs = [x(math.log10(alpha)) if alpha else _LEFT for alpha in alphas]
    drawn = {name: errors for name, errors in series.items() if all(map(math.isfinite, errors))}
    ticks = _ticks(max((max(errors) for errors in drawn.values()), default=0))

    def y(error: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (error / ticks[-1]), 1)

    parts = [_label(_LEFT, _BOTTOM + 15, "0", "middle")]
    for log, name in _marks(low, high):
        parts.append(f'<path d="M{x(log)} {_TOP}V{_BOTTOM}" stroke="{TRACK}"/>')
        parts.append(_label(x(log), _BOTTOM + 15, name, "middle"))
    for tick in ticks:
        parts.append(f'<path d="M{_LEFT} {y(tick)}H{_RIGHT}" stroke="{TRACK}"/>')
        parts.append(_label(_LEFT - 6, y(tick) + 4, f"{tick:g}", "end"))
    parts.append(_label((_LEFT + _RIGHT) / 2, _BOTTOM + 32, "α (logarithmic)", "middle"))
    parts.append(_label(4, 12, measure, "start"))
    parts.append(f'<rect id="marker" y="{_TOP}" height="{_BOTTOM - _TOP}" data-end="{_RIGHT}"/>')
    parts += _curves(xs, drawn, y)
    head = '<svg id="plot" viewBox="0 0 368 234" role="img" aria-label="Error against alpha">'
    return head + "".join(parts) + "</svg>", xs


def _curves(
    xs: Sequence[float], series: Mapping[str, Floats], y: Callable[[float], float]
) -> Iterator[str]:
    for i, (name, errors) in enumerate(series.items()):
        colour, thickness = _LOOKS[name]
        points = list(zip(xs, map(y, errors), strict=True))
        steps = "".join(f"H{to[0]}V{to[1]}" for at, to in pairwise(points) if at[1] != to[1])
        left = _RIGHT - 84 * (len(series) - i) + 12
        path = f"M{_LEFT} {points[0][1]}{steps}H{_RIGHT}M{left} 8h16"
        yield f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{thickness}"/>'
        yield _label(left + 21, 12, name, "start")


def _marks(low: float, high: float) -> Iterator[tuple[float, str]]:
    """Round values of α between two logarithms.

    >>> [name for _, name in _marks(0.5, 1.4)]
    ['5', '10', '20']
    """
    for power in range(math.floor(low), math.ceil(high), math.ceil((high - low) / 5)):
        for n in (1, 2, 5) if high - low < 2.5 else (1,):
            if low <= (log := power + math.log10(n)) <= high:
                yield log, f"{n * 10.0**power:g}" if -4 < power < 5 else f"{n}e{power}"


def _ticks(largest: float) -> list[float]:
    """Round numbers from 0 to past the largest.

    >>> _ticks(37)
    [0.0, 10.0, 20.0, 30.0, 40.0]
    """
    if not 1e-300 < largest < 1e300:
        return [0.0, largest or 1.0]
    unit = 10.0 ** math.floor(math.log10(largest / 5))
    step = next(unit * n for n in (1, 2, 5, 10, 20) if unit * n * 5 >= largest)
    return [step * i for i in range(math.ceil(largest / step) + 1)]


def _label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{MUTED}">{text}</text>'
