"""The folds that J48 applies to a grown tree."""

from collections.abc import Hashable

from attrs import evolve

from functree.growing.weka.tolerance import EPSILON
from functree.trees.prune import with_children
from functree.values.summary import Summary
from functree.values.tree import Leaf, Node, Tree, fold

_NO_BETTER = 1e-3


def collapsed(tree: Tree[Hashable]) -> Tree[Hashable]:
    """Without the subtrees that misclassify as much of the training set as their root does."""

    def leaf(leaf: Leaf[Hashable]) -> tuple[Tree[Hashable], float]:
        return leaf, _errors(leaf.summary)

    def node(
        node: Node[Hashable], below: tuple[tuple[Tree[Hashable], float], ...]
    ) -> tuple[Tree[Hashable], float]:
        children, errors = zip(*below, strict=True)
        useless = sum(errors) >= _errors(node.summary) - _NO_BETTER
        return Leaf(node.summary) if useless else with_children(node, children), sum(errors)

    return fold(tree, leaf, node)[0]


def labelled(tree: Tree[Hashable]) -> Tree[Hashable]:
    """With near-tied votes going to the first class, and empty leaves taking their parent's."""

    def leaf(leaf: Leaf[Hashable]) -> Tree[Hashable]:
        summary = _voted(leaf.summary)
        return leaf if summary is leaf.summary else Leaf(summary)

    def node(node: Node[Hashable], below: tuple[Tree[Hashable], ...]) -> Tree[Hashable]:
        summary = _voted(node.summary)
        empty = Leaf(Summary(summary.schema, summary.label))
        children = tuple([child if child.summary.weight >= EPSILON else empty for child in below])
        return Node(node.split, children, summary)

    return fold(tree, leaf, node)


def _errors(summary: Summary[Hashable]) -> float:
    counts = summary.counts
    return summary.weight - max([count for _, count in counts]) if len(counts) > 1 else 0


def _voted(summary: Summary[Hashable]) -> Summary[Hashable]:
    if type(summary.weight) is int:
        return summary
    label, most = summary.schema.labels[0], 0.0
    for other, count in summary.counts:
        if count - most > EPSILON:
            label, most = other, count
    return summary if label is summary.label else evolve(summary, label=label)
