"""False alarms of `compare`, and the time of `difference`: python -m tests.oracle.deployed 2000"""

import sqlite3
import sys
import time
from contextlib import closing

import numpy as np

import functree as ft
from functree import oracle
from functree.oracle.hunting.tables import GREEDY, Tables


def exported_findings(tree):
    """Of `compare`, on functree's own Python and SQL."""
    exec(ft.to_python(tree), program := {})
    columns = ", ".join(f":{name} AS {name}" for name in tree.schema.features)
    query = f"SELECT {ft.to_sql(tree, dialect='sqlite')} FROM (SELECT {columns})"
    with closing(sqlite3.connect(":memory:")) as database:
        in_sql = oracle.compare(tree, lambda row: database.execute(query, row).fetchone()[0])
    return oracle.compare(tree, program["predict"]).findings + in_sql.findings


def grid(first, second, size, odd=None):
    """A chessboard, cut along one feature and then the other, with the `odd` square changed."""

    def cuts(name, low, high, leaf):
        if high - low == 1:
            return leaf(low)
        mid = (low + high) // 2
        below, above = cuts(name, low, mid, leaf), cuts(name, mid, high, leaf)
        return {name: {f"<= {mid} (or missing)": below, f"> {mid}": above}}

    def label(**at):
        return (at["u"] + at["v"] + ((at["u"], at["v"]) == odd)) % 2

    def inner(i):
        return cuts(second, 0, size, lambda j: label(**{first: i, second: j}))

    return oracle.from_dict(cuts(first, 0, size, inner))


if __name__ == "__main__":
    for algorithm in GREEDY:
        tables = Tables(regression=isinstance(algorithm, ft.Regression)).seeded(int(sys.argv[1]), 0)
        trees = [ft.grow(sample.dataset(), algorithm) for sample in tables]
        findings = [finding for tree in trees for finding in exported_findings(tree)]
        parted = [tree for tree in trees if oracle.difference(tree, ft.simplify(tree)) is not None]
        print(algorithm, len(findings), "findings,", len(parted), "differences", *findings[:1])
    random = np.random.default_rng(0)
    x = random.normal(size=(60_000, 10))
    data = ft.dataset(x, target=x[:, 0] * x[:, 1] > random.normal(size=len(x)))
    grown = ft.grow(data, ft.CART(max_leaves=10_000))
    for name, a, b in [
        ("a tree and its copy", grown, ft.from_json(ft.to_json(grown))),
        ("one row fewer", grown, ft.grow(data.take(range(1, len(x))), ft.CART(max_leaves=10_000))),
        ("the same labels by other tests", grid("u", "v", 100), grid("v", "u", 100)),
    ]:
        start = time.process_time()
        same = oracle.difference(a, b) is None
        print(f"{name}: {'the same' if same else 'differ'}, {time.process_time() - start:.1f} s")
