"""`functree gains`: the table in which a textbook works out the first split, or all of them."""

import math
from collections.abc import Hashable

import click

from functree.cli.algorithms import AlgorithmOptions, algorithm_options
from functree.cli.columns import loaded, summary
from functree.cli.options import DataOptions, data_options, json_option
from functree.cli.scripts import deliver, json_text
from functree.cli.terminal import aligned, drawn, progress, say
from functree.data.dataset import Dataset
from functree.explaining.wording import shown
from functree.explaining.working import working
from functree.explaining.working_nodes import WorkedNode
from functree.explaining.working_notation import Notation, branch_text
from functree.growing.candidates import Candidate, splits
from functree.growing.parts import summarise
from functree.values.algorithm import ID3, Algorithm
from functree.values.split import Categories, Known, Threshold


def number_or_e(typed: str) -> float:
    return math.e if typed == "e" else float(typed)


@click.command()
@click.argument("file", default="-")
@click.option("--working", "in_full", is_flag=True, help="Every test at every node, with counts.")
@click.option(
    "--base", type=number_or_e, default="2", metavar="N", help="Of the logarithms: 2, e or 10."
)
@algorithm_options
@json_option
@data_options
def gains(
    file: str,
    in_full: bool,
    base: float,
    choice: AlgorithmOptions,
    as_json: bool,
    source: DataOptions,
) -> None:
    """Show each feature's best test and its gain, or the working of a whole tree.

    The algorithm is ID3 unless -a names another. ID3 alone scores a column of up to 10 whole
    numbers by value, unless it is named in --numeric. J48 charges a threshold for the cuts tried,
    and has no test where that leaves no gain.
    """
    algorithm = choice.build(ID3())
    notation = Notation(algorithm.criterion, base)
    reading = loaded(source, file)
    with progress("scoring"):
        whole = notation.impurity(summarise(reading.data, algorithm))
        worked = working(reading.data, algorithm, base=base) if in_full else None
        best = _best_tests(reading.data, algorithm)
    if as_json:
        record = {"base": base, _key(notation): notation.in_unit(whole)}
        features = [_record(name, test, whole, notation) for name, test in best.items()]
        nodes = {"nodes": [_node_record(node, notation) for node in worked.nodes]} if worked else {}
        return deliver(json_text({**record, "features": features, **nodes}))
    if worked:
        return say(summary(reading), [str(worked)], drawn(worked.tree))
    unit = notation.unit.replace("base", "in base")
    total = f"{notation.name.capitalize()} {notation.figure(whole)} {unit}".rstrip()
    return say([*summary(reading), total], _table(best, whole, notation))


def _best_tests(data: Dataset[Hashable], algorithm: Algorithm) -> dict[str, Candidate | None]:
    """In the order of the columns. A constant one has none."""
    return dict.fromkeys(data.features) | {test.feature: test for test in splits(data, algorithm)}


def _table(best: dict[str, Candidate | None], whole: float, notation: Notation) -> list[str]:
    header = ["feature", "test", f"conditional {notation.name}", "gain"]
    header += ["split information", "gain ratio"] * bool(notation.unit)

    def line(feature: str, test: Candidate | None) -> list[str]:
        *scores, ratio = _scores(test, whole)
        cells = [shown(feature), _wording(test), *map(notation.figure, scores), f"{ratio:.6f}"]
        return cells[: len(header)]

    return aligned(header, map(line, best, best.values()), left=(0, 1))


def _scores(test: Candidate | None, whole: float) -> tuple[float, float, float, float]:
    if test is None:
        return whole, 0.0, 0.0, 0.0
    return test.conditional_impurity, test.gain, test.split_information, test.gain_ratio


def _wording(test: Candidate | None) -> str:
    match test and test.split:
        case Known():
            return "known or missing"
        case Categories(groups=groups, ordered=False) if max(map(len, groups)) == 1:
            return f"{len(groups)} values"
        case Categories() | Threshold() as split:
            return branch_text(split, 0, incomplete=False)
    return "none"


def _key(notation: Notation) -> str:
    return notation.name.lower().replace(" ", "_")


def _record(
    feature: str, test: Candidate | None, whole: float, notation: Notation
) -> dict[str, object]:
    after, gain, information, ratio = _scores(test, whole)
    return {
        "feature": feature,
        "test": _wording(test),
        "threshold": getattr(test and test.split, "threshold", None),
        f"conditional_{_key(notation)}": notation.in_unit(after),
        "gain": notation.in_unit(gain),
        "split_information": notation.in_unit(information),
        "gain_ratio": ratio,
    }


def _node_record(node: WorkedNode, notation: Notation) -> dict[str, object]:
    tests = [
        _record(test.feature, test, 0, notation)
        | {"branches": [{"weight": b.weight, "counts": b.counts} for b in test.branches]}
        for test in node.tried
    ]
    winner = node.winner and node.tried.index(node.winner)
    return {"path": node.path, "tests": tests, "winner": winner, "reason": node.reason}
