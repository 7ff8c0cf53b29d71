"""Rows that bring out the mistakes of a conversion."""

import math
from collections.abc import Hashable, Iterator

import numpy as np

from functree.data.observation import Observation
from functree.explaining.wording import shown, shown_threshold
from functree.oracle.deployed.overlay import Shape, overlay, shapes
from functree.oracle.deployed.space import DAY, Extent, Probe, Region, Space
from functree.oracle.readers.foreign import as_model
from functree.values.forest import Model, trees_of
from functree.values.split import Threshold
from functree.values.tree import Node, Tree

_STEPS = 60  # in the search for a row on which a wrong turn changes the label


def probes(model: object, *, missing: bool = True, unseen: bool = True) -> list[Observation]:
    """Rows that reach every leaf, and that bring to each test its categories, numbers on and beside
    its threshold in both float widths, a missing value and an unseen category.

    The model is a functree or scikit-learn tree or forest. For the latter, missing is NaN.

    >>> from functree.oracle import from_dict
    >>> [row["x"] for row in probes(from_dict({"x": {"p": "yes", "q": "no"}}))]
    ['p', 'q', 'unseen', None]
    """
    ours = as_model(model)
    space = Space([ours], missing=missing, unseen=unseen)
    return [native(model, row) for row, _ in aimed_probes(space, ours)]


def native(model: object, row: Probe) -> Observation:
    """A copy of the row, with missing values as the model's own library writes them."""
    gap = math.nan if hasattr(model, "get_params") else None
    return Observation({feature: gap if cell is None else cell for feature, cell in row.items()})


def aimed_probes(space: Space, model: Model[Hashable]) -> list[tuple[Probe, str]]:
    """Each distinct row with what it is aimed at, and those with unseen or missing cells last."""
    distinct: dict[tuple[Hashable, ...], tuple[Probe, str]] = {}
    for tree in trees_of(model):
        for row, aim in _tree_probes(space, tree):
            distinct.setdefault(tuple(row.values()), (row, aim))
    return sorted(distinct.values(), key=lambda probe: (_oddity(space, probe[0]), bool(probe[1])))


def _tree_probes(space: Space, tree: Tree[Hashable]) -> Iterator[tuple[Probe, str]]:
    pending: list[tuple[Region, Shape]] = [({}, shapes([tree], whole=True)[0])]
    while pending:
        region, shape = pending.pop()
        if isinstance(node := shape.tree, Node):
            parts = space.divided(node, region).items()
            pending += [(part, shape.below[i]) for i, part in reversed(parts) if i is not None]
            yield from _at_test(space, region, shape, node)
        elif (row := space.example(region)) is not None:
            yield row, ""


def _at_test(
    space: Space, region: Region, shape: Shape, node: Node[Hashable]
) -> Iterator[tuple[Probe, str]]:
    split, feature, name = node.split, node.split.feature, shown(node.split.feature)
    if isinstance(split, Threshold) and math.isfinite(split.bound):
        cells = [space.as_cell(feature, x) for x in _beside(split)]
        if row := _decisive_row(
            space, region, shape, feature, Extent((), split.bound, split.bound)
        ):
            aim = f"{name} beside the threshold {shown_threshold(split)}"
            yield from (({**row, feature: cell}, aim) for cell in cells)
    named = {cell for group in getattr(split, "groups", ()) for cell in group}
    for branch, part in space.divided(node, region).items():
        aims: dict[str, Hashable] = {}  # one will do for all the categories that the test omits
        for cell in part[feature].cells:
            known = cell in named or cell == space.unseen.get(feature)
            aim = "missing" if cell is None else f"= {cell!r}" if known else "new to its node"
            aims[aim] = cell
        for aim, cell in aims.items():
            if row := _decisive_row(space, region, shape, feature, Extent((cell,)), branch or 0):
                yield row, f"{name} {aim}"


def _decisive_row(
    space: Space, region: Region, shape: Shape, feature: str, values: Extent, branch: int = 0
) -> Probe | None:
    """A row that comes to a test with such a value, and if possible gets another label should it
    take another branch.
    """
    pinned = {**region, feature: values}
    if (usual := space.example(pinned)) is None:
        return None
    for part, _, _ in overlay(space, pinned, shape.below[branch], shape.below[branch - 1], _STEPS):
        if (row := space.example(part)) and _oddity(space, row) <= _oddity(space, usual):
            return row
    return usual


def _beside(split: Threshold) -> list[float]:
    """The threshold and the last number that passes it, with their neighbours."""
    at = split.threshold
    if split.dates:
        day = at // DAY * DAY
        return [round(x, 6) for x in (at, at - 1e-6, at + 1e-6, at - 1, at + 1, day, day + DAY)]
    with np.errstate(over="ignore"):
        single = np.float32(at)
        near = [single, *(np.nextafter(single, np.float32(end)) for end in (-np.inf, np.inf))]
    doubles = [at, split.bound, math.nextafter(at, -math.inf)]
    doubles += [math.nextafter(x, math.inf) for x in (at, split.bound)]
    return [x for x in (*doubles, *map(float, near)) if math.isfinite(x)]


def _oddity(space: Space, row: Probe) -> tuple[int, int]:
    unseen = sum(row[feature] == cell for feature, cell in space.unseen.items())
    return list(row.values()).count(None), unseen
