"""The calculation by hand of a whole tree, as text and as a notebook shows it."""

import math
from collections.abc import Hashable, Iterator
from html import escape
from typing import Generic, NamedTuple, final, overload

from attrs import evolve, field, frozen

from functree.data.dataset import Dataset
from functree.explaining.alignment import in_columns
from functree.explaining.wording import shown, shown_label, shown_weight, support
from functree.explaining.working_nodes import WorkedNode, worked_nodes
from functree.explaining.working_notation import Notation, branch_text
from functree.explaining.working_table import worked_table
from functree.growing.grow import grow
from functree.measures.information import require_base
from functree.values.algorithm import J48, Algorithm, Regression
from functree.values.errors import DataError
from functree.values.split import Split, Threshold
from functree.values.summary import L_co, Summary
from functree.values.tree import Node, Tree, leaves

_MOST_NOTEBOOK_LINES = 2000


class _Section(NamedTuple):
    heading: str
    table: list[list[str]]  # with its header, or empty where nothing was tried
    verdict: str


@final
@frozen
class Working(Generic[L_co]):
    """How `tree` was found: a `WorkedNode` for each place, parents first. Print it to read it."""

    algorithm: Algorithm
    tree: Tree[L_co] = field(repr=False)
    nodes: tuple[WorkedNode, ...] = field(repr=False)
    base: float = 2

    def __str__(self) -> str:
        paragraphs = [self._preface]
        for heading, table, verdict in self._sections():
            lines = in_columns(table, left=(0, 1)) if table else []
            paragraphs.append("\n  ".join([heading, *lines, verdict]))
        return "\n\n".join(paragraphs + self._pruning)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        pieces, room = [f"<pre>{escape(self._preface)}</pre>"], _MOST_NOTEBOOK_LINES
        for heading, table, verdict in self._sections():
            lines = "".join(map(_html_line, table[:room], range(room)))
            pieces.append(f"<p><b>{escape(heading)}</b></p><table>{lines}</table>")
            if (room := room - len(table) - 2) <= 0:
                pieces.append("<p>… Print the working to see the rest.</p>")
                break
            pieces.append(f"<p>{escape(verdict)}</p>")
        pieces += [f"<p>{escape(line)}</p>" for line in self._pruning]
        text = str(self).split("\n", _MOST_NOTEBOOK_LINES)[:_MOST_NOTEBOOK_LINES]
        # The class keeps a notebook from reading dollar signs in the data as mathematics.
        page = f'<div class="tex2jax_ignore mathjax_ignore">{"".join(pieces)}</div>'
        return {"text/html": page, "text/plain": "\n".join(text)}

    @property
    def _preface(self) -> str:
        impurity, unit = self._notation.name, self._notation.unit
        target = shown(self.tree.schema.target or "target")
        lines = [f"{self.algorithm!r} for {target}{unit and ', in '}{unit}"]
        lines.append(f"after = the mean {impurity} of the branches, weighted by their sizes")
        if is_j48 := isinstance(self.algorithm, J48):
            lines.append("charge = log(thresholds tried) / the node's size")
            lines.append("gain = (the known rows' entropy − after) × their share − charge")
        elif self.algorithm.charge:
            lines.append("charge = the cost of searching the feature's tests")
            lines.append(f"gain = the node's {impurity} − after − charge")
        else:
            lines.append(f"gain = the node's {impurity} − after")
        if self.algorithm.by_ratio:
            lines.append("split = the entropy of the sizes" + ", the missing rows' too" * is_j48)
            lines.append("ratio = gain / split")
        return "\n".join(lines)

    @property
    def _pruning(self) -> list[str]:
        grown, kept = sum(node.split is None for node in self.nodes), len(leaves(self.tree))
        if grown == kept:
            return []
        return [f"Pruning on estimated errors then takes the {grown} leaves down to {kept}."]

    def _sections(self) -> Iterator[_Section]:
        above: dict[tuple[int, ...], tuple[int, WorkedNode]] = {}
        for number, node in enumerate(self.nodes, 1):
            above[node.path], place = (number, node), "the root"
            if node.path:
                its_number, parent = above[node.path[:-1]]
                assert parent.split
                test = _branch_text(parent.split, node.path[-1], parent)
                place = f"under {its_number}, {shown(parent.split.feature)} {test}"
            heading = f"Node {number}, {place}: {self._described(node.summary)}"
            table = worked_table(node, self.algorithm, self._notation) if node.tried else []
            yield _Section(heading, table, _verdict(node))

    def _described(self, summary: Summary[Hashable]) -> str:
        if not summary.weight:
            return support(summary)
        counts = ", ".join(f"{shown(label)}: {shown_weight(n)}" for label, n in summary.counts)
        within = counts or f"{self._notation.average} {shown_label(summary)}"
        impurity = self._notation.figure(self._notation.impurity(summary))
        return f"{support(summary)} ({within}), {self._notation.name} {impurity}"

    @property
    def _notation(self) -> Notation:
        return Notation(self.algorithm.criterion, self.base)


@overload
def working(
    data: Dataset[Hashable], algorithm: Regression, *, base: float = 2
) -> Working[float]: ...
@overload
def working[L](data: Dataset[L], algorithm: Algorithm, *, base: float = 2) -> Working[L]: ...
def working(data: Dataset[Hashable], algorithm: Algorithm, *, base: float = 2) -> Working[Hashable]:
    """Every test tried at each node with its counts and scores, the winner, and why leaves stop.

    Entropies print in `base`. A working of more than 100,000 tests is refused.
    """
    require_base(base)
    tree = grown = grow(data, algorithm)
    error = tree.summary.squared_error
    if (
        algorithm.criterion == "squared_error"
        and isinstance(tree, Node)
        and not 0 < error < math.inf
    ):
        raise DataError(f"the variance of {data.target.name!r} is beyond a float; rescale it")
    if isinstance(algorithm, J48):
        grown = grow(data, evolve(algorithm, pruned=False))
    return Working(algorithm, tree, tuple(worked_nodes(grown, data, algorithm)), base)


def _branch_text(split: Split, branch: int, node: WorkedNode) -> str:
    return branch_text(split, branch, incomplete=split.feature in dict(node.missing))


def _verdict(node: WorkedNode) -> str:
    if node.split is None or node.winner is None:
        return f"A leaf, {shown_label(node.summary)}: {node.reason}."
    test, moved = shown(node.split.feature), ""
    if isinstance(node.split, Threshold):
        test += f" {_branch_text(node.split, 0, node)}"
        if node.split != node.winner.split:
            moved = "\n  Its threshold is the whole table's largest value up to the midpoint."
    return f"Test {test}: {node.reason}.{moved}"


def _html_line(cells: list[str], number: int) -> str:
    tag = "td" if number else "th"
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
