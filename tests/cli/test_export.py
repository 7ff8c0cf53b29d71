import json

import pytest

import functree as ft


@pytest.fixture
def saved(functree, loans):
    ft.save(loans, "loans.json")
    return loans


@pytest.mark.parametrize(
    ("arguments", "export", "options"),
    [
        ("-f sql --of no", ft.to_sql, {"output": "probability", "of": "no"}),
        (
            "-f sql --gives leaf --dialect duckdb",
            ft.to_sql,
            {"output": "leaf", "dialect": "duckdb"},
        ),
        (
            "-f python --gives probability --of no",
            ft.to_python,
            {"output": "probability", "of": "no"},
        ),
        ("-f svg --positive yes --show-depth 1", ft.to_svg, {"positive": "yes", "max_depth": 1}),
    ],
)
def test_export_passes_its_options_on(functree, saved, arguments, export, options):
    assert (
        functree(f"export loans.json {arguments}").out.strip() == export(saved, **options).strip()
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("-f svg --of no", "--of applies to SQL, Python only"),
        ("-f sql --positive no", "--positive applies to text"),
        ("-f sql --gives probability", "goes with --of"),
        ("-f sql --of maybe", "no class is named 'maybe'"),
    ],
)
def test_export_refuses_options_that_do_not_fit(functree, saved, arguments, words):
    result = functree(f"export loans.json {arguments}")
    assert result.status != 0
    assert words in result.err


def test_show_takes_a_class_and_rules_are_numbered(functree, saved):
    assert functree("show loans.json --positive yes").out.startswith("类别 (15 rows, 60% yes)")
    rules = json.loads(functree("rules loans.json --json").out)
    assert [(rule["leaf"], rule["rows"]) for rule in rules] == [(1, 6), (2, 3), (3, 6)]
