"""The class counts that Weka's printing leaves out, from the training data."""

import warnings
from collections.abc import Hashable

from functree.data.dataset import Dataset
from functree.oracle.checker import j48
from functree.oracle.checker.setting import Setting
from functree.oracle.checker.site import Site
from functree.oracle.conventions import WEKA
from functree.oracle.report import Finding
from functree.values.algorithm import J48
from functree.values.errors import FunctreeWarning, ModelError
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Tree

_ROUNDING = 0.011  # of a weight that is printed to two decimals


def recounted(tree: Tree[Hashable], data: Dataset[Hashable]) -> Tree[Hashable]:
    """The same tests and leaves, with the data's features, classes and counts."""
    setting, root = Setting(data, J48(), WEKA), Site(tree)
    for remark in j48.walk(setting, root, J48()):
        if isinstance(remark, Finding) and remark.kind == "structure":
            raise ModelError(f"the tree has {remark.found}; give the data that it was grown from")

    def spelt(label: Hashable) -> Hashable:
        if (code := setting.code(label)) is None:
            raise ModelError(f"the data has no class {label!r}; check its target=")
        return setting.labels[code]

    ends = (site for site in root.below() if isinstance(site.tree, Leaf))
    as_printed = tree.weight and any(abs(s.weight - s.tree.weight) > _ROUNDING for s in ends)
    schema = Schema(data.features, setting.labels)
    built: dict[Site, Tree[Hashable]] = {}
    for site in reversed(root.below()):
        top, weight = site.tree, float(site.weight)
        counts = {k: float(n) for k, n in zip(setting.labels, site.counts, strict=False) if n}
        if as_printed:
            printed, weight = {spelt(k): n for k, n in top.counts.items()}, top.weight
            counts = {k: printed[k] for k in setting.labels if k in printed}
        label = max(counts, key=counts.__getitem__, default=None)
        if isinstance(top, Leaf) and top.label is not None:
            label = spelt(top.label)
        summary = Summary(schema, label, weight, tuple(counts.items()))
        children = tuple(built.pop(child) for child in site.children)
        built[site] = Node(top.split, children, summary) if isinstance(top, Node) else Leaf(summary)
    if as_printed:
        message = (
            "the printed counts are not this data's, so they are kept; Weka had other rows, or "
            "held some back with -R"
        )
        warnings.warn(message, FunctreeWarning, stacklevel=3)
    return built[root]
