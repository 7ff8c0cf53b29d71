"""Times YDF, which has no build for the Python that functree needs, in a Python of its own.

Standard input holds a pickled frame, the learner's options, and any rows to predict.
"""

import pickle
import sys
import time

import ydf

frame, options, new, enough_seconds = pickle.load(sys.stdin.buffer)
options["task"] = ydf.Task[options["task"]]


def train():
    return ydf.RandomForestLearner(**options).train(frame, verbose=0)


model = None if new is None else train()
times = []
while sum(times) < enough_seconds:
    start = time.perf_counter()
    result = train() if new is None else model.predict(new)
    times.append(time.perf_counter() - start)
    del result
print(min(times))
