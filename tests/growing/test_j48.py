import csv
import os
import re

import numpy as np
import pytest

import functree as ft
from tests.growing import weka

SETS = "contact-lenses credit-g iris labor penguins soybean vote weather.nominal weather.numeric"
UNPRUNED = ft.J48(pruned=False)


def table(path):
    def typed(cells):
        try:
            return [float(cell) if cell else None for cell in cells]
        except ValueError:
            return cells

    with path.open(encoding="utf-8") as file:
        return ft.dataset({c[0]: typed(c[1:]) for c in zip(*csv.reader(file), strict=True)})


@pytest.mark.parametrize("name", SETS.split())
@pytest.mark.parametrize("pruned", [True, False])
def test_equals_wekas_tree_on_public_data(public_data, name, pruned):
    expected = (public_data / f"{name}.j48{'' if pruned else '-unpruned'}.txt").read_text()
    tree = ft.grow(table(public_data / f"{name}.csv"), ft.J48(pruned=pruned))
    assert weka.printed(tree) == weka.tree_lines(expected)


@pytest.mark.parametrize("name", ["contact-lenses", "weather.nominal"])
def test_id3_equals_wekas_tree_on_public_data(public_data, name):
    expected = weka.tree_lines((public_data / f"{name}.id3.txt").read_text())
    tree = ft.grow(table(public_data / f"{name}.csv"), ft.ID3())
    assert weka.printed(tree, "|  ", counts=False) == expected


def random_table(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([8, 20, 60, 200, 700]))
    signal, columns = rng.normal(size=size) * rng.choice([0.2, 1]), {}
    for i in range(rng.integers(1, 7)):
        x = rng.normal(size=size)
        signal += x * rng.choice([0, 1, 1]) * (signal > 0 if rng.random() < 0.3 else 1)
        cells = [
            x.round(2),
            x.round(0),
            (x * 2e-5).round(7) + 1e-8,
            [f"v{int(v)}" for v in x * 1.3],
            [f"v{int(v)}" for v in x * size / 12],
        ][rng.integers(5)]
        lost = rng.random(size) < rng.choice([0, 0, 0.05, 0.3])
        lost[0] = False
        cells = np.asarray(cells).tolist()
        columns[f"a{i}"] = [None if gone else cell for cell, gone in zip(cells, lost, strict=True)]
    cuts = np.quantile(signal, np.sort(rng.uniform(0.1, 0.9, rng.choice([1, 1, 2, 4]))))
    unlabelled = rng.random(size) < rng.choice([0, 0, 0.1])
    columns["y"] = [
        None if u else f"c{k}" for k, u in zip(np.digitize(signal, cuts), unlabelled, strict=True)
    ]
    columns["y"][:2] = "c0", "c1"  # Weka refuses a single class
    weights = [None, None, rng.integers(1, 4, size), rng.uniform(0.2, 3, size).round(3)][
        rng.integers(4)
    ]
    algorithm = ft.J48(
        pruned=bool(rng.random() < 0.6),
        min_leaf=int(rng.choice([1, 2, 2, 2, 5, 30])),
        confidence=float(rng.choice([0.25, 0.25, 0.5, 0.0625])),
    )
    return columns, weights, algorithm


def agree(ours, theirs):
    """A printed count may round the other way when it lies on a half."""
    sizes = re.compile(r"\(([\d.]+)/?([\d.]*)\)$")
    numbers = [
        [float(n or 0) for line in lines for pair in sizes.findall(line) for n in pair]
        for lines in (ours, theirs)
    ]
    same_tests = [sizes.sub("", line) for line in ours] == [sizes.sub("", line) for line in theirs]
    return same_tests and numbers[0] == pytest.approx(numbers[1], abs=0.0101)


@pytest.mark.skipif(not weka.AVAILABLE, reason="needs Weka 3.6 (WEKA_JAR) and a Java compiler")
def test_equals_weka_itself_on_random_tables(tmp_path):
    tables = [random_table(seed) for seed in range(int(os.environ.get("WEKA_TABLES", 300)))]
    answers = weka.run_weka(tmp_path, [(weka.arff(c, w), a) for c, w, a in tables])
    wrong = []
    for seed, ((columns, weights, algorithm), (_, lines, shares)) in enumerate(
        zip(tables, answers, strict=True)
    ):
        tree = ft.grow(ft.dataset(columns, weights=weights), algorithm)
        ours = ft.probabilities_many(tree, {name: c[:30] for name, c in columns.items()})
        if not agree(weka.printed(tree), lines) or ours.ravel() != pytest.approx(shares, abs=1e-6):
            wrong.append(seed)
    assert wrong == []
    assert sum(len(lines) > 10 for _, lines, _ in answers) > len(tables) / 5


def _cells(x, y, **others):
    return {"x": list(x), **others, "y": list(y)}


_IDS = [f"i{i // 2}" for i in range(12)]

# Rules that the public data sets never call on: (table, algorithm, the tree as Weka prints it).
RARE_RULES = {
    "a side needs at most 25 cases": (
        _cells(range(1000), "a" * 24 + "b" * 976),
        UNPRUNED,
        ["x <= 24: a (25.0/1.0)", "x > 24: b (975.0)"],
    ),
    "values within 1e-5 are one": (
        _cells([0, 0, 0, 9e-6, 9e-6, 9e-6], "aaabbb"),
        UNPRUNED,
        [": a (6.0/3.0)"],
    ),
    "a many-valued feature cannot win alone": (
        _cells(_IDS, "aabb" * 3, constant=[1] * 12),
        UNPRUNED,
        [": a (12.0/6.0)"],
    ),
    "unless every feature is many-valued": (
        _cells(_IDS[:4], "aabb"),
        UNPRUNED,
        ["x = i0: a (2.0)", "x = i1: b (2.0)"],
    ),
    "the last of the heaviest children is the one to raise": (
        _cells(
            "pqpqpqqpqppppqqq", "babbabbaaaaababb", u=[*"pppqqpppppqpqppp"], v=[*"qpqprrqpqqprprpq"]
        ),
        ft.J48(),
        [
            "v = p",
            "|   x = p: a (3.0/1.0)",
            "|   x = q: b (3.0/1.0)",
            "v = q: b (6.0/2.0)",
            "v = r: a (4.0/1.0)",
        ],
    ),
    "z is the exact quantile, not 0.6925": (
        _cells("pppqpqqppp", "abbaababba", u=[*"pqpppqqppp"], v=[*"rqpprpqrrq"]),
        ft.J48(),
        ["x = p: b (7.0/3.0)", "x = q: a (3.0/1.0)"],
    ),
}


@pytest.mark.parametrize("rule", RARE_RULES)
def test_a_rare_rule(rule):
    columns, algorithm, expected = RARE_RULES[rule]
    assert weka.printed(ft.grow(ft.dataset(columns), algorithm)) == expected


@pytest.mark.skipif(not weka.AVAILABLE, reason="needs Weka 3.6 (WEKA_JAR) and a Java compiler")
def test_weka_gives_the_trees_expected_of_the_rare_rules(tmp_path):
    answers = weka.run_weka(tmp_path, [(weka.arff(c), a) for c, a, _ in RARE_RULES.values()])
    assert [lines for _, lines, _ in answers] == [lines for _, _, lines in RARE_RULES.values()]
