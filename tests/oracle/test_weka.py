from datetime import date

import pytest
from attrs import evolve

import functree as ft
from functree import oracle
from functree.oracle.hunting.tables import Tables
from functree.oracle.readers.weka import titled_algorithm

SETS = ["contact-lenses", "credit-g", "iris", "labor", "penguins", "soybean", "vote"]
SETS += ["weather.nominal", "weather.numeric"]
UNPRUNED = ft.J48(pruned=False)
PRINTED = """J48 pruned tree
------------------

size <= 2.5: small (3.0/1.0)
size > 2.5
|   note = a = b: large (2.5)
|   note = c: d
|   |   size <= 4: large (0.0)
|   |   size > 4: large (1.5)

Number of Leaves  : \t4
"""


def loaded(folder, name, kind):
    text = (folder / f"{name}.{kind}.txt").read_text(encoding="utf-8")
    return oracle.from_weka(text), ft.read(folder / f"{name}.csv")


@pytest.mark.parametrize("name", SETS)
def test_wekas_trees_raise_no_alarm(public_data, name):
    unpruned = oracle.audit(*loaded(public_data, name, "j48-unpruned"), UNPRUNED)
    assert unpruned.ok and not unpruned.unverified
    pruned = oracle.audit(*loaded(public_data, name, "j48"), ft.J48())
    assert pruned.ok and pruned.unverified


@pytest.mark.parametrize("name", ["contact-lenses", "weather.nominal"])
def test_wekas_id3_trees_raise_no_alarm(public_data, name):
    assert oracle.audit(*loaded(public_data, name, "id3"), ft.ID3(), conventions=oracle.WEKA).ok


@pytest.mark.parametrize("name", ["credit-g", "labor", "vote"])
def test_pruned_and_unpruned_trees_are_not_taken_for_each_other(public_data, name):
    assert not oracle.audit(*loaded(public_data, name, "j48"), UNPRUNED).ok
    assert not oracle.audit(*loaded(public_data, name, "j48-unpruned"), ft.J48()).ok


@pytest.mark.parametrize("name", SETS)
def test_an_imported_tree_predicts_as_j48_does(public_data, name):
    printed, data = loaded(public_data, name, "j48")
    tree = oracle.from_weka((public_data / f"{name}.j48.txt").read_text("utf-8"), data=data)
    ours = ft.grow(data, ft.J48())
    assert ft.predict_many(tree, data) == ft.predict_many(ours, data)
    assert ft.probabilities_many(tree, data) == pytest.approx(ft.probabilities_many(ours, data))
    for row in data.rows():
        if None not in row.values():
            assert ft.predict(printed, row) == str(ft.predict(ours, row))


def test_each_kind_of_fault_in_a_j48_tree_is_found():
    found = set()
    for sample in Tables(extremes=False).seeded(60, 0):
        data = sample.dataset()
        right = ft.grow(data, UNPRUNED)
        if isinstance(right, ft.Node):
            for wrong in (ft.Leaf(right.summary), evolve(right, children=right.children[::-1])):
                assert wrong == right or not oracle.audit(wrong, data, UNPRUNED).ok
        for other in (ft.C45(min_leaf=2), ft.CART(max_depth=0)):
            found |= {f.kind for f in oracle.audit(ft.grow(data, other), data, UNPRUNED).findings}
    assert found >= {"split", "stop", "pruning", "count"}


@pytest.mark.parametrize(
    "text", [PRINTED, f"=== Model ===\n\n{PRINTED}\nTime: 0", PRINTED.replace("\n", "\r\n")]
)
def test_unquoted_names_counts_and_spreading_are_read(text):
    tree = oracle.from_weka(text)
    assert tree.children[1].split.groups == (("a = b",), ("c: d",))
    assert (tree.weight, tree.counts) == (7, {"large": 5, "small": 2})
    assert ft.predict(tree, {"size": 2.5000005}) == "small"
    assert ft.probabilities(tree, {"size": None, "note": None})["small"] == pytest.approx(2 / 7)


def test_a_lone_leaf_and_an_empty_branch_are_read():
    assert (
        oracle.from_weka("J48 pruned tree\n---\n: a (3.0/1.0)\n\nNumber of Leaves : 1").weight == 3
    )
    tree = oracle.from_weka("Id3\n\nx = p: a\nx = q: null\nx = r: b")
    assert [leaf.label for leaf in ft.leaves(tree)] == ["a", None, "b"]


def test_text_cut_short_anywhere_is_refused():
    for end in range(len(PRINTED.rstrip())):
        with pytest.raises(ft.ModelError):
            oracle.from_weka(PRINTED[:end])


