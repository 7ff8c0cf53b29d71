"""A model reads a file as it read its training file."""

import warnings
from datetime import date, datetime, timedelta
from io import BytesIO

import pandas as pd
import pytest
from attrs import evolve
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import functree as ft


def file(text):
    return BytesIO(text.replace(" / ", "\n").encode())


def trained(text, algorithm=None, **options):
    return ft.from_json(ft.to_json(ft.grow(ft.read(file(text), **options), algorithm or ft.C45())))


def predicted(tree, text):
    return "".join(ft.predict_many(tree, ft.read_features(file(text), tree)))


def _writers(mark, order):
    """For each kind of column, how it writes the number n."""
    marks = str.maketrans(".,", ",.") if mark == "," else {}
    day = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y", "ymd": "%y-%m-%d"}[order]
    return [
        str,
        lambda n: f"{n * 1000:,}".translate(marks),
        lambda n: f"{n / 8 + 1:.3f}".translate(marks),
        lambda n: f"${n * 400:,.2f}".translate(marks),
        lambda n: f"{n / 2}%".translate(marks),
        lambda n: f"{n:02}",
        lambda n: f"{n:04}",
        lambda n: f"{55 + n}:30" if n < 5 else f"1:0{n}:00",
        lambda n: f"{date(2024, 1, 9) + timedelta(n):{day}}",
        lambda n: f"{datetime(2024, 1, 9) + timedelta(hours=n):%Y-%m-%d %H:%M}",
        lambda n: ["TRUE", "FALSE", "t", "0"][n % 4],
        lambda n: ["red", "Red", "dark red", "7", "007", "1.0", "é"][n],
    ]


@st.composite
def files(draw):
    """A file, the options that a model remembers, and those that it does not."""
    mark, order = draw(st.sampled_from(".,")), draw(st.sampled_from(["dmy", "mdy", "ymd"]))
    writers = draw(st.lists(st.sampled_from(_writers(mark, order)), min_size=1, max_size=3))
    cells = st.integers(0, 6) | st.integers(0, 6) | st.sampled_from(["", "NA", "-999"])
    rows = draw(st.lists(st.tuples(*[cells] * len(writers)), min_size=3, max_size=9))
    header = draw(st.booleans())
    names = [f"{'c' if header else 'x'}{i}" for i in range(len(writers))]
    lines = [[*names, "y"]] * header + [
        [
            *(c if isinstance(c, str) else write(c) for c, write in zip(row, writers, strict=True)),
            "abc"[i % 3],
        ]
        for i, row in enumerate(rows)
    ]
    separator = draw(st.sampled_from(",;\t"))
    text = "\n".join(
        separator.join(f'"{c}"' if separator in c else c for c in line) for line in lines
    )
    optional = {"decimal": mark, "dates": order, "categorical": names[0]}
    options = draw(st.fixed_dictionaries({}, optional={o: st.just(v) for o, v in optional.items()}))
    layout = draw(st.sampled_from([{}, {"header": header}]))
    return text, options | {"missing": "-999"}, layout


@settings(max_examples=250)
@given(files(), st.sampled_from([ft.ID3(), ft.C45(), ft.CART(), ft.J48()]))
def test_predicting_for_a_file_equals_predicting_for_the_dataset_read_from_it(case, algorithm):
    text, options, layout = case
    try:
        data = ft.read(file(text), **options, **layout)
    except ft.DataError:
        reject()
    tree = ft.from_json(ft.to_json(ft.grow(data, algorithm)))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*(no training row|another way)")
        for columns in (
            ft.read_features(file(text), tree, **layout),
            ft.read(file(text), like=tree, **layout),
        ):
            assert (
                ft.probabilities_many(tree, columns).tolist()
                == ft.probabilities_many(tree, data).tolist()
            )


