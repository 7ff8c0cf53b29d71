"""Scores, for people and for scripts."""

import math
from collections import defaultdict
from collections.abc import Hashable
from operator import itemgetter

from functree.cli.terminal import aligned, styled
from functree.explaining.wording import shown, shown_number, shown_share, shown_weight
from functree.exports.captions import percent
from functree.selection.scores import Scores

_RECALLS_A_LINE = 4
_MOST_MATRIX_COLUMNS = 20
_SHARED = ("standard_error", "baseline", "folds", "rows", "weight", "leaves")
_OF_CLASSES = ("accuracy", "auc", "log_loss", "brier", "cost", "baseline_cost")
_BY_CLASS = ("labels", "confusion", "recall", "precision")


def score_lines(scores: Scores[Hashable], *, recalls: bool = True) -> list[str]:
    """What suits the table comes first: AUC where accuracy could hide a rare class."""
    how = "Cross-validated" if scores.folds > 1 else "Held-out"
    folds = f" ({scores.folds} folds)" * (scores.folds > 1)
    if not scores.labels:
        return [
            f"{how} RMSE {styled('heading', _figure(scores.rmse))}, MAE {_figure(scores.mae)}, "
            f"R² {scores.score:.3f} ± {scores.standard_error:.3f}{folds}; "
            f"baseline RMSE {_figure(scores.baseline)}, MAE {_figure(scores.baseline_mae)}",
            *_verdict(scores),
        ]
    sizes = _class_weights(scores).values()
    uneven = max(sizes) >= 2 * min(sizes)
    auc = f"AUC {styled('heading', f'{scores.auc:.3f}')}, " * (uneven and scores.auc >= 0)
    lines = [
        f"{how} {auc}accuracy {styled('heading', shown_share(scores.score))} "
        f"± {100 * scores.standard_error:.1f}{folds}; "
        f"majority-class baseline {shown_share(scores.baseline)}"
    ]
    if uneven and recalls:
        lines += _recall_lines(scores)
    if not math.isnan(scores.cost):
        lines.append(
            f"Mean cost {styled('heading', _figure(scores.cost))}; "
            f"the cheapest single label costs {_figure(scores.baseline_cost)}"
        )
    return lines + _verdict(scores)


def score_paragraphs(scores: Scores[Hashable]) -> list[list[str]]:
    """Every figure."""
    lines = score_lines(scores, recalls=False)
    if scores.labels:
        auc = "" if "AUC" in lines[0] or math.isnan(scores.auc) else f", AUC {scores.auc:.3f}"
        lines.insert(1, f"Log loss {scores.log_loss:.4f}, Brier score {scores.brier:.4f}{auc}")
    return [lines, confusion_table(scores)]


def confusion_table(scores: Scores[Hashable]) -> list[str]:
    """With each class's recall and precision. Its entries are weights where rows have any."""
    if not scores.labels:
        return []
    predicted, occurring = {label for _, label, _ in scores.outcomes}, _class_weights(scores)
    recall, precision = scores.recall, scores.precision
    header, cells = _matrix(scores)
    rows = (
        [
            shown(label),
            *row,
            shown_share(recall[label]) if label in occurring else "-",
            shown_share(precision[label]) if label in predicted else "-",
        ]
        for label, row in zip(scores.labels, cells, strict=True)
    )
    header[0] += " (weight)" * (scores.weight != scores.rows)
    return aligned([*header, "recall", "precision"], rows)


def _matrix(scores: Scores[Hashable]) -> tuple[list[str], list[list[str]]]:
    """The header and cells. Where it would be too wide to read, each class's commonest mistake."""
    if len(scores.labels) <= _MOST_MATRIX_COLUMNS:
        header = ["actual \\ predicted", *map(shown, scores.labels)]
        return header, [list(map(shown_weight, row)) for row in scores.confusion]
    sizes, ascending = _class_weights(scores), sorted(scores.outcomes, key=itemgetter(2))
    mistakes = {a: f"{shown(p)} ({shown_weight(weight)})" for a, p, weight in ascending if a != p}
    cells = [[shown_weight(sizes.get(k, 0)), mistakes.get(k, "-")] for k in scores.labels]
    return ["actual", "in all", "most often taken for"], cells


def score_record(scores: Scores[Hashable]) -> dict[str, object]:
    own = (*_OF_CLASSES, *_BY_CLASS) if scores.labels else ("rmse", "mae", "baseline_mae", "r2")
    return {name: getattr(scores, name) for name in (*own, *_SHARED)}


def _recall_lines(scores: Scores[Hashable]) -> list[str]:
    """Every class, the rarest first."""
    recall, weights = scores.recall, _class_weights(scores)
    rarest = sorted(weights, key=weights.__getitem__)
    listed = [f"{percent(recall[label])} of {shown(label)}" for label in rarest]
    lines = (listed[i : i + _RECALLS_A_LINE] for i in range(0, len(listed), _RECALLS_A_LINE))
    return ("Recall " + ",\n       ".join(map(", ".join, lines))).split("\n")


def _verdict(scores: Scores[Hashable]) -> list[str]:
    """A gain counts only if chance would seldom give it."""
    useless = "This is no better than the baseline, which gives every row the same answer."
    if not scores.labels:
        closer = scores.mae < scores.baseline_mae * (1 - 1 / math.sqrt(scores.rows))
        return [useless] * (scores.score <= scores.standard_error and not closer)
    if len(_class_weights(scores)) < 2:
        return []
    ranks = scores.auc > 0.5 + 2 * _chance_error_of_auc(scores)
    if math.isnan(scores.cost):
        decides = scores.score > scores.baseline + (1 if ranks else 2) * scores.standard_error
        remedy = " To act on that, give --costs."
    else:
        decides = scores.cost < scores.baseline_cost and (ranks or math.isnan(scores.auc))
        remedy = ""
    if decides or not ranks:
        return [useless] * (not decides)
    return [f"Its labels are no better than the baseline, though it ranks the rows.{remedy}"]


def _chance_error_of_auc(scores: Scores[Hashable]) -> float:
    """The standard error of the AUC of random ranks, by Mann and Whitney's variance."""
    shares = [weight / scores.weight for weight in _class_weights(scores).values()]
    variance = sum(1 / (12 * scores.rows * p * max(1 - p, 1e-16)) for p in shares)
    return math.sqrt(variance / len(shares) / (len(shares) - 1))


def _class_weights(scores: Scores[Hashable]) -> dict[Hashable, float]:
    """Of the classes that occur."""
    weights = defaultdict[Hashable, float](float)
    for actual, _, weight in scores.outcomes:
        weights[actual] += weight
    return weights


def _figure(value: float) -> str:
    return shown_number(value, digits=4)
