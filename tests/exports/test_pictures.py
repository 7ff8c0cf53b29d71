import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.explaining.wording import shown_label
from functree.exports.captions import percent
from functree.exports.stages import stages
from functree.oracle import strategies
from tests.exports.trees import AWKWARD, adjusted, balanced, chain, grown, grown_trees, made_trees

SVG = "{http://www.w3.org/2000/svg}"


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def drawn(dot):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    done = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert b"Warning" not in done.stderr
    return done.stdout


def visible(text):
    return text if text.isprintable() and text[0] not in "'\"" else repr(text)


@pytest.mark.parametrize("text", AWKWARD)
def test_pictures_show_names_unchanged(text):
    tree = ft.grow(ft.dataset({text: [0, 1], "y": [text, "other"]}), ft.CART())
    assert {visible(text), f"{visible(text)}?"} <= {
        *texts(drawn(ft.to_dot(tree, positive="other")))
    }
    letters = "".join(texts(ft.to_svg(tree, positive="other"))).replace(" ", "")
    assert letters.count(visible(text).replace(" ", "")) == 2


def test_boxes_of_one_label_differ_by_their_rate():
    bad = [i % 50 < (2, 5, 20)[i // 100] for i in range(300)]
    tree = ft.grow(ft.dataset({"x": [i // 100 for i in range(300)], "late": bad}), ft.CART())
    assert {leaf.label for leaf in ft.leaves(tree)} == {False}
    for picture in (ft.to_svg(tree), drawn(ft.to_dot(tree)).decode()):
        words = texts(picture)
        assert words[0] == "Predicting late: the rate of True"
        rates = [word for word in words if re.fullmatch(r"\d+% True", word)]
        assert sorted(rates) == sorted(f"{rate}% True" for rate in (18, 7, 4, 10, 40))
        assert sorted(word for word in words if word[:1] == "#") == ["#1", "#2", "#3"]
    boxes = (rect for rect in ElementTree.fromstring(ft.to_svg(tree)).iter(f"{SVG}rect"))
    warmth = [
        int(r.get("fill")[1:3], 16) - int(r.get("fill")[5:], 16) for r in boxes if r.get("stroke")
    ]
    assert np.argsort(warmth).tolist() == np.argsort([18, 7, 4, 10, 40]).tolist()


def test_a_name_longer_than_graphviz_takes_is_shortened():
    assert "…" in texts(drawn(ft.to_dot(grown([0, 1], [*"ab"], name="long " * 5000))))


@pytest.mark.parametrize("name", ["text", "json", "dot", "svg", "html", "sql", "python"])
def test_chinese_comes_out_as_itself(name):
    output = getattr(ft, f"to_{name}")(grown(["红", "绿"], ["是", "否"], name="颜色"))
    assert all(word in output for word in ("颜色", "绿", "是", "否"))


@pytest.mark.parametrize("export", [ft.to_dot, ft.to_svg, ft.to_html])
def test_the_font_can_be_chosen(loans, export):
    assert "Noto Sans CJK SC" in export(loans, font="Noto Sans CJK SC")
    with pytest.raises(ft.OptionError, match="give family names"):
        export(loans, font='x"><script>')


@given(grown_trees() | made_trees())
def test_any_tree_is_drawn_with_a_box_for_each_subtree(tree):
    picture = ElementTree.fromstring(ft.to_svg(tree))
    boxes = [rect for rect in picture.iter(f"{SVG}rect") if rect.get("stroke")]
    assert len(boxes) == len(list(ft.subtrees(tree)))
    content = ft.to_html(tree).split('type="application/json">')[1].split("</script>")[0]
    assert len(json.loads(content, parse_constant=pytest.fail)["places"]) == len(boxes)


@given(grown_trees().flatmap(adjusted))
def test_the_figures_shown_are_those_predicted(tree):
    lines = [line for line in ft.to_text(tree).splitlines() if "→" in line]
    for line, leaf in zip(lines, ft.leaves(tree), strict=True):
        assert f"→ {shown_label(leaf.summary)} (" in line
        if len(labels := tree.schema.labels) == 2 and leaf.weight:
            rate = ft.probabilities(leaf, {})[labels[0]]
            assert f", {percent(rate)} " in ft.to_text(leaf, positive=labels[0])


def test_a_regression_whose_leaves_were_given_names_is_drawn():
    data = ft.dataset({"x": [1, 2, 3], "y": [0.5, 1.5, 9.0]})
    tree = ft.grow(data, ft.Regression(max_depth=1))
    named = [
        ft.Leaf(evolve(leaf.summary, label=name))
        for leaf, name in zip(tree.children, ("low", "high"), strict=True)
    ]
    tree = ft.from_json(ft.to_json(evolve(tree, children=named)))
    for export in (ft.to_text, ft.to_svg, ft.to_dot, ft.to_html, ft.to_sql, ft.to_python):
        assert "high" in export(tree)
    with pytest.raises(ft.ModelError, match="not all numbers"):
        ft.to_html(tree, data=data)


def test_pictures_grow_with_the_tree_and_not_with_its_square():
    for export in (ft.to_dot, ft.to_svg, ft.to_html):
        assert len(export(chain(2000))) < 4.5 * len(export(chain(500)))


def test_targets_whose_squares_overflow_are_drawn():
    data = ft.dataset({"x": [1, 2, 3, 3]}, target=[-1e308, 0, 1e308, 1e200])
    tree = ft.grow(data, ft.Regression())
    assert "too large" in ft.to_html(tree, data=data)
    assert "-1e+308" in texts(ft.to_svg(tree))


def test_a_notebook_shows_a_picture_of_bounded_size(loans):
    assert loans._repr_mimebundle_() == {
        "image/svg+xml": ft.to_svg(loans),
        "text/plain": ft.to_text(loans),
    }
    wide = grown([str(i) for i in range(3000)], [i % 999 for i in range(3000)], ft.ID3())
    for tree in (chain(5000), balanced(12), wide):
        bundle = tree._repr_mimebundle_()
        assert sum(map(len, bundle.values())) < 100_000
        assert "leaves below" in bundle["text/plain"]


def check_stages(tree, training, other):
    path, steps = stages(tree, None, other), ft.pruning_path(tree)
    assert path.alphas[-len(steps) :] == [step.alpha for step in steps]
    trees = [tree] * (steps[0].tree != tree) + [step.tree for step in steps]
    assert path.leaves.tolist() == [len(ft.leaves(each)) for each in trees]
    for name, data in (("held-out", other), ("training", training)):
        scores = [ft.evaluate(each, data) for each in trees if data]
        expected = {
            "RMSE": [each.rmse for each in scores],
            "mean error": [each.mae for each in scores],
            "error": [1 - each.accuracy for each in scores],
            "Brier score": [each.brier for each in scores],
        }
        if tree.schema.labels and not set(other.labels) <= set(tree.schema.labels):
            del expected["Brier score"]  # which has no one meaning for a class without a column
        for measure in expected.keys() & path.errors.keys() if data else ():
            assert path.errors[measure][name] == pytest.approx(expected[measure], abs=1e-6)


@pytest.mark.filterwarnings("ignore::functree.FunctreeWarning")
@given(st.sampled_from(strategies.ALL), st.data())
def test_the_slider_has_the_steps_and_errors_of_the_pruning_path(algorithm, source):
    regression = isinstance(algorithm, ft.Regression)
    data = source.draw(strategies.datasets(regression=regression, weights=True, extremes=False))
    training = data.take(range(0, len(data), 2))
    exact = not isinstance(algorithm, ft.J48)  # its counts hold parts of rows
    tree = ft.grow(training, algorithm)
    check_stages(
        source.draw(st.sampled_from([tree, ft.shrink(tree)])), training if exact else None, data
    )


@pytest.mark.parametrize("criterion", ["absolute_error", "poisson"])
def test_the_slider_scores_the_other_regressions(criterion):
    random = np.random.default_rng(0)
    data = ft.dataset({"x": (x := random.random(80))}, target=random.poisson(1 + 9 * x) * 1.0)
    training = data.take(range(40))
    check_stages(ft.grow(training, ft.Regression(criterion=criterion)), training, data)


def test_held_out_errors_follow_rows_that_j48_shares():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 3))
    y = x.sum(axis=1) + random.normal(size=300) / 2 > 0
    x[150:][random.random((150, 3)) < 0.4] = np.nan
    data = ft.dataset(x, target=y)
    check_stages(ft.grow(data.take(range(150)), ft.J48(pruned=False, min_leaf=1)), None, data)


def test_the_plotted_score_moves_though_every_leaf_has_one_label():
    late = [i % 50 < (2, 5, 20)[i // 100] for i in range(300)]
    data = ft.dataset({"x": [i // 100 for i in range(300)], "late": late})
    plotted, errors = stages(ft.grow(data, ft.CART()), None, data).errors.values()
    assert errors["held-out"] == pytest.approx([0.18] * 3)
    assert plotted["held-out"] == pytest.approx([0.1228, 0.1234, 0.1476])
    assert ">Brier score</text>" in ft.to_html(ft.grow(data, ft.CART()))


def test_the_page_holds_no_row_of_the_data():
    data = ft.dataset({"x": [0, 1], "name": ["private", "secret"]}, target=["a", "b"])
    page = ft.to_html(grown([0, 1], ["a", "b"]), data=data)
    assert "held-out error" in page
    assert "private" not in page


def test_a_rounded_threshold_keeps_the_digits_that_tell_it_from_the_next():
    x = [1.2345 + k * 1e-6 / 3 for k in (9, 14, 15, 16, 21)]
    tree = ft.grow(ft.dataset({"x": x, "y": list("abcde")}), ft.CART())
    shown = {"1.2345038", "1.2345048", "1.2345052", "1.2345062"}
    for picture in ft.to_dot(tree), ft.to_svg(tree):
        assert set(re.findall("≈([-.0-9]+)", picture)) == shown
