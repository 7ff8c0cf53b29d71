"""Near ties that the kernels cannot prove equal, settled from the counts in exact arithmetic."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import pairwise

from functree.growing.problem import open_children
from functree.kernels.fragments import Fragment
from functree.kernels.growth import grow_nodes, leading_columns, slack_of, split_node
from functree.kernels.records import GINI, CaseTable, OpenNode, Problem, Test
from functree.measures.exact import Amount
from functree.measures.impurity import Loss, impurity


def best_exactly(problem: Problem, node: OpenNode, tests: Iterable[Test]) -> Test:
    """The first of largest gain; or the first of largest ratio among each column's such."""
    loss: Loss = "gini" if problem.parameters.criterion == GINI else "entropy"

    @cache
    def gain_and_information(test: Test) -> tuple[Amount, Amount]:
        top, below = tried(problem, node, test)
        counts = below.count_weight.tolist()
        after = sum(impurity(counts[a:b], loss) for a, b in pairwise(below.count_start.tolist()))
        gain = impurity(top.count_weight.tolist(), loss) - after
        return gain, impurity(below.weight.tolist(), "entropy")

    def gain(test: Test) -> Amount:
        return gain_and_information(test)[0]

    in_order = sorted(map(Test._make, tests))
    if not problem.parameters.by_ratio:
        return max(in_order, key=gain)
    runs = leading_columns(in_order, slack_of(problem, node))
    offers = [max(in_order[start:stop], key=gain) for start, stop in runs]
    return max(offers, key=lambda test: Fraction(*gain_and_information(test)))


def tried(problem: Problem, node: OpenNode, test: Test) -> tuple[Fragment, Fragment]:
    """The node split by this test, and its children as leaves. Its cases stay where they are."""
    rows, parts, orders = node.sample
    copy = node._replace(sample=CaseTable(rows.copy(), parts.copy(), orders))
    parameters = problem.parameters._replace(
        max_depth=node.lineage.depth + 1, min_gain=0, many_values=float("inf")
    )
    problem = problem._replace(parameters=parameters)
    top, division = split_node(problem, copy, [test._replace(score=1, information=1)], 0)
    children = open_children(division)
    return Fragment._make(top), Fragment._make(grow_nodes(problem, children[::-1], 1, 0)[0])
