"""A file as people save it gives the dataset of the clean one, or a message that settles it."""

import re
from datetime import date
from io import BytesIO
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from functree.files import delimited
from functree.files.options import Settings

COLUMNS = {
    "city": ["Zürich", "São Paulo", "Zürich", "Nîmes", "São Paulo"],
    "size": [1.5, 20.25, None, -3.0, 1250.5],
    "rooms": [1, 2, 3, 2, 1],
    "built": [date(2024, 1, 31), date(1999, 2, 1), date(2001, 3, 4), None, date(2010, 12, 13)],
    "sold": ["yes", "no", "yes", "no", "yes"],
}
CLEAN = """city,size,rooms,built,sold
Zürich,1.5,1,2024-01-31,yes
São Paulo,20.25,2,1999-02-01,no
Zürich,,3,2001-03-04,yes
Nîmes,-3,2,,no
São Paulo,1250.5,1,2010-12-13,yes
"""
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
CELLS = ["x", "1", "2", "", " ", '""', '"a,b"', ' "a"', '"a\nb"', '5"', '"a""b"']
ISO = r"(\d{4})-(\d\d)-(\d\d)"


def read(text, **options):
    return ft.read(BytesIO(text.encode()), **options)


def quoted(joint):
    return "".join(
        joint.join(f'"{c}"' for c in line.split(",")) + "\n" for line in CLEAN.splitlines()
    )


