"""What an exported program gives at each leaf."""

from collections.abc import Hashable
from typing import Literal, get_args

from functree.trees.decide import position
from functree.trees.shares import given_shares
from functree.values.errors import OptionError, suggestion
from functree.values.flatten import arrays_of
from functree.values.tree import Tree, leaves

Output = Literal["label", "probability", "leaf"]


def answers(tree: Tree[Hashable], output: Output, of: Hashable) -> list[Hashable]:
    """In the order of `leaves`: the labels, the probabilities of the label `of`, or 1, 2, 3…"""
    if output not in (known := get_args(Output)):
        raise OptionError(f"output is {output!r:.60}; {suggestion(str(output), known)}")
    if output != "probability":
        if of is not None:
            raise OptionError("of= names the class of a probability; give output='probability'")
        return [leaf.label if output == "label" else i for i, leaf in enumerate(leaves(tree), 1)]
    if not (labels := tree.schema.labels):
        raise OptionError("a regression has no probabilities; its label is the predicted value")
    if of is None:
        raise OptionError(f"a probability needs of=, its class; {suggestion('', map(str, labels))}")
    arrays, k = arrays_of(tree), position("of", of, labels)
    return list(given_shares(arrays).table(k, k + 1)[arrays.is_leaf, 0].tolist())
