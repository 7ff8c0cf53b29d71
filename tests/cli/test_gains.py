import json

import functree as ft


def test_an_algorithm_scores_a_numeric_column_in_its_own_way(functree):
    by_value = json.loads(functree("gains loans.csv --json").out)["features"][3]
    record = json.loads(functree("gains loans.csv -a cart --json").out)
    credit = record["features"][3]
    assert (by_value["test"], credit["test"]) == ("3 values", "<= 0.5")
    assert [round(x, 9) for x in (record["gini"], credit["conditional_gini"])] == [0.48, 0.32]


def test_the_working_is_the_librarys(functree):
    working = ft.working(ft.read("viewers.csv"), ft.C45(), base=10)
    assert str(working) in functree("gains viewers.csv --working -a c45 --base 10").out
    root = json.loads(functree("gains loans.csv --working --json").out)["nodes"][0]
    assert root["tests"][root["winner"]]["branches"][1] == {"weight": 6, "counts": [["yes", 6]]}
