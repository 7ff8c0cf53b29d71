"""From a tree to its array form."""

from collections.abc import Hashable, Sequence
from typing import cast

import numpy as np

from functree.kernels.structure import sizes
from functree.kernels.types import Floats
from functree.values.arrays import OPTIONAL, Input, TreeArrays
from functree.values.freezing import freeze
from functree.values.nodes import InArrays
from functree.values.ragged import Ragged, ragged
from functree.values.split import Categories, Known, Split, Threshold, branch_count
from functree.values.tree import Node, Tree, subtrees


def arrays_of[L](tree: Tree[L]) -> TreeArrays[L]:
    """O(1) for a tree as it was grown or loaded. Any other takes O(nodes), the first time."""
    if isinstance(tree, Node) and isinstance(place := tree.source, InArrays) and not place.position:
        return cast("TreeArrays[L]", place.arrays)
    if (kept := getattr(tree, "_arrays", None)) is None:
        place = tree.source if isinstance(tree, Node) else None
        kept = (
            place.arrays.subtree(place.position)
            if isinstance(place, InArrays)
            else _flattened(tree)
        )
        freeze(tree, "_arrays", kept)
    return cast("TreeArrays[L]", kept)


def _flattened[L](tree: Tree[L]) -> TreeArrays[L]:
    places = list(subtrees(tree))
    splits = [place.split if isinstance(place, Node) else None for place in places]
    summaries = [place.summary for place in places]
    inputs, reads, members = _inputs(splits)

    labels = {label: i for i, label in enumerate(tree.schema.labels)}
    if numbers := not labels and all(type(s.label) is float and not s.counts for s in summaries):
        label = [cast("float", s.label) for s in summaries]
    else:
        label = [labels.setdefault(s.label, len(labels)) for s in summaries]
    counted = ([(labels.setdefault(k, len(labels)), n) for k, n in s.counts] for s in summaries)
    counts = ragged(counted, np.float64)
    shares, unknown = [s.shares for s in summaries], (np.nan,) * len(tree.schema.labels)
    errors = [s.squared_error for s in summaries]
    return TreeArrays(
        schema=tree.schema,
        inputs=inputs,
        labels=tuple(labels),
        size=sizes(np.array([branch_count(s) if s else 0 for s in splits], np.int32)),
        input=np.array(reads, np.int32),
        threshold=np.array(list(map(_threshold, splits)), np.float64),
        default=np.array(list(map(_default, splits)), np.int32),
        members=members,
        label=np.array(label, np.float64) if numbers else np.array(label, np.int32),
        weight=np.array([s.weight for s in summaries], np.float64),
        rows=np.array([s.rows for s in summaries], np.float64),
        counts=counts,
        squared_error=np.array(errors, np.float64) if any(errors) or numbers else None,
        shares=np.array([line or unknown for line in shares], np.float64) if any(shares) else None,
        **{name: _column([getattr(s, name) for s in summaries]) for name in OPTIONAL},  # type: ignore[arg-type]
    )


def _inputs(
    splits: Sequence[Split | None],
) -> tuple[tuple[Input, ...], list[int], Ragged[np.int32]]:
    """The distinct inputs, which of them each split reads, and each split's members."""
    found: dict[Input, tuple[int, dict[Hashable, int]]] = {}
    reads = []

    def coded(split: Split | None) -> list[tuple[int, int]]:
        read, codes = found.setdefault(_input(split), (len(found), {})) if split else (-1, {})
        reads.append(read)
        groups = enumerate(split.groups if isinstance(split, Categories) else ())
        return [(codes.setdefault(c, len(codes)), i) for i, group in groups for c in group]

    members = ragged(map(coded, splits), np.int32)
    inputs = tuple(key._replace(categories=tuple(codes)) for key, (_, codes) in found.items())
    return inputs, reads, members


def _input(split: Split) -> Input:
    match split:
        case Threshold():
            return Input(split.feature, "dates" if split.dates else "numbers", split.comparison)
        case Categories():
            return Input(split.feature, "levels" if split.ordered else "categories")
        case Known():
            return Input(split.feature, "presence")


def _threshold(split: Split | None) -> float:
    if isinstance(split, Threshold):
        return split.threshold
    return np.inf if isinstance(split, Known) else np.nan


def _default(split: Split | None) -> int:
    if isinstance(split, Known):
        return 1
    return -1 if split is None or split.default is None else split.default


def _column(values: list[float | None]) -> Floats | None:
    return None if values.count(None) == len(values) else np.array(values, np.float64)