@pytest.mark.parametrize(
    ("training", "options", "new", "expected"),
    [
        ("c;w;y / 1.000;0,5;a / 2.000;1,5;b / 2.000;2,5;b", {"algorithm": ft.ID3()}, None, "abb"),
        ("x;y / 12,50;a / 1.250,00;b", {}, "x / 1.250", "b"),
        ("x;w;y / 12;0,5;a / 1250;0,5;b", {}, "x / 1.250", "b"),
        ("x;y / 12,50;a / 1.250,00;b", {}, "x / 1.250 / 900.5", "ab"),
        ("x,y / 1,a / 9,b / -999,c", {"missing": "-999"}, "x / -999 / -999.0 / -998", "cca"),
        ("x,y / 13/01/2024,a / 13/05/2024,b", {}, "x / 06/02/2024", "a"),
        ("x,y / 01/13/2024,a / 05/13/2024,b", {}, "x / 06/02/2024", "b"),
        ("x,y / 24/01/13,a / 24/05/13,b", {"dates": "ymd"}, "x / 24/06/02", "b"),
        ("u,a / v,b / w,c", {"header": False}, None, "abc"),
        ("x,y / $1,a / $9,b", {}, "x / 8", "b"),
        ("x,y / 45:00,a / 1:30:00,b", {}, "x / 20:00 / 1:20:00", "ab"),
        ("m,y / TRUE,a / FALSE,b / FALSE,b", {}, "m / 1 / t / Yes / 0 / 1.0", "aaaba"),
        ("m,y / 1,a / 0,b / 0,b", {}, "m / TRUE / false", "ab"),
        ("m,y / yes,a / no,b / no,b", {}, "m / Yes / NO / TRUE", "aba"),
        ("m,y / 007,a / 012,b / 012,b", {}, "m / 7 / 0007", "aa"),
        ("m,y / New York,a / Oslo,b / Oslo,b", {}, "m / new  york / NEWYORK", "aa"),
        ("m,y / ab,a / AB,b / cd,c / cd,c", {}, "m / ab / AB / Ab", "abc"),
        ("m,y / f,a / u,b / u,b", {}, "m / 0 / F", "ba"),
        ("m,y / 1,a / 2,b / 2,b", {"algorithm": ft.ID3()}, "m / 1 / many", "ab"),
    ],
)
def test_a_model_remembers_how_each_column_was_written(training, options, new, expected):
    assert predicted(trained(training, **options), new or training) == expected


@pytest.mark.parametrize(
    ("cells", "new"),
    [
        (["1%", "9%"], "5"),
        (["1", "9"], "5%"),
        (["$1", "$9"], "5 €"),
        (["45:00", "59:00"], "1:02:10"),
    ],
)
def test_another_unit_is_refused(cells, new):
    with pytest.raises(ft.DataError, match=f"line 2, column 'x': '{new}'"):
        predicted(trained(f"x,y / {cells[0]},a / {cells[1]},b"), f"x / {new}")


@pytest.mark.parametrize(
    "days",
    [
        [date(2024, 1, d) for d in (1, 2, 2)],
        pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-02"], utc=True),
    ],
)
def test_dates_that_are_categories(days):
    content = pd.DataFrame({"x": days, "y": list("abb")}).to_parquet()
    tree = ft.grow(ft.read(BytesIO(content), categorical="x"), ft.C45())
    assert ft.predict_many(tree, ft.read_features(BytesIO(content), tree)) == tuple("abb")
    assert predicted(tree, "x / 2024-01-01") == ft.predict(tree, {"x": date(2024, 1, 1)}) == "a"


def test_cells_in_memory_are_matched_as_those_of_a_file():
    tree = trained("m,y / TRUE,a / FALSE,b / FALSE,b")
    cells = [1, 1.0, True, " true", "t", 0, "maybe"]
    expected = tuple(ft.predict(tree, {"m": cell}) for cell in cells)
    assert ft.predict_many(tree, {"m": cells}) == expected == tuple("aaaaabb")


def test_a_model_without_formats_matches_exactly():
    tree = ft.grow(ft.dataset({"m": ["yes", "no", "no"], "y": list("abb")}), ft.C45())
    bare = evolve(tree.schema, formats=())
    old = ft.Node(
        tree.split,
        tuple(ft.Leaf(evolve(c.summary, schema=bare)) for c in tree.children),
        evolve(tree.summary, schema=bare),
    )
    assert (predicted(tree, "m / Yes"), predicted(old, "m / Yes")) == ("a", "b")


def test_values_that_no_training_row_had_are_counted():
    tree = ft.grow(ft.dataset({"m": ["u", "v"], "y": ["a", "b"]}), ft.C45())
    message = "'m' has a value that no training row had in 3 of 6 rows: 'z', 'w'$"
    with pytest.warns(ft.FunctreeWarning, match=message) as warned:
        predicted(tree, "m / U / w / z / z / NA / v")
    assert len(warned) == 1
    with pytest.warns(ft.FunctreeWarning, match=message):
        ft.predict_many(tree, {"m": ["U", "w", "z", "z", None, "v"]})


def test_a_saved_model_holds_nothing_of_a_column_that_it_does_not_test():
    tree = trained("name,x,y / Ann,1,a / Bob,1,a / Ann,9,b / Bob,9,b")
    assert "Ann" not in ft.to_json(tree)


