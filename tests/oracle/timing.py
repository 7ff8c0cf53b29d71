"""Times audits of fully grown trees on 10,000 × 20 rows: python -m tests.oracle.timing"""

import time

import numpy as np

import functree as ft
from functree import oracle
from functree.oracle.tables import GREEDY

if __name__ == "__main__":
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(10_000, 20)), random.normal(size=10_000)
    for name, y in {"signal": x[:, 0] * x[:, 1] + x[:, 2] + noise, "pure noise": noise}.items():
        for algorithm in (*GREEDY[1:], ft.J48(pruned=False)):
            data = ft.dataset(x, target=y if isinstance(algorithm, ft.Regression) else y > 0)
            tree, start = ft.grow(data, algorithm), time.process_time()
            report = oracle.audit(tree, data, algorithm, conventions=oracle.FUNCTREE)
            seconds = time.process_time() - start
            print(
                f"{name}, {algorithm}, depth {ft.depth(tree)}: {report}, {seconds:.1f} s",
                flush=True,
            )
