"""A row on which two models part, found by going down both at once."""

from collections.abc import Hashable, Iterator
from contextlib import suppress

from functree.data.observation import Observation
from functree.oracle.deployed.comparing import same_label
from functree.oracle.deployed.overlay import overlay, shapes
from functree.oracle.deployed.probing import aimed_probes
from functree.oracle.deployed.space import Probe, Region, Space
from functree.oracle.readers.foreign import as_model, with_names
from functree.predicting.row import predict
from functree.values.errors import FunctreeError, ModelError
from functree.values.forest import Forest, Model, trees_of
from functree.values.tree import Node, Tree

_MOST_STEPS = 300_000
Pending = tuple[Region, tuple[Tree[Hashable], ...]]  # some rows, and the subtrees still before them


def difference(a: object, b: object) -> Observation | None:
    """A row that two models label differently, or None if there is none. It is a proof.

    Each is a functree or scikit-learn tree or forest. For two trees the time is in proportion to
    the pairs of leaves that share a row. Where leaves are combined, in a forest or for a row that
    J48 spreads, there can be too many combinations to try, and then it raises ModelError.

    >>> from functree.oracle import from_dict
    >>> adult = [from_dict({"age": {f"<= {t}": "no", f"> {t}": "yes"}}) for t in (16, 20)]
    >>> difference(*adult), difference(adult[0], adult[0])
    ({'age': 18.0}, None)
    """
    first, second = as_model(a), as_model(b)
    first, second = with_names(first, _columns(b, second)), with_names(second, _columns(a, first))
    for row in _candidates(first, second):
        with suppress(FunctreeError):  # one of them has no label for this row
            if row is not None and not same_label(predict(first, row), predict(second, row)):
                return Observation(row)
    return None


def _columns(source: object, model: Model[Hashable]) -> tuple[str, ...]:
    """Of its training table. A dictionary or Weka's text has only the order of its tests."""
    saw_a_table = model.schema.target is not None or hasattr(source, "get_params")
    return model.schema.features if saw_a_table else ()


def _candidates(a: Model[Hashable], b: Model[Hashable]) -> Iterator[Probe | None]:
    """Rows among which there is a difference, if there is one at all."""
    space, trees, size = Space([a, b]), (*trees_of(a), *trees_of(b)), len(trees_of(a))
    forest = isinstance(a, Forest) or isinstance(b, Forest)
    both = shapes(trees, combined=forest)
    if [shape.key for shape in both[:size]] == [shape.key for shape in both[size:]]:
        return
    combined: list[Pending] = [({}, trees)] * forest
    ordinary = Space([a, b], missing=False, unseen=False)  # such a row is the better example
    for rows in () if forest else (ordinary, space):
        for region, x, y in overlay(rows, {}, both[0], both[1]):
            if not (x.below or y.below):
                yield rows.example(region)
            elif rows is space:
                combined.append((region, (x.tree, y.tree)))
    if combined:  # the probes are quick to find most differences, though they prove nothing
        yield from (row for tree in trees for row, _ in aimed_probes(space, tree))
        yield from map(space.example, _pieces(space, combined))


def _pieces(space: Space, pending: list[Pending]) -> Iterator[Region]:
    """Regions in each of which every row reaches the same leaves."""
    for _ in range(_MOST_STEPS):
        if not pending:
            return
        region, tops = pending.pop()
        if not tops:
            yield region
        elif isinstance(top := tops[-1], Node):
            for branch, part in space.divided(top, region).items():
                below = top.children if branch is None else [top.children[branch]]
                pending.append((part, (*tops[:-1], *below)))
        else:
            pending.append((region, tops[:-1]))
    raise ModelError(
        "no probe tells the models apart, and their leaves combine in too many ways to prove that "
        "nothing does; give two trees that spread no rows, or rely on compare"
    )
