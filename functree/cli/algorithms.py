"""The options that say which algorithm to grow, and within which limits."""

import warnings
from collections.abc import Callable, Hashable, Mapping
from typing import Any, get_args

import click
import numpy as np
from attrs import evolve, fields_dict, frozen

from functree.cli.deciding import typed_number
from functree.cli.options import grouped
from functree.data.column import Numeric
from functree.data.dataset import Dataset
from functree.selection.default import (
    CLASSIFIER,
    REGRESSION,
    default_algorithm,
    has_many_numbers,
    is_regression,
)
from functree.values.algorithm import (
    C45,
    CART,
    ID3,
    J48,
    Algorithm,
    Regression,
    RegressionCriterion,
)
from functree.values.errors import FunctreeWarning

ALGORITHMS: Mapping[str, type[Algorithm]] = {
    "id3": ID3,
    "c45": C45,
    "j48": J48,
    "cart": CART,
    "regression": Regression,
}


@frozen
class AlgorithmOptions:
    given: Mapping[str, Any]

    @property
    def named(self) -> bool:
        """Whether the options say which algorithm, and do not only limit the default."""
        return not self.given.keys() <= {*LIMITS, "charge"}

    def build(self, default: Algorithm) -> Algorithm:
        """The algorithm named, or else the one that the other options imply, or else `default`."""
        options = dict(self.given)
        if name := options.pop("algorithm", None):
            default = ALGORITHMS[name]()
        elif "criterion" in options:
            kind = Regression if options["criterion"] in get_args(RegressionCriterion) else CART
            default = default if isinstance(default, kind) else kind()
        elif options.keys() & {"confidence", "pruned"}:
            default = default if isinstance(default, J48) else J48()
        if stray := options.keys() - fields_dict(type(default)).keys():
            flag = "--unpruned" if min(stray) == "pruned" else f"--{min(stray)}"
            raise click.UsageError(f"{flag} does not apply to {type(default).__name__}.")
        return evolve(default, **options)

    def suited(self, data: Dataset[Hashable]) -> Algorithm:
        """With the default for this target, and a note where its numbers could be read two ways."""
        if self.named:
            numbers = self.given.get("criterion") in get_args(RegressionCriterion)
            return self.build(REGRESSION if numbers else CLASSIFIER)
        if is_regression(data) or not isinstance(target := data.target, Numeric):
            return self.build(default_algorithm(data))
        count, many = len(np.unique(target.values)), has_many_numbers(data)
        if count > 2:
            reading = (
                "so this is a regression; if they are classes, name it in categorical="
                if many
                else "taken as classes; to predict a number, use Regression"
            )
            message = f"{target.name!r} holds {count} different whole numbers, {reading}"
            warnings.warn(message, FunctreeWarning, stacklevel=1)
        return self.build(REGRESSION if many else CLASSIFIER)


LIMITS: Mapping[str, tuple[Callable[[str], float], str]] = {
    "max_depth": (int, "The most tests on a path."),
    "max_leaves": (int, "The most leaves."),
    "min_leaf": (typed_number, "The fewest rows, or least weight, in a branch."),
    "min_split": (typed_number, "The same, in a node that is split."),
    "min_gain": (typed_number, "The least drop in impurity for a split."),
}
ALGORITHM_NAME = click.Choice(list(ALGORITHMS), case_sensitive=False)
CHARGE = click.Choice(["categories", "all"])
CRITERION = click.Choice(["gini", "entropy", *get_args(RegressionCriterion)])

# `choice`: an AlgorithmOptions
algorithm_options = grouped(
    "choice",
    AlgorithmOptions,
    click.option("-a", "--algorithm", type=ALGORITHM_NAME, help="How tests are chosen."),
    click.option("--criterion", type=CRITERION, help="The impurity of CART, or of a regression."),
    click.option("--charge", type=CHARGE, help="Which tests pay for the search that found them."),
    click.option("--confidence", type=float, metavar="P", help="J48 prunes more if it is lower."),
    click.option(
        "--unpruned", "pruned", flag_value=False, default=None, help="J48 without its pruning."
    ),
    *(
        click.option(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=meaning)
        for name, (kind, meaning) in LIMITS.items()
    ),
)