def aligned(text):
    rows = (line.replace("São Paulo", '"São Paulo"').split(",") for line in text.splitlines())
    return "".join("".join(f"{cell or 'NA':>13}" for cell in row) + " \n" for row in rows)


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1250,5", "1.250,5"),
    "thousands spaces": GERMAN.replace("1250,5", "1\xa0250,5"),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"'),
    "quoted decimal commas": quoted(",").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "a separator line": "sep=;\n" + GERMAN,
    "a separator line with an unusual one": "sep=^\n" + CLEAN.replace(",", "^"),
    "a separator that is not ascii": "sep=§\n" + CLEAN.replace(",", "§"),
    "aligned by spaces": aligned(CLEAN),
    "aligned by spaces under a remark": "The houses that we had last year\n" + aligned(CLEAN),
    "aligned by tabs": aligned(CLEAN).replace("    ", "\t"),
    "as R prints it": "".join(
        f"{i or ''} {line}\n" for i, line in enumerate(aligned(CLEAN).splitlines())
    ),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "a title": "Houses\n" + CLEAN,
    "a padded title": "Houses,,,,\n,,,,\n" + CLEAN,
    "a title with commas": "Houses, by city, 2024\n\n" + CLEAN,
    "a title with commas over semicolons": "Houses, 2024\n" + GERMAN,
    "remarks": "# exported: today\n# by: a, b, c\n" + CLEAN,
    "group names": "Where,What,,,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n,,,,\n  \n") + ",,,,\n",
    "a trailing separator": CLEAN.replace("\n", ",\n"),
    "a trailing separator in the rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "an empty first column": re.sub("(?m)^(?=.)", ",", CLEAN),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quotes": quoted(","),
    "spaces around quotes": quoted(" , "),
    "NA": CLEAN.replace(",,", ",NA,"),
    "question marks": CLEAN.replace(",,", ", ? ,"),
    "a no-break space": CLEAN.replace("São Paulo,20", "São\xa0Paulo,20"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "other minus signs": CLEAN.replace("-3,", "−3,"),
    "brackets for minus": CLEAN.replace("-3,", "(3),"),
    "accounting": CLEAN.replace("-3,", " $(3.00),")
    .replace("1250.5", '" $1,250.50 "')
    .replace(",1.5", ",$ 1.50")
    .replace(",20.25", ",$   20.25"),
    "exponents": CLEAN.replace("1250.5", "1.2505E+03"),
    "wide digits": CLEAN.replace("20.25", "２０．２５"),
    "day first": re.sub(ISO, r"\3/\2/\1", CLEAN),
    "month first": re.sub(ISO, r"\2/\3/\1", CLEAN),
    "dotted dates": re.sub(ISO, r"\3.\2.\1", GERMAN),
    "chinese dates": re.sub(ISO, r"\1年\2月\3日", CLEAN),
    "month names": CLEAN.replace("2024-01-31", "31 Jan 2024").replace(
        "1999-02-01", '"Feb 1, 1999"'
    ),
    "totals": CLEAN + "Total,1269.25,9,,\n",
    "row numbers": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_same_table_however_it_was_saved(text):
    assert read(text) == ft.dataset(COLUMNS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_western_encodings(encoding):
    assert ft.read(BytesIO(CLEAN.encode(encoding))) == ft.dataset(COLUMNS)


@pytest.mark.parametrize("name", ["loans.csv", "viewers.csv"])
@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_chinese_encodings(examples, name, encoding):
    content = (examples / name).read_text("utf-8").encode(encoding)
    assert ft.read(BytesIO(content)) == ft.read(examples / name)


def test_one_accent_far_into_the_file_decides_the_encoding():
    content = ("x,y\n" + "1,tea\n" * 60_000 + "2,café\n").encode("cp1252")
    assert ft.read(BytesIO(content)).target.categories == ("café", "tea")


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [
        ("cp1251", ["Москва", "Казань"]),
        ("koi8-r", ["Москва", "Казань"]),
        ("cp1250", ["Łódź", "Kraków"]),
        ("cp1253", ["Αθήνα", "Θεσσαλονίκη"]),
        ("shift_jis", ["東京都の新宿区", "大阪府の北区"]),
        ("euc-kr", ["서울특별시", "부산광역시"]),
    ],
)
def test_other_encodings_are_read_with_a_warning(encoding, cities):
    content = f"x,y\n{cities[0]},a\n{cities[1]},b\n".encode(encoding)
    with pytest.warns(ft.FunctreeWarning, match="took the text for"):
        assert ft.read(BytesIO(content)).column("x").cells() == cities
    assert ft.read(BytesIO(content), encoding=encoding).column("x").cells() == cities


def test_pounds_are_money_whichever_western_encoding_is_guessed():
    assert ft.read(BytesIO("x,y\n£5,a\n£7,b\n".encode("cp1252"))).column("x").cells() == [5, 7]


def test_names_match_in_any_letter_case():
    data = read(CLEAN, target="CITY", ignore="Built", categorical=["ROOMS"])
    assert data == ft.dataset(COLUMNS, target="city", ignore="built", categorical="rooms")


@pytest.mark.parametrize(
    "rows",
    [
        [(5.1, 3, "a"), (4.9, 2, "b"), (6.0, 3, "a")],
        [("red", "S", "a"), ("blue", "S", "b"), ("red", "L", "b"), ("blue", "L", "a")],
        [(1, 0, 1), (0, 1, 0), (1, 1, 0)],
    ],
)
def test_a_file_without_a_header_loses_no_row(rows):
    assert read("\n".join(",".join(map(str, row)) for row in rows)) == ft.dataset(rows)


def test_a_known_name_marks_the_header():
    assert read("2019,2020,y\n5,6,a\n7,8,b\n", target="y").features == ("2019", "2020")


def test_quoted_cells_keep_separators_quotes_and_line_breaks():
    data = read('x,y\n"1,5 kg",a\n"say ""hi""\nnow",b\n"=1;2",c\n')
    assert data.column("x").cells() == ["1,5 kg", 'say "hi"\nnow', "=1;2"]


def test_a_name_may_have_a_line_break():
    assert read('"size\nin m",y\n1,a\n2,b\n').rows() == [{"size\nin m": 1}, {"size\nin m": 2}]


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3).map(",".join), max_size=5))
def test_both_parsers_find_the_same_table(lines):
    def outcome():
        try:
            table = delimited.delimited_table("\n".join(lines), Settings(), ["x"])
        except ft.DataError as error:
            return str(error)
        cells = {name: list(map(str.strip, text)) for name, text in table.columns.items()}
        return cells, list(table.numbers), list(table.gaps)

    quick = outcome()
    with mock.patch.object(delimited, "_regular", return_value=None):
        assert outcome() == quick


def test_a_last_row_that_is_called_total_but_has_a_class_is_kept():
    assert len(read("kind,x,y\npartial,1,a\nannular,2,b\ntotal,7,a\n")) == 3


def test_options_settle_what_would_be_guessed():
    assert read("a b c\n1 2 3\nx y\n1.5  a\n2.5  b\n", skip=2, separator=" ").features == ("x",)
    assert len(read("x,y\nu,a\nv,b\n", header=False)) == 3
    assert read("0,1,2\n5,4,1\n7,3,0\n", header=True).features == ("0", "1")


