"""Made-up tables with a signal, noise, ties and missing values."""

import numpy as np

import functree as ft


def columns(rows=90, *, seed=0, regression=False, missing=0.1):
    random = np.random.default_rng(seed)
    size, age = random.normal(size=rows), random.integers(0, 14, rows).astype(float)
    colour = random.choice(["red", "green", "blue", "grey"], rows)
    signal = size + (colour == "red") - (age > 8) + random.normal(size=rows) / 2
    size[random.random(rows) < missing] = np.nan
    colour = np.where(random.random(rows) < missing, "", colour)
    y = signal if regression else np.array(["low", "mid", "top"])[np.digitize(signal, [-0.6, 0.5])]
    return {"size": size, "age": age, "colour": colour, "y": y}


def table(rows=90, *, weights=None, **options):
    return ft.dataset(columns(rows, **options), weights=weights)


def shuffled(data):
    return data.take(np.random.default_rng(1).permutation(len(data)))
