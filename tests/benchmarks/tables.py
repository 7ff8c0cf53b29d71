"""Seeded tables to time on. A few columns carry a noisy signal and the rest carry none."""

import numpy as np


def numbers(rows, columns=20, *, classes=2, missing=0.0, seed=1):
    """Normal features. With `classes=0` the target is the signal itself."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    y = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + x[:, 4] / 2 + rng.normal(size=rows) / 2
    if missing:
        x[rng.random(x.shape) < missing] = np.nan
    return x, _classes(y, classes) if classes else y


def codes(rows, columns=20, *, classes=2, seed=1):
    """Integer codes of 2 to 10 categories a column."""
    rng = np.random.default_rng(seed)
    x = rng.integers(0, rng.integers(2, 11, columns), size=(rows, columns))
    effect = [rng.normal(size=10)[x[:, i]] for i in range(7)]
    return x, _classes(
        sum(effect[:5]) + effect[5] * effect[6] + 0.7 * rng.normal(size=rows), classes
    )


def as_text(x):
    names = np.array([f"v{i}" for i in range(x.max() + 1)], object)
    return {f"x{i}": names[column] for i, column in enumerate(x.T)}


def as_columns(x):
    return {f"x{i}": column for i, column in enumerate(x.T)}


def _classes(signal, count):
    return np.digitize(signal, np.quantile(signal, np.arange(1, count) / count))