def test_a_file_with_outcomes_is_read_like_the_training_file():
    tree = trained("x;note;y / 12,50;u;lo / 1.250,00;u;hi")
    data = ft.read(file("Y,n,note,X / HI,2,1,1.250 / lo,3,oops,12"), like=tree, counts="n")
    assert (data.rows(), data.target.cells()) == ([{"x": 1250}, {"x": 12}], ["hi", "lo"])
    assert data.row_counts.tolist() == [2, 3]
    with pytest.raises(ft.DataError, match=r"predicts 'y'.*target="):
        ft.read(file("x,note / 1,u"), like=tree)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Title / x,z,y / 1,2,a", "skipped the text above line 2"),
        ("1.5,a / 2.5,a", "found no header"),
        ("x,y / 1,a / 2,", "left out 1 row without a target"),
        ("x,y / red,a / Red,b", "both 'Red' and 'red'"),
        ("x,y / 0830,a / 0900,b", "codes such as '0830'; numeric="),
    ],
)
def test_the_library_warns_of_what_was_guessed(text, note):
    with pytest.warns(ft.FunctreeWarning, match=note):
        ft.read(file(text))


def test_columns_with_other_uses_are_named_in_any_letter_case():
    text = "size,who,n,y,day / S,01,2,a,13/01/2024 / L,1,1,b,14/01/2024"
    data = ft.read(file(text), groups="WHO", counts="N", time="Day", ordered={"Size": ["S", "L"]})
    columns = {
        "size": ["S", "L"],
        "day": [date(2024, 1, 13), date(2024, 1, 14)],
        "who": ["01", "1"],
        "y": ["a", "b"],
    }
    assert data == ft.dataset(
        columns, groups="who", counts=[2, 1], time="day", ordered={"size": ["S", "L"]}
    )


def test_a_file_and_its_raw_cells_meet_the_same_categories():
    tree = trained("job,y / clerk,a / Clerk,b / NA,c / cook,d / cook,d / ,d", ft.ID3())
    cells = ["clerk ", " Clerk", "na", "CLERK"]
    assert predicted(tree, " / ".join(["job", *cells])) == "abcd"
    assert ft.predict_many(tree, {"job": cells}) == tuple("abcd")


@pytest.mark.parametrize("option", ["counts", "weights"])
def test_a_file_is_scored_by_the_counts_or_weights_of_training(option):
    text = "x,y,Freq / p,a,9 / p,b,1 / q,a,1 / q,b,9"
    tree = trained(text, ft.CART(), **{option: "Freq"})

    def accuracy(text, **options):
        return ft.evaluate(tree, ft.read(file(text), like=tree, **options)).accuracy

    assert accuracy(text) == accuracy(text.replace("Freq", "FREQ")) == pytest.approx(0.9)
    assert accuracy(text, ignore="Freq") == accuracy("x,y / p,a / p,b") == 0.5


def test_categorical_can_name_a_target_that_is_given_as_values():
    data = ft.dataset({"x": [1, 2]}, target=[1, "a"], categorical="target")
    assert data.labels == (1, "a")
    data = ft.read(file("x,z / 1,2 / 3,4"), target=[1, "a"], categorical="target")
    assert data.labels == (1, "a")


def test_times_that_were_categories_are_met_in_their_own_zone():
    times = pd.to_datetime(["2024-01-01 10:00", "2024-06-01 10:00"]).tz_localize("Europe/Paris")
    frame = pd.DataFrame({"x": times, "y": ["a", "b"]})
    tree = ft.grow(ft.dataset(frame, categorical="x"), ft.CART())
    columns = ft.read_features(BytesIO(frame.to_csv(index=False).encode()), tree)
    assert ft.predict_many(tree, columns) == ("a", "b")


COUNTED = pd.DataFrame(
    {"g": [2, 2, 10, 10], "x": list("pqpq"), "n": [9, 1, 2, 8], "y": list("abab")}
)


def test_numbered_groups_are_numbers_as_in_a_frame():
    file = BytesIO(COUNTED.to_csv(index=False).encode())
    assert ft.read(file, groups="g") == ft.dataset(COUNTED, groups="g")


def test_a_model_of_a_frame_remembers_its_counts():
    tree = ft.from_json(ft.to_json(ft.grow(ft.dataset(COUNTED, counts="n"), ft.CART())))
    with pytest.warns(ft.FunctreeWarning, match="took 'n' for the counts"):
        data = ft.read(BytesIO(COUNTED.to_csv(index=False).encode()), like=tree)
    assert ft.evaluate(tree, data).rows == 20


def test_a_tested_feature_can_also_be_the_groups():
    tree = ft.grow(ft.dataset(COUNTED), ft.CART())
    data = ft.read(BytesIO(COUNTED.to_csv(index=False).encode()), like=tree, groups="x")
    assert data.groups.categories == ("p", "q") and ft.evaluate(tree, data).accuracy == 1
