"""The options that say which algorithm to grow, and within which limits."""

from collections.abc import Callable, Mapping
from typing import Any

import click
from attrs import evolve, fields_dict, frozen

from functree.cli.options import grouped
from functree.values.algorithm import C45, CART, ID3, J48, Algorithm, Regression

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
        return not self.given.keys() <= LIMITS.keys()

    def build(self, default: Algorithm) -> Algorithm:
        """The algorithm named, or else the one that the other options imply, or else `default`."""
        options = dict(self.given)
        if name := options.pop("algorithm", None):
            default = ALGORITHMS[name]()
        elif "criterion" in options:
            default = default if isinstance(default, CART) else CART()
        elif options.keys() & {"confidence", "pruned"}:
            default = default if isinstance(default, J48) else J48()
        if stray := options.keys() - fields_dict(type(default)).keys():
            flag = "--unpruned" if min(stray) == "pruned" else f"--{min(stray)}"
            raise click.UsageError(f"{flag} does not apply to {type(default).__name__}.")
        return evolve(default, **options)


def amount(typed: str) -> float:
    """A number that stays an int if it was typed as one."""
    return int(typed) if typed.lstrip("-").isdigit() else float(typed)


LIMITS: Mapping[str, tuple[Callable[[str], float], str]] = {
    "max_depth": (int, "The most tests on a path."),
    "max_leaves": (int, "The most leaves; the best splits are made first."),
    "min_leaf": (amount, "The fewest rows in a branch."),
    "min_split": (amount, "The fewest rows in a node that is split."),
    "min_gain": (amount, "The least drop in impurity for a split."),
}
ALGORITHM_NAME = click.Choice(list(ALGORITHMS), case_sensitive=False)
CRITERION = click.Choice(["gini", "entropy"])

# `choice`: an AlgorithmOptions
algorithm_options = grouped(
    "choice",
    AlgorithmOptions,
    click.option("-a", "--algorithm", type=ALGORITHM_NAME, help="How tests are chosen."),
    click.option("--criterion", type=CRITERION, help="CART's impurity. [default: gini]"),
    click.option("--confidence", type=float, metavar="P", help="J48 prunes more if it is lower."),
    click.option(
        "--unpruned", "pruned", flag_value=False, default=None, help="J48 without its pruning."
    ),
    *(
        click.option(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=meaning)
        for name, (kind, meaning) in LIMITS.items()
    ),
)
