"""A model against what it was converted into."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from attrs import evolve

from functree.data.observation import Observation
from functree.oracle.crashes import crash
from functree.oracle.deployed.probing import aimed_probes, native
from functree.oracle.deployed.space import Probe, Space
from functree.oracle.readers.foreign import as_model
from functree.oracle.report import Finding, Report
from functree.predicting.cells import Query
from functree.predicting.many import mean_shares, predictions
from functree.values.algorithm import require_amount
from functree.values.cell import plain, spelling
from functree.values.forest import Forest, Model
from functree.values.functions import require_function


def compare(
    model: object,
    predict: Callable[[Observation], object],
    *,
    missing: bool = True,
    unseen: bool = True,
    tolerance: float = 1e-9,
) -> Report:
    """The `probes` on which `predict(row)` differs from the model, or raises an exception.

    It gives a label or a value, or else probabilities: by label, or in the order of sorted labels.
    Probabilities may be off by `tolerance`, and values by that share of themselves.

    >>> from functree.oracle import from_dict
    >>> tree = from_dict({"x": {"<= 2": "no", "> 2": "yes"}})
    >>> [f.row for f in compare(tree, lambda row: "no" if row["x"] < 2 else "yes").findings]
    [{'x': 2.0}]
    """
    require_function("predict", predict, "one row")
    ours = as_model(model)
    aimed = aimed_probes(Space([ours], missing=missing, unseen=unseen), ours)
    return judged(model, ours, aimed, predict, tolerance)


def judged(
    source: object,
    model: Model[Hashable],
    aimed: Sequence[tuple[Probe, str]],
    predict: Callable[[Observation], object],
    tolerance: float,
) -> Report:
    """`predict` is called once for each probe, in their order. `model` was read from `source`."""
    require_amount("tolerance", tolerance)
    query, classes = Query(model.schema, [row for row, _ in aimed]), model.schema.labels
    labels = predictions(model, query).tolist()
    shares = mean_shares(model, query).tolist() if classes else [[]] * len(aimed)
    # A forest adds up its trees, and another library may round that otherwise.
    is_forest = isinstance(model, Forest)
    floor = 1e-14 * max(map(abs, labels)) if is_forest and not classes else 0
    findings = []
    for (probe, aim), label, odds in zip(aimed, labels, shares, strict=True):
        row, due = native(source, probe), dict(zip(classes, odds, strict=True))
        where = f"for {row!r:.300}" + f", with {aim}" * bool(aim)
        try:
            given = plain(_unwrapped(predict(Observation(row)), classes))
        except Exception as error:
            finding = crash(error, repr(label))
            findings.append(evolve(finding, found=f"{finding.found} {where}", row=row))
            continue
        if not classes:
            right = _is_close(given, label, rel_tol=tolerance, abs_tol=floor)
        elif isinstance(given, Mapping | list):
            right, label = _are_close(given, due, tolerance), due
        else:
            foreign = is_forest and source is not model
            tied = [k for k in due if foreign and due[k] > max(odds) - 1e-12]
            right = any(same_label(given, each) for each in (label, *tied))
        if not right:
            found = f"{given!r:.100} {where}"
            findings.append(Finding("prediction", (), found, repr(label), row=row))
    return Report(tuple(findings), (), 0, probes=len(aimed))


def same_label(a: object, b: object) -> bool:
    """Text meets what it spells."""
    if isinstance(a, str) == isinstance(b, str) or a is None or b is None:
        return bool(a == b)
    return spelling(a) == spelling(b)


def _unwrapped(answer: object, labels: Sequence[object]) -> object:
    """Without the arrays around the answer for a table of one row. A tuple may be a label."""
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    elif isinstance(answer, tuple) and not any(isinstance(label, tuple) for label in labels):
        answer = list(answer)
    if isinstance(answer, list) and len(answer) == 1:
        return _unwrapped(answer[0], labels)
    return answer


def _is_close(given: Any, value: float, **within: float) -> bool:
    with suppress(TypeError, ValueError, OverflowError):
        return math.isclose(float(given), value, **within)
    return False


def _are_close(
    given: Mapping[Any, Any] | list[Any], due: dict[Hashable, float], within: float
) -> bool:
    if isinstance(given, Mapping):
        given = [next((given[k] for k in given if same_label(k, label)), 0) for label in due]
    pairs = zip(given, due.values(), strict=False)
    return len(given) == len(due) and all(_is_close(p, q, abs_tol=within) for p, q in pairs)