def test_text_with_any_character_changed_is_refused_or_audited():
    data = ft.dataset({"size": [1.0, 5.0], "note": ["a = b", "c: d"], "y": ["small", "large"]})
    outcomes = set()
    for at in range(len(PRINTED)):
        for new in ("", "|", "\n", ": ", "E999"):
            try:
                tree = oracle.from_weka(PRINTED[:at] + new + PRINTED[at + 1 :])
            except ft.ModelError:
                outcomes.add("refused")
            else:
                outcomes.add(oracle.audit(tree, data, UNPRUNED).ok)
    assert outcomes == {"refused", False}


BINARY = """c = q: z (3.0)
c != q
|   c = r: s: class: b (3.0)
|   c != r: s
|   |   when <= 1.7044128E12: class: a (2.0)
|   |   when > 1.7044128E12: class: b (2.0)
"""


def test_binary_tests_of_categories_and_colons_in_labels_are_read():
    tree = oracle.from_weka(BINARY)
    labels = [ft.predict(tree, {"c": c, "when": 0}) for c in ("q", "r: s", "p")]
    assert labels == ["z", "class: b", "class: a"]
    tree = oracle.from_weka("c = p: class: a (2.0)\nc = q: class: b (2.0)")
    assert (tree.split.groups, tree.schema.labels) == ((("p",), ("q",)), ("class: a", "class: b"))


def test_with_the_data_milliseconds_are_dates_and_a_missing_category_is_spread():
    days = [date(2024, 1, 5)] * 8 + [date(2024, 1, 6)] * 2
    labels = ["z"] * 3 + ["class: b"] * 3 + ["class: a"] * 2 + ["class: b"] * 2
    data = ft.dataset({"c": ["q"] * 3 + ["r: s"] * 3 + ["p"] * 4, "when": days, "y": labels})
    tree = oracle.from_weka(BINARY, data=data)
    assert list(ft.predict_many(tree, data)) == labels
    assert ft.probabilities(tree, {"c": None, "when": days[0]})["z"] == pytest.approx(0.3)


@pytest.mark.parametrize("threshold", ["1704412800000", "2024-01-05", "2024-01-05 00:00:00"])
def test_a_tree_on_dates_passes_the_audit(threshold):
    days = [date(2024, 1, 5)] * 2 + [date(2024, 3, 1)] * 2
    tree = oracle.from_weka(f"when <= {threshold}: a (2.0)\nwhen > {threshold}: b (2.0)")
    assert oracle.audit(tree, ft.dataset({"when": days, "y": list("aabb")}), UNPRUNED).ok


def test_a_binary_tree_that_spreads_rows_needs_its_data():
    text = "x = p: a (2.67)\nx != p: b (1.33/0.33)"
    with pytest.raises(ft.ModelError, match="data="):
        oracle.from_weka(text)
    data = ft.dataset({"x": ["p", "p", "q", None], "y": ["a", "a", "b", "a"]})
    assert ft.predict(oracle.from_weka(text, data=data), {"x": None}) == "a"
    assert "missing *" not in ft.to_text(oracle.from_weka(BINARY))


def test_printed_counts_that_are_not_the_datas_are_kept():
    data = ft.dataset({"x": [1, 1, 1, 2], "y": [0, 1, 1, 1]})
    with pytest.warns(ft.FunctreeWarning, match="not this data's"):
        tree = oracle.from_weka("x <= 1: 0 (1.0)\nx > 1: 1 (1.0)", data=data)
    assert ft.probabilities(tree, {"x": 1}) == {0: 1, 1: 0}
    with pytest.raises(ft.ModelError, match="no class"):
        oracle.from_weka("x <= 1: a (1.0)\nx > 1: b (1.0)", data=data)


def test_names_and_labels_may_hold_signs_and_brackets():
    tree = oracle.from_weka("Id3\n\nx = p: grade (1)\nx = q: grade (2)")
    assert tree.schema.labels == ("grade (1)", "grade (2)")
    tree = oracle.from_weka("x <= 1: n = 0 (3.0)\nx > 1: n > 0 (2.0)")
    assert (tree.split.feature, tree.schema.labels) == ("x", ("n = 0", "n > 0"))
    data = ft.dataset({"a = b": ["p", "q"], "y": ["u", "v"]})
    assert oracle.from_weka("a = b = p: u\na = b = q: v", data=data).split.feature == "a = b"


def test_the_options_that_weka_prints_are_read():
    algorithm = titled_algorithm(f"Options: -M 5 -C 0.1 \n\n{PRINTED}")
    assert algorithm == ft.J48(min_leaf=5, confidence=0.1)
    filtered = 'Options: -F "Remove -R 1" -W weka.classifiers.trees.J48 -- -M 3'
    assert titled_algorithm(f"{filtered}\n\n{PRINTED}") == ft.J48(min_leaf=3)
    with pytest.raises(ft.OptionError, match="-R"):
        titled_algorithm(f"Scheme:weka.classifiers.trees.J48 -R -N 3\n\n{PRINTED}")
    with pytest.warns(ft.FunctreeWarning, match="Laplace"):
        oracle.from_weka(f"Options: -A \n\n{PRINTED}")
