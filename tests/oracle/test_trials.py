"""What `check` asks of a builder on one table, beyond the audit of its tree."""

import math
import textwrap

import pytest

import functree as ft
from functree import oracle
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.trial import RELATIONS, Subject, builder_outcomes, related
from tests.oracle import correct, faults
from tests.oracle.builders import Builder

COPIES = 1  # among the relations


def kinds(outcomes):
    return [finding.kind for outcome in outcomes for finding in outcome.findings]


def test_unseen_categories_are_tried_only_on_request():
    builder = faults.AnUnseenCategoryCrashes()
    assert oracle.check(builder, ft.ID3(), predict=builder.predict, examples=10).tables == 10


def test_a_crash_is_placed_in_the_function_that_raised():
    def inner():
        raise KeyError

    with pytest.raises(oracle.Counterexample, match="in inner"):
        oracle.check(lambda rows, names: inner(), ft.ID3())


@pytest.mark.parametrize("threshold", [-1.5, 1.5])
def test_predictions_are_asked_on_each_threshold_and_on_both_sides(threshold):
    asked = set()

    def predict(tree, row):
        asked.update(row)
        return ft.predict(tree, row)

    sample = Sample(("x",), ((threshold - 1, "a"), (threshold + 1, "b")), ("x",))
    subject = Subject(correct.own(ft.CART()), ft.CART(), oracle.FUNCTREE, predict)
    assert not kinds(builder_outcomes(subject, sample))
    assert asked >= {threshold, math.nextafter(threshold, -9), math.nextafter(threshold, 9)}


@pytest.mark.parametrize(
    ("algorithm", "ok"), [(ft.CART(), False), (ft.CART(min_leaf=1), True)], ids=repr
)
def test_copies_must_give_the_tree_that_weights_do_unless_sizes_are_limited(algorithm, ok):
    def build(rows, names, weights):
        cut = 1.5 if len(rows) == 6 else 1.25
        return {"x": {f"<= {cut}": "a", f"> {cut}": "b"}}

    rows = ((1.0, "a"), (1.0, "a"), (2.0, "b"))
    sample = Sample(("x",), rows, ("x",), weights=(1, 2, 3))
    *_, outcome = related(Subject(build, algorithm, oracle.FUNCTREE), sample, COPIES)
    assert bool(outcome.findings) != ok
    assert ok or outcome.twin.weights == (1,) * 6


def test_the_code_for_a_broken_relation_reproduces_it():
    class CutsNearerTheFirstRow(Builder):
        def __call__(self, rows, names):
            self.rising = rows[0] < rows[-1]
            return super().__call__(rows, names)

        def threshold(self, low, high):
            return low if self.rising else super().threshold(low, high)

        def label(self, rows):
            counts = self.counts(rows)
            return max(sorted(counts), key=counts.get)

    build = CutsNearerTheFirstRow(ft.CART())
    with pytest.raises(oracle.Counterexample, match="the same tree as before") as raised:
        oracle.check(build, ft.CART(), conventions=oracle.FUNCTREE, extremes=False)
    with pytest.raises(AssertionError):
        exec(textwrap.dedent(str(raised.value).split("To reproduce:")[1]), {"build": build})


def test_pruning_too_much_is_found_where_only_the_full_tree_shows_it():
    def build(rows, names, alpha=None):
        return "a" if alpha else Builder(ft.ID3())(rows, names)

    xor = Sample(("u", "v"), tuple(zip("ppqq", "mnmn", "abba", strict=True)))
    subject = Subject(build, ft.ID3(), oracle.Conventions(), pruning="entropy")
    assert kinds(builder_outcomes(subject, xor))[:1] == ["pruning"]


def test_reversing_the_columns_keeps_every_column():
    sample = Sample(("u", "v", "w"), (("p", "q", "r", "a"),))
    assert dict(RELATIONS)["the columns are reversed"](sample).rows == (("r", "q", "p", "a"),)


@pytest.mark.parametrize(("categorical", "ok"), [((), False), (("c",), True)])
def test_a_crash_off_the_training_rows_is_excused_only_by_categories(categorical, ok):
    rows = tuple((x, *categorical, y) for x, y in [(1.0, "a"), (2.0, "b")])
    labels = {row[0]: row[-1] for row in rows}
    subject = Subject(
        correct.own(ft.CART()), ft.CART(), oracle.FUNCTREE, lambda _, row: labels[row[0]]
    )
    assert bool(kinds(builder_outcomes(subject, Sample(("x", *categorical), rows, ("x",))))) != ok


def test_pruning_is_tried_on_both_sides_of_the_price_at_which_the_tree_stops_paying():
    alphas = set()

    def build(rows, names, alpha=None):
        alphas.add(alpha)
        return Builder(ft.ID3())(rows, names, alpha=alpha)

    sample = Sample(("x",), tuple(zip("pqrs", "aabb", strict=True)))
    kinds(
        builder_outcomes(Subject(build, ft.ID3(), oracle.Conventions(), pruning="entropy"), sample)
    )
    assert alphas == {None, 1.307, 1.36}  # 4 bits saved by 3 more leaves


@pytest.mark.parametrize("algorithm", [ft.CART(), ft.Regression()], ids=repr)
def test_conventions_are_guessed_from_a_table_that_gives_a_test(algorithm):
    trees = []

    def build(rows, names, weights):
        trees.append(correct.own(algorithm)(rows, names, weights))
        return trees[-1]

    oracle.check(build, algorithm, weights=True, examples=1)
    assert isinstance(trees[0], ft.Node) and trees[0].weight == 20


def test_j48s_threshold_may_follow_the_order_of_nearly_equal_rows():
    algorithm = ft.J48(pruned=False, min_leaf=1)
    sample = Sample(("x",), ((3.3, "b"), (0.7 + 0.1, "a"), (0.8, "a")), ("x",))
    assert not kinds(
        related(Subject(correct.own(algorithm), algorithm, oracle.FUNCTREE), sample, 0)
    )
