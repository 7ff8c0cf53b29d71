"""The strategies reach what they aim at."""

import math
from itertools import pairwise

import pytest
from hypothesis import Phase, find, given, settings

import functree as ft
from functree.oracle import strategies

SEARCH = settings(max_examples=1000, phases=[Phase.generate])


def numbers(data):
    return [sorted({x for x in c.cells() if isinstance(x, float)}) for c in data.columns]


def gains(data):
    return [split.gain for split in ft.splits(data, ft.ID3())]


def repeated(data):
    return len({tuple(row.values()) for row in data.rows()}) < len(data)


AIMS = {
    "a tie between features": lambda d: len(g := gains(d)) > 1 and g[0] == g[1] > 0,
    "a tied vote": lambda d: len(c := ft.grow(d, ft.ID3()).counts) > 1 == len(set(c.values())),
    "XOR": lambda d: (
        gains(d)[:2] == [0, 0] and ft.cost(ft.grow(d, ft.ID3()), alpha=0) < ft.entropy(d)
    ),
    "a missing number": lambda d: any(
        c.missing.any() and n for c, n in zip(d.columns, numbers(d), strict=True)
    ),
    "a missing category": lambda d: any({None, "p"} <= set(c.cells()) for c in d.columns),
    "repeated rows": repeated,
    "a constant column": lambda d: len(d) > 8 and any(len(set(c.cells())) == 1 for c in d.columns),
    "adjacent floats": lambda d: any(
        math.nextafter(a, b) == b for n in numbers(d) for a, b in pairwise(n)
    ),
    "a sum that overflows": lambda d: any(
        a + b == math.inf for n in numbers(d) for a, b in pairwise(n)
    ),
    "a subnormal": lambda d: any(5e-324 in n for n in numbers(d)),
    "fractional weights": lambda d: not d.whole_weights,
}


@pytest.mark.parametrize("aim", AIMS)
def test_datasets_reach(aim):
    assert AIMS[aim](find(strategies.datasets(weights=True), AIMS[aim], settings=SEARCH))


@pytest.mark.parametrize("kind", [ft.Threshold, ft.Known, ft.Categories])
def test_trees_reach_each_kind_of_test_below_the_root(kind):
    def has(tree):
        return any(isinstance(getattr(t, "split", None), kind) for t in [*ft.subtrees(tree)][1:])

    assert ft.depth(find(strategies.trees(), has, settings=SEARCH)) > 1


def test_most_built_trees_are_large_enough_to_prune_in_many_ways():
    sizes = []

    @settings(max_examples=50)
    @given(strategies.built_trees())
    def measure(tree):
        sizes.append(len(ft.leaves(tree)))

    measure()
    assert sum(size > 2 for size in sizes) > 0.8 * len(sizes)


def cuts_monotone_levels(problem):
    tree, signed = ft.grow(*problem), dict(problem[1].monotone)
    return ft.depth(tree) > 1 and tree.split.feature in signed and hasattr(tree.split, "groups")


@pytest.mark.parametrize("aim", [lambda problem: problem[0].counts, cuts_monotone_levels])
def test_problems_reach_counts_levels_and_signs(aim):
    options = {"among": strategies.REGRESSIONS, "counts": True, "ordered": True, "monotone": True}
    assert aim(find(strategies.problems(**options), aim, settings=SEARCH))
