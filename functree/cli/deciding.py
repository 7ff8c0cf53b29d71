"""The options that say what a model is for: `--costs`, `--monotone` and `--positive`."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress

import click
from attrs import evolve, frozen

from functree.cli.models import positive_option
from functree.cli.options import grouped, text
from functree.data.dataset import Dataset
from functree.data.task import classes_of
from functree.explaining.wording import shown
from functree.files.table import matching
from functree.trees.decide import Costs, cost_matrix, position
from functree.values.algorithm import CART, Algorithm, Regression
from functree.values.matching import finder

# A name may hold commas and equals signs, as in "<=50K", so the number tells where it ends.
_ENTRY = re.compile(r"\s*(.+?)\s*=\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(?:,|\Z)", re.DOTALL)


@frozen
class Aims:
    """The three options as they were typed."""

    costs: Sequence[str] = ()
    monotone: Sequence[str] = ()
    positive: str | None = None

    def costs_among(self, labels: Sequence[Hashable]) -> Costs[Hashable]:
        """
        >>> Aims(["<=50K=2, a,b=0.5", "a,b:<=50K=3"]).costs_among(["<=50K", "a,b"])
        {'<=50K': 2, 'a,b': 0.5, ('a,b', '<=50K'): 3}
        """
        if list(self.costs) == ["balanced"]:
            return "balanced"
        find = finder("costs", zip(labels, range(len(labels)), strict=True))

        def outcome(name: str) -> Hashable:
            pairs = [(name[:i], name[i + 1 :]) for i, letter in enumerate(name) if letter == ":"]
            if find(name) is not None or not pairs:
                return name
            return max(pairs, key=lambda pair: sum(find(label) is not None for label in pair))

        entries = _entries("--costs", self.costs, "balanced, or a label and its cost, as in bad=5")
        return {outcome(name): cost for name, cost in entries} or None

    def costs_for(self, algorithm: Algorithm, data: Dataset[Hashable]) -> Costs[Hashable]:
        return self.costs_among(_labels_of(data, algorithm))

    def constrained(self, algorithm: Algorithm, data: Dataset[Hashable]) -> Algorithm:
        """With the signs. Wrong costs and classes are refused here, before the long part."""
        labels = _labels_of(data, algorithm)
        cost_matrix(self.costs_among(labels), dict.fromkeys(labels, 1))
        turned = self._positive_among(labels) == 0  # an algorithm's signs are the second label's
        if not self.monotone:
            return algorithm
        if not isinstance(algorithm, CART | Regression):
            raise click.UsageError(f"--monotone does not apply to {type(algorithm).__name__}.")
        entries = _entries("--monotone", self.monotone, "a column and 1 or -1, as in income=-1")
        if any(sign not in (-1, 0, 1) for _, sign in entries):
            raise click.UsageError("--monotone takes 1 or -1 for each column, as in income=-1.")
        signs = {matching(name, data.features): int(-s if turned else s) for name, s in entries}
        return evolve(algorithm, monotone=signs)

    def promises(self, algorithm: Algorithm, data: Dataset[Hashable]) -> list[str]:
        """The constraints in words, since a sign is easily given for the wrong class."""
        if not algorithm.monotone:
            return []
        which = self._positive_among(labels := _labels_of(data, algorithm))
        subject = f"The probability of {shown(labels[which])}" if labels[1:] else "The prediction"
        clauses = (
            f"never {'falls' if (sign > 0) == which else 'rises'} as {shown(feature)} rises"
            for feature, sign in algorithm.monotone
        )
        return [f"{subject} {'; '.join(clauses)}"]

    def _positive_among(self, labels: Sequence[Hashable]) -> int:
        return 1 if self.positive is None else position("positive", self.positive, labels)


costs_option = click.option(
    "--costs",
    type=text,
    multiple=True,
    metavar="LABEL=N|balanced",
    help="The cost of missing a class, or ACTUAL:PREDICTED=N. Other mistakes cost 1.",
)
_monotone_option = click.option(
    "--monotone",
    type=text,
    multiple=True,
    metavar="COLUMN=1|-1",
    help="As the column rises, the value or the probability of --positive never falls (1) or "
    "never rises (-1). Without --positive, that is the label which sorts second.",
)
# `aims`: an Aims
aim_options = grouped(
    "aims", lambda given: Aims(**given), costs_option, _monotone_option, positive_option
)


def _labels_of(data: Dataset[Hashable], algorithm: Algorithm) -> tuple[Hashable, ...]:
    return () if isinstance(algorithm, Regression) else classes_of(data).categories


def typed_number(typed: str) -> float:
    """A number that stays an int if it was typed as one."""
    return int(typed) if typed.lstrip("+-").isdigit() else float(typed)


def _entries(option: str, typed: Sequence[str], wanted: str) -> list[tuple[str, float]]:
    with suppress(ValueError):
        if all(value and not _ENTRY.sub("", value) for value in typed):
            return [(name, typed_number(n)) for value in typed for name, n in _ENTRY.findall(value)]
    raise click.UsageError(f"{option} is {' '.join(typed)!r}; give {wanted}.")
