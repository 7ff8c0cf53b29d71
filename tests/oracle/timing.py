"""Times audits of fully grown trees on 10,000 × 20 rows: python -m tests.oracle.timing"""

import time

import numpy as np

import functree as ft
from functree import oracle
from functree.oracle.hunting.tables import GREEDY

if __name__ == "__main__":
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(10_000, 20)), random.normal(size=10_000)
    signal, codes = x[:, 0] * x[:, 1] + x[:, 2] + noise, np.array(list("abcdefghijkl"))
    tables = {
        "numbers": (x, signal, signal > 0),
        "numbers, random target": (x, noise, noise > 0),
        "numbers, fractional weights": (x, signal, signal > 0),
        "12 categories, 3 classes": (codes[(x * 9).astype(int) % 12], noise, noise.round() % 3),
    }
    for name, (table, measured, classes) in tables.items():
        for algorithm in (*GREEDY, ft.J48(pruned=False)):
            y = measured if isinstance(algorithm, ft.Regression) else classes
            weights = random.random(len(y)) if "weights" in name else None
            data = ft.dataset(table, target=y, weights=weights)
            tree, start = ft.grow(data, algorithm), time.process_time()
            report = oracle.audit(tree, data, algorithm, conventions=oracle.FUNCTREE)
            seconds = time.process_time() - start
            print(
                f"{name}, {algorithm}, depth {ft.depth(tree)}: {report}, {seconds:.1f} s",
                flush=True,
            )
