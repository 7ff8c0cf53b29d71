"""`functree gains`: the table in which a textbook works out the first split."""

import math
from collections.abc import Hashable

import click
from attrs import asdict, frozen

from functree.cli.columns import loaded, summary
from functree.cli.options import DataOptions, data_options, json_option
from functree.cli.scripts import deliver, json_text
from functree.cli.terminal import aligned, progress, say
from functree.data.dataset import Dataset
from functree.explaining.wording import shown, shown_threshold
from functree.growing.candidates import Candidate, splits
from functree.measures.information import entropy
from functree.values.algorithm import ID3
from functree.values.split import Known, Threshold

_SCORES = ("conditional_entropy", "gain", "split_information", "gain_ratio")


@frozen
class _Line:
    feature: str
    test: str
    threshold: float | None
    conditional_entropy: float
    gain: float = 0.0
    split_information: float = 0.0
    gain_ratio: float = 0.0


def number_or_e(typed: str) -> float:
    return math.e if typed == "e" else float(typed)


@click.command()
@click.argument("file", default="-")
@click.option(
    "--base", type=number_or_e, default="2", metavar="N", help="Of the logarithms: 2, e or 10."
)
@json_option
@data_options
def gains(file: str, base: float, as_json: bool, source: DataOptions) -> None:
    """Show each feature's entropy, gain and gain ratio.

    A numeric feature is scored at its best threshold. As in ID3, a column of up to 10 whole
    numbers is scored by value, unless it is named in --numeric.
    """
    reading = loaded(source, file)
    whole = entropy(reading.data, base=base)
    with progress("scoring"):
        lines = _lines(reading.data, whole, math.log2(base))
    if as_json:
        return deliver(
            json_text({"base": base, "entropy": whole, "features": [*map(asdict, lines)]})
        )
    unit = {2: "bits", math.e: "nats"}.get(base, f"in base {base:g}")
    header = ["feature", "test", *(score.replace("_", " ") for score in _SCORES)]
    rows = (
        [shown(line.feature), line.test, *(f"{getattr(line, score):.6f}" for score in _SCORES)]
        for line in lines
    )
    return say(
        [*summary(reading), f"Entropy {whole:.6f} {unit}"], aligned(header, rows, left=(0, 1))
    )


def _lines(data: Dataset[Hashable], whole: float, bits: float) -> list[_Line]:
    """In the order of the columns. A constant one has no test, and gains nothing."""
    best = {candidate.feature: _line(candidate, bits) for candidate in splits(data, ID3())}
    return [best.get(feature, _Line(feature, "none", None, whole)) for feature in data.features]


def _line(candidate: Candidate, bits: float) -> _Line:
    threshold = None
    match split := candidate.split:
        case Threshold():
            test, threshold = f"<= {shown_threshold(split)}", split.threshold
        case Known():
            test = "known or missing"
        case _:
            test = f"{len(split.groups)} values"
    in_bits = candidate.conditional_impurity, candidate.gain, candidate.split_information
    conditional, gain, information = (score / bits for score in in_bits)
    return _Line(
        split.feature, test, threshold, conditional, gain, information, candidate.gain_ratio
    )
