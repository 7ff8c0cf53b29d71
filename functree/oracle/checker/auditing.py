"""Judge a whole tree against the definition of an algorithm."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Literal, get_args

from functree.data.dataset import Dataset, require_dataset
from functree.data.source import Row
from functree.oracle.checker import growth, j48
from functree.oracle.checker.answers import prediction_faults, probability_faults
from functree.oracle.checker.place import Place
from functree.oracle.checker.problem import Problem
from functree.oracle.checker.size import best_first_faults, pruning_faults
from functree.oracle.checker.summaries import summary_faults
from functree.oracle.conventions import SKLEARN, WEKA, Conventions, require_conventions
from functree.oracle.readers.foreign import aligned, as_tree
from functree.oracle.report import Finding, Remark, Report, Unverified
from functree.values.algorithm import J48, Algorithm, Regression, require_algorithm, require_amount
from functree.values.errors import ModelError, OptionError
from functree.values.tree import Node, Tree, leaves, subtrees

# As in `measures`, from which the checker imports nothing.
Loss = Literal["entropy", "gini", "misclassification", "squared_error"]


def audit(
    tree: object,
    data: Dataset[Hashable],
    algorithm: Algorithm,
    *,
    conventions: Conventions | None = None,
    alpha: float | None = None,
    loss: Loss | None = None,
    full: object = None,
    predictions: Iterable[Hashable] | None = None,
    probabilities: Iterable[object] | None = None,
    rows: Iterable[Row] | None = None,
) -> Report:
    """Whether the algorithm may grow this tree from this data, however it breaks ties.

    `tree` is a functree tree, nested dictionaries or a fitted scikit-learn tree. Without
    `conventions`, a tree read from scikit-learn or Weka is held to that program's.
    With `alpha` the tree is a pruned one, and `full` the one that it was pruned from.
    `predictions` and `probabilities` are an implementation's answers for `rows`, or for the data.

    >>> from functree import ID3, dataset
    >>> data = dataset({"k": list("ppqq"), "n": list("mnmn"), "y": list("aabb")})
    >>> audit({"k": {"p": "a", "q": "b"}}, data, ID3()).ok
    True
    """
    require_dataset(data)
    require_algorithm(algorithm)
    loss = pruning_loss(algorithm, alpha, loss, full)
    require_conventions(conventions)
    if probabilities is not None and isinstance(algorithm, Regression):
        raise OptionError("Regression has no class probabilities; give predictions=")
    try:
        given = as_tree(tree, data, algorithm)
    except ModelError as error:
        if not isinstance(tree, Mapping):  # it is not one tree at all, which is the caller's slip
            raise
        return Report((Finding("structure", (), str(error), "a tree"),), (), 0)
    root = Place(aligned(given, data, algorithm))
    problem = Problem(data, algorithm, conventions or usual(tree, given, algorithm))

    remarks = list(_judged(problem, root, pruned=alpha is not None))
    if alpha is not None:
        grown = None
        if full is not None:
            grown = Place(aligned(as_tree(full, data, algorithm), data, algorithm))
            remarks += _judged(problem, grown, pruned=False)
        elif algorithm.max_leaves is not None:
            remarks.append(root.doubt("the order of tests under max_leaves; give the full tree"))
        price = Fraction(float(alpha)) if alpha < math.inf else Fraction(2**4000)
        remarks += pruning_faults(problem, root, grown, price, loss)
    if predictions is not None or probabilities is not None:
        asked = data.rows() if rows is None else list(rows)
        if predictions is not None:
            remarks += prediction_faults(problem, root, asked, predictions)
        if probabilities is not None:
            remarks += probability_faults(problem, root, asked, probabilities)
    distinct = dict.fromkeys(remarks)  # a pruned tree repeats the faults of the full one
    return Report(
        tuple(remark for remark in distinct if isinstance(remark, Finding)),
        tuple(remark for remark in distinct if isinstance(remark, Unverified)),
        len(root.below()),
    )


def _judged(problem: Problem, root: Place, *, pruned: bool) -> Iterator[Remark]:
    algorithm = problem.algorithm
    if isinstance(algorithm, J48):
        yield from j48.walk(problem, root, algorithm)
    else:
        yield from growth.walk(problem, root)
    places = root.below()
    if algorithm.max_leaves is None:
        yield from (place.unfinished for place in places if place.unfinished and not pruned)
    elif (size := len(leaves(root.tree))) > algorithm.max_leaves:
        yield root.fault("limit", f"{size} leaves", f"at most max_leaves, {algorithm.max_leaves}")
    elif not pruned:
        yield from best_first_faults(root, algorithm.max_leaves)
    counted = any(place.tree.weight for place in places)
    for place in places:
        yield from summary_faults(problem, place, counted=counted)


def usual(source: object, tree: Tree[Hashable], algorithm: Algorithm) -> Conventions:
    """Those of the program that the tree seems to come from."""
    if isinstance(algorithm, J48):
        printed = all(round(leaf.weight, 2) == leaf.weight for leaf in leaves(tree))
        return WEKA if printed else Conventions()
    splits = (top.split for top in subtrees(tree) if isinstance(top, Node))
    single = any(getattr(split, "comparison", None) == "float32" for split in splits)
    return SKLEARN if single or hasattr(getattr(source, "tree_", None), "value") else Conventions()


def pruning_loss(
    algorithm: Algorithm, alpha: float | None, loss: Loss | None, full: object
) -> Loss:
    suitable: tuple[Loss, ...] = get_args(Loss)
    suitable = suitable[3:] if isinstance(algorithm, Regression) else suitable[:3]
    if alpha is None and (loss is not None or full is not None):
        raise OptionError("loss= and full= describe a pruned tree; give its alpha= too")
    if alpha is not None:
        require_amount("alpha", alpha)
        if isinstance(algorithm, J48):
            raise OptionError("J48 prunes by confidence, not by alpha; leave out alpha=")
    if loss not in (None, *suitable):
        raise OptionError(f"loss is {loss!r}; give {' or '.join(map(repr, suitable))}")
    return loss or suitable[0]
