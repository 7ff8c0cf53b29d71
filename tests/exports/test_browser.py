"""The page and the picture in a real Chromium."""

import numpy as np
import pytest

import functree as ft
from tests.exports.trees import AWKWARD, balanced, chain, grown

RIGHT, HOME = "\ue014", "\ue011"  # WebDriver's keys


@pytest.fixture
def show(browser, tmp_path):
    def show(text, suffix="html"):
        (path := tmp_path / f"tree.{suffix}").write_text(text, "utf-8")
        browser.get(path.as_uri())
        return lambda selector: browser.find_elements("css selector", selector)

    yield show
    assert browser.get_log("browser") == []


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, 300))
    city = random.choice(["北京市朝阳区", "WWWWWWWWWWWWWWWWWWWWWWWW", "mmm www mmm"], 300)
    names = [f"类别 {i}" if i % 2 else f"A Long Class Name, Number {i}" * 2 for i in range(20)]
    codes = (x * 4 + z + 10 + 4 * (city == "mmm www mmm")).astype(int).clip(0, 19)
    table = {"MONTHLY_ACCOUNT_BALANCE_OVER_TWELVE_MONTHS": x, "逾期还款次数" * 4: z, "city": city}
    return ft.dataset(table, target=[names[code] for code in codes])


def test_the_slider_walks_the_pruning_path(show, data):
    tree = ft.grow(data, ft.CART(max_leaves=12))
    find = show(ft.to_html(tree, data=data))
    (slider,), marks = find("#slider"), []
    for step in ft.pruning_path(tree):
        assert len(find(".leaf")) == step.leaves
        assert find("#code")[0].text == f"ft.prune(tree, alpha={step.alpha!r})"
        wrong = np.not_equal(ft.predict_many(step.tree, data), data.target.cells()).mean()
        scores = [f"{ft.evaluate(step.tree, data).brier:.4f}"] * 2 + [f"{wrong:.1%}"] * 2
        assert [dd.text for dd in find("dd")[1:]] == [str(step.leaves), *scores]
        marks.append(float(find("#marker")[0].get_attribute("x")))
        slider.send_keys(RIGHT)
    assert len(marks) > 3
    assert marks == sorted(marks) != marks[::-1]
    slider.send_keys(HOME)
    assert len(find(".leaf")) == 12
    find("#plot")[0].click()
    assert len(find(".leaf")) < 12


def test_nodes_collapse_and_expand(show, loans):
    find = show(ft.to_html(loans))
    assert len(find(".row")) == 5
    find("button.toggle")[1].click()
    assert [row.text.split("\n")[0] for row in find(".row")][1:] == [
        "有自己的房子 = 0 *  … 2 leaves",
        "有自己的房子 = 1 → yes  #3",
    ]
    find("#expand")[0].click()
    assert len(find(".row")) == 5


def test_a_long_list_opens_in_full(show):
    find = show(ft.to_html(grown([f"c{i:02}" for i in range(30)], [i < 10 for i in range(30)])))
    assert "c29" not in find("#tree")[0].text
    for i in range(2):
        find(".whole")[i].click()
    assert all(f"c{i:02}" in find("#tree")[0].text for i in range(30))


def test_large_trees_open_a_part_at_a_time(show, browser):
    count = "return document.querySelectorAll('.row').length"
    find = show(ft.to_html(balanced(10)))
    assert browser.execute_script(count) == 63
    assert not find("#pruning")[0].is_displayed()
    find("#expand")[0].click()
    find("#more")[0].click()
    assert browser.execute_script(count) == 2047
    show(ft.to_html(chain(5000)))
    assert browser.execute_script(count) < 200


def test_markup_in_names_stays_text(show, browser):
    markup = "</script><!--<img src=x onerror=alert(1)> $css"
    find = show(ft.to_html(grown(AWKWARD, AWKWARD, ft.ID3(), name=markup), title=markup))
    assert browser.title == find("h1")[0].text == find(".rule b")[1].text == markup
    assert "</script><b>" in [label.text for label in find(".label")]
    assert not find("img")


def test_nothing_in_a_picture_overlaps_or_overflows(show, browser, data):
    show(ft.to_svg(ft.grow(data, ft.CART(max_leaves=40))), "svg")
    faults = browser.execute_script(
        """
        const box = (e) => e.getBoundingClientRect();
        const within = (a, b) => a.left >= b.left && a.right <= b.right && a.bottom <= b.bottom;
        const meet = (a, b) => Math.min(a.right, b.right) > Math.max(a.left, b.left)
            && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 3;
        const card = (text) => text.parentNode.querySelector(":scope > rect[stroke]");
        const texts = [...document.querySelectorAll("text")];
        const cards = [...document.querySelectorAll("rect[stroke]")];
        const things = [...cards, ...texts.filter((t) => !card(t))];
        return [
            texts.length > 200 ? [] : "too few texts",
            texts.filter((t) => !within(box(t), box(card(t) ?? document.documentElement))),
            things.filter((a) => things.some((b) => a !== b && meet(box(a), box(b)))),
        ].flat().map((e) => e.outerHTML ?? e);
        """
    )
    assert faults == []
