from io import BytesIO

import pytest

import functree as ft


def test_a_sparse_first_row_is_data_where_there_is_no_header():
    assert len(ft.read(BytesIO(b"1,,,a\n2,3,4,b\n5,6,7,a\n"), header=False)) == 3
    assert len(ft.read(BytesIO(b"My table\n2,3,4,b\n5,6,7,a\n"), header=False)) == 2


def test_two_names_that_are_also_values_are_asked_about():
    content = b"smoker,survived\nsmoker,died\nnon-smoker,survived\n"
    with pytest.raises(ft.DataError, match="may be names or data"):
        ft.read(BytesIO(content))
    assert ft.read(BytesIO(content), header=True).features == ("smoker",)


def test_total_is_a_category_where_it_recurs():
    assert len(ft.read(BytesIO(b"loss,claims,y\ntotal,1,b\nnone,0,a\nnone,0,a\ntotal,1,b\n"))) == 4


@pytest.mark.parametrize(
    ("content", "expected"),
    [(b"x,z\n,\n1,0\n20,0\n,\n", "aab"), (b'x\n1.0\n""\n20.0\n""\n', "aaba")],
)
def test_an_empty_row_gets_its_prediction(content, expected):
    tree = ft.grow(ft.dataset({"x": [1, 20], "y": ["a", "b"]}), ft.CART())
    assert ft.predict_many(tree, ft.read_features(BytesIO(content), tree)) == tuple(expected)
