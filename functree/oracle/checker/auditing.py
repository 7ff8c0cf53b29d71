"""Judge a whole tree against the definition of an algorithm."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Literal, get_args

from attrs import fields

from functree.data.dataset import Dataset, require_dataset
from functree.data.source import Row
from functree.oracle.checker import growth, j48
from functree.oracle.checker.answers import prediction_faults, probability_faults
from functree.oracle.checker.setting import Setting
from functree.oracle.checker.site import Site
from functree.oracle.checker.size import best_first_faults, pruning_faults
from functree.oracle.checker.summaries import summary_faults
from functree.oracle.conventions import SKLEARN, WEKA, Conventions, require_conventions
from functree.oracle.readers.foreign import as_tree, in_terms_of
from functree.oracle.report import Finding, Remark, Report, Unverified
from functree.values.algorithm import J48, Algorithm, Regression, require_algorithm, require_amount
from functree.values.errors import ModelError, OptionError
from functree.values.tree import Leaf, Node, Tree, leaves, subtrees

# As in `measures`, from which the checker imports nothing.
Loss = Literal["entropy", "gini", "misclassification", "squared_error", "absolute_error", "poisson"]
_UNDERSTOOD = {"max_depth", "max_leaves", "min_leaf", "min_split", "min_gain"}
_UNDERSTOOD |= {"criterion", "monotone", "pruned", "confidence"}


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
    require_understood(algorithm)
    loss = pruning_loss(algorithm, alpha, loss, full)
    require_conventions(conventions)
    if probabilities is not None and isinstance(algorithm, Regression):
        raise OptionError("Regression has no class probabilities; give predictions=")
    signs = getattr(tree, "monotonic_cst", None)
    if signs is not None and any(signs) and not all(signs):
        raise OptionError(
            "scikit-learn clips values at tests of free features; constrain all or none"
        )
    try:
        given = as_tree(tree, data, algorithm)
    except ModelError as error:
        if not isinstance(tree, Mapping):  # it is not one tree at all, which is the caller's slip
            raise
        return Report((Finding("structure", (), str(error), "a tree"),), (), 0)
    root = Site(in_terms_of(given, data, algorithm))
    setting = Setting(data, algorithm, conventions or usual(tree, given, algorithm))

    remarks = list(_judged(setting, root, pruned=alpha is not None))
    if alpha is not None:
        grown = None
        if full is not None:
            grown = Site(in_terms_of(as_tree(full, data, algorithm), data, algorithm))
            remarks += _judged(setting, grown, pruned=False)
        elif algorithm.max_leaves is not None:
            remarks.append(root.doubt("the order of tests under max_leaves; give the full tree"))
        price = Fraction(float(alpha)) if alpha < math.inf else Fraction(2**4000)
        remarks += pruning_faults(setting, root, grown, price, loss)
    if not _relabelled(root) and (predictions is not None or probabilities is not None):
        asked = data.rows() if rows is None else list(rows)
        if predictions is not None:
            remarks += prediction_faults(setting, root, asked, predictions)
        if probabilities is not None:
            remarks += probability_faults(setting, root, asked, probabilities)
    distinct = dict.fromkeys(remarks)  # a pruned tree repeats the faults of the full one
    return Report(
        tuple(remark for remark in distinct if isinstance(remark, Finding)),
        tuple(remark for remark in distinct if isinstance(remark, Unverified)),
        len(root.below()),
    )


def _judged(setting: Setting, root: Site, *, pruned: bool) -> Iterator[Remark]:
    algorithm = setting.algorithm
    if isinstance(algorithm, J48):
        yield from j48.walk(setting, root, algorithm)
    else:
        yield from growth.walk(setting, root)
    if algorithm.max_leaves is None:
        yield from (site.unfinished for site in root.below() if site.unfinished and not pruned)
    elif (size := len(leaves(root.tree))) > algorithm.max_leaves:
        allowed = f"at most max_leaves, {algorithm.max_leaves}"
        yield root.fault("limit", f"{size} leaves", allowed, rule="max_leaves")
    elif not pruned:
        yield from best_first_faults(root, algorithm.max_leaves)
    if how := _relabelled(root):
        yield root.doubt(f"its labels and predictions, as it was {how}; audit the tree as grown")
    yield from summary_faults(setting, root, labels=not how)


def _relabelled(root: Site) -> str:
    summary = root.tree.summary
    shrunk = summary.schema.strength or summary.shares or summary.unshrunk is not None
    return "shrunk" if shrunk else "decided by costs" if summary.schema.costs else ""


def require_understood(algorithm: Algorithm) -> None:
    require_algorithm(algorithm)
    for option in fields(type(algorithm)):
        if option.name not in _UNDERSTOOD and getattr(algorithm, option.name) != option.default:
            raise OptionError(
                f"the oracle cannot judge trees grown with {option.name}=; leave it out"
            )


def usual(source: object, tree: Tree[Hashable] | None, algorithm: Algorithm) -> Conventions:
    """The conventions of the program that the tree seems to come from."""
    sites = [] if tree is None else list(subtrees(tree))
    if isinstance(algorithm, J48):
        printed = all(round(top.weight, 2) == top.weight for top in sites if isinstance(top, Leaf))
        return WEKA if printed else Conventions()
    splits = (top.split for top in sites if isinstance(top, Node))
    single = any(getattr(split, "comparison", None) == "float32" for split in splits)
    return SKLEARN if single or hasattr(getattr(source, "tree_", None), "value") else Conventions()


def pruning_loss(
    algorithm: Algorithm, alpha: float | None, loss: Loss | None, full: object
) -> Loss:
    suitable: tuple[Loss, ...] = get_args(Loss)[:3]
    if isinstance(algorithm, Regression):
        suitable = tuple(dict.fromkeys((algorithm.criterion, "squared_error")))
    if alpha is None and (loss is not None or full is not None):
        raise OptionError("loss= and full= describe a pruned tree; give its alpha= too")
    if alpha is not None:
        require_amount("alpha", alpha)
        if isinstance(algorithm, J48):
            raise OptionError("J48 prunes by confidence, not by alpha; leave out alpha=")
    if loss not in (None, *suitable):
        raise OptionError(f"loss is {loss!r}; give {' or '.join(map(repr, suitable))}")
    return loss or suitable[0]