def test_rows_past_the_first_megabyte_keep_their_line_numbers():
    with pytest.raises(ft.DataError, match="line 200003, column 'x': 'oops'"):
        read('x,y\r\n1,"a\r\nb"\r\n' + "2.25,b\r\n" * 199_999 + "oops,c\r\n")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no rows"),
        ("x,y\n", {}, "no rows follow the header in line 1"),
        ("x,z,y\n1,2,a\n\n3,b\n4,5,c\n", {}, "line 4 has 2 cells, but line 1 has 3"),
        ("x,y\n1,a\n2,5,b\n3,c\n", {}, "line 3 has 3 cells, but line 1 has 2"),
        ("x,y\n1,5,a\n2,5,b\n", {}, "line 2 has 3 cells, but line 1 has 2"),
        ('x,y\n1,"a\n2,b\n3,c\n', {}, "line 2 cannot be read"),
        ('x,y\n"u" ,"a\n2,b\n3,c\n', {}, "line 2 cannot be read"),
        ("x,x,y\n1,2,a\n", {}, "2 columns are named 'x'"),
        ("x,y\nu,a\nx,y\nv,b\n", {}, "line 3 repeats the header"),
        ("x:y\n1:a\n2:b\n", {}, "just one column.*separator="),
        ("2019,2020,kind\n5,6,a\n7,8,b\n", {}, "line 1 may be names or data.*header="),
        ("sunny,hot,no\nrain,mild,yes\novercast,cool,yes\nrain,cool,no\n", {}, "header="),
        ("kind,y\npartial,1\nannular,2\ntotal,3\n", {}, "line 4 may be totals.*footer="),
        ('x\ty\n"hello\ta\nu\tb\nbye"\ta\nv\tb\n', {}, "line 3 may be a row.*quotes="),
        ("x,y\n" + "1,a\n" * 400 + '2,"b\n', {}, "line 402 cannot be read"),
        ("x,y\n" + "1,a\n" * 400 + "x,y\n2,b\n", {}, "line 402 repeats the header"),
        ("price\n0,5\n1,25\n0,75\n", {}, "header="),
        ("x,y\n,\n", {}, "are empty"),
        ("0,1,2\n5,4,1\n7,3,0\n", {}, "header="),
        ("x,y\n1,a\0\n", {"encoding": "utf-8"}, "line 2 holds a NUL"),
        ("x,y\n1,a\n2,é\n", {"encoding": "ascii"}, "line 3 is not ascii.*encoding="),
        (CLEAN, {"target": "solt"}, "no column is named 'solt'; did you mean 'sold'"),
        ("title\n\nx,w,y\n1,2,a\n2,-1,b\n", {"weights": "w"}, "the weight in line 5 is -1"),
        (CLEAN, {"encoding": "klingon"}, "encoding= is 'klingon'"),
        (CLEAN, {"encoding": "hex"}, "encoding="),
        (CLEAN, {"separator": ";;"}, "separator= is ';;'"),
        (CLEAN, {"decimal": ";"}, "decimal= is ';'"),
        (CLEAN, {"dates": "dym"}, "dates= is 'dym'"),
        (CLEAN, {"skip": -1}, "skip is -1"),
        (CLEAN, {"header": 0}, "header= is 0"),
        (CLEAN, {"ignore": 3}, "ignore= is 3"),
    ],
)
def test_bad_input_names_the_place_and_the_remedy(text, options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        read(text, **options)


def test_what_is_not_a_file_is_refused(tmp_path):
    for path, message in [(tmp_path / "no.csv", "no.csv"), (tmp_path, "cannot"), ([], "dataset")]:
        with pytest.raises(ft.DataError, match=message):
            ft.read(path)


@pytest.mark.parametrize(
    ("name", "numeric", "nominal", "missing"),
    [("credit-g", 7, 13, 0), ("labor", 8, 8, 326), ("soybean", 0, 35, 2337), ("vote", 0, 16, 392)],
)
def test_public_files(public_data, name, numeric, nominal, missing):
    columns = ft.read(public_data / f"{name}.csv").columns
    assert sum(hasattr(column, "categories") for column in columns) == nominal
    assert len(columns) == numeric + nominal
    assert sum(column.missing.sum() for column in columns) == missing


def test_cells_in_apostrophes_as_weka_writes_them():
    text = "job,y\n'new car',a\n'it\\'s, 5\\%',b\nowner's,a\n"
    assert read(text).column("job").cells() == ["new car", "it's, 5%", "owner's"]
    assert read("era,y\n'90s,fans'\n'90s,bands\n", header=True).labels == ("fans'", "bands")
    tree = ft.grow(ft.dataset({"job": ["'new car'", "van", "van"], "y": list("abb")}), ft.CART())
    assert ft.predict_many(tree, ft.read_features(BytesIO(text.encode()), tree))[0] == "a"


@pytest.mark.parametrize("text", ['[{"x":1,"y":"a"}]', '{"x": 1}\n{"x": 2}', "<table>\n<tr>"])
def test_other_kinds_of_text_are_named(text):
    with pytest.raises(ft.DataError, match="JSON, HTML or XML"):
        read(text)


def test_a_last_row_of_averages_or_remarks_is_asked_about():
    for last in ("Total,1.5,3.5", ",by me,"):
        with pytest.raises(ft.DataError, match="footer="):
            read(f"kind,x,y\npartial,1,3\nannular,2,4\n{last}\n")
