"""Cross-validated scores, for people and for scripts."""

from collections.abc import Hashable

from attrs import asdict

from functree.cli.terminal import aligned, styled
from functree.explaining.wording import shown, shown_weight
from functree.selection.scores import Scores
from functree.values.algorithm import Algorithm


def score_lines(scores: Scores[Hashable]) -> list[str]:
    folds = f"({scores.folds} folds)"
    if scores.labels:
        accuracy = styled("heading", f"{scores.score:.1%}")
        return [
            f"Cross-validated accuracy {accuracy} ± {100 * scores.standard_error:.1f} {folds}; "
            f"majority-class baseline {scores.baseline:.1%}"
        ]
    rmse = styled("heading", _figure(scores.rmse))
    return [
        f"Cross-validated RMSE {rmse}, R² {scores.score:.3f} ± {scores.standard_error:.3f} "
        f"{folds}; RMSE of the mean {_figure(scores.baseline)}"
    ]


def confusion_table(scores: Scores[Hashable]) -> list[str]:
    if not scores.labels:
        return []
    names = list(map(shown, scores.labels))
    rows = zip(names, scores.confusion, strict=True)
    return aligned(
        ["actual \\ predicted", *names], ([name, *map(shown_weight, row)] for name, row in rows)
    )


def score_record(scores: Scores[Hashable]) -> dict[str, object]:
    shared = {name: getattr(scores, name) for name in ("standard_error", "baseline", "folds")}
    if not scores.labels:
        return {"rmse": scores.rmse, "r2": scores.score, **shared}
    return {
        "accuracy": scores.score,
        **shared,
        "labels": scores.labels,
        "confusion": scores.confusion,
    }


def algorithm_record(algorithm: Algorithm) -> dict[str, object]:
    return {"name": type(algorithm).__name__.lower(), **asdict(algorithm)}


def _figure(value: float) -> str:
    return f"{value:.0f}" if 1000 <= value < 1e15 else f"{value:.4g}"
