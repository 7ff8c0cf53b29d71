from datetime import datetime
from typing import Any

import pytest
from attrs import evolve

from functree import FunctreeError, dataset
from functree.data.column import Categorical

TABLE: dict[str, list[object]] = {
    "size": ["M", "S", None, "M"],
    "y": ["a", "b", "a", "b"],
    "n": [3, 1, 2, 1],
    "who": ["p", "q", "p", "r"],
    "day": ["2024-01-03", "2024-01-01", "2024-01-02", "2024-01-04"],
}


def test_the_default_target_skips_columns_with_another_use() -> None:
    data = dataset(TABLE, counts="n", groups="who", time="day")
    assert (data.features, data.target.name) == (("size", "day"), "y")
    assert data.row_counts.tolist() == [3, 1, 2, 1]
    assert data.groups and data.groups.cells() == TABLE["who"]
    assert data.time and data.time.cells()[1] == datetime(2024, 1, 1)
    assert data.column("day") == data.time


def test_an_ignored_time_orders_the_rows_and_is_no_feature() -> None:
    data = dataset(TABLE, target="y", time="n", ignore="n")
    assert data.time and data.time.cells() == TABLE["n"]
    assert "n" not in data.features


def test_levels_can_be_the_time() -> None:
    data = dataset(TABLE, target="y", time="who", ordered={"who": ["r", "q", "p"]})
    assert data.time and data.time.cells() == [2, 1, 2, 0]


def test_counts_multiply_weights_and_a_count_of_zero_leaves_a_row_out() -> None:
    data = dataset(TABLE, target="y", counts=[2, 0, 1, 3], weights=[0.5, 1, 1, 2], groups=range(4))
    assert data.row_weights.tolist() == [1, 1, 6]
    assert data.groups and data.groups.cells() == [0, 2, 3]


def test_a_row_without_a_target_needs_no_count_group_or_time() -> None:
    longer = {name: [*cells, None] for name, cells in TABLE.items()}
    data = dataset(longer, counts="n", groups="who", time="day")
    clean = evolve(data, unlabelled_columns=(), unlabelled_places=())
    assert clean == dataset(TABLE, counts="n", groups="who", time="day")


def test_levels_are_kept_whether_or_not_they_occur() -> None:
    data = dataset(TABLE, target="y", ordered={"size": ["S", "M", "L"], "n": ["3", "2", "1"]})
    size, n = data.take([0, 2]).columns[:2]
    assert isinstance(size, Categorical) and isinstance(n, Categorical)
    assert (size.cells(), size.levels) == (["M", None], ("S", "M", "L"))
    assert (n.cells(), n.levels) == (["3", "2"], ("3", "2", "1"))
    again = dataset({"size": size, "y": ["a", "b"]}, categorical="size")  # type: ignore[dict-item]
    assert again.columns == (evolve(size, levels=()),)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": [1, 2.5, 1, 1]}, "count in row 2 is 2.5; give a whole number"),
        ({"counts": [1, 1, -1, 1]}, "count in row 3 is -1"),
        ({"counts": [1, 1, 1, None]}, "count in row 4 is missing"),
        ({"counts": [2**52] * 4}, "more than 2"),
        ({"counts": [2**50] * 4, "weights": [1e289] * 4}, "too large"),
        ({"counts": "m"}, "counts=: no column is named 'm'"),
        ({"counts": "y"}, "the target is in counts="),
        ({"groups": "size"}, "group in row 3 is missing"),
        ({"groups": [1, 2]}, "groups= has 2 values for 4 rows"),
        ({"time": "size"}, "time in row 3 is missing"),
        ({"time": "who"}, "neither numbers nor dates"),
        ({"time": [1, 2, 3, 4]}, "give a column's name"),
        ({"ordered": {"size": ["S", "L"]}}, "order of 'size' omits 'M'"),
        ({"ordered": {"size": ["S", "M", "S"]}}, "'S' more than once"),
        ({"ordered": {"size": ["S", "M", None]}}, "missing value"),
        ({"ordered": {"size": {"S", "M"}}}, "lowest first"),
        ({"ordered": {"sise": ["S", "M"]}}, "did you mean 'size'"),
        ({"ordered": ["size"]}, "map each name"),
        ({"ordered": {"n": [1, 2, 3]}, "numeric": "n"}, "both ordered= and numeric="),
    ],
)
def test_bad_options_are_named(options: dict[str, Any], message: str) -> None:
    with pytest.raises(FunctreeError, match=message):
        dataset(TABLE, target="y", **options)
