"""The class counts that Weka's printing leaves out, from the training data."""

import warnings
from collections.abc import Hashable

from functree.data.dataset import Dataset, require_dataset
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
    require_dataset(data)
    setting, root = Setting(data, J48(), WEKA), Site(tree)
    for remark in j48.walk(setting, root, J48()):
        if isinstance(remark, Finding) and remark.kind == "structure":
            raise ModelError(f"the tree has {remark.found}; give the data that it was grown from")
    ends = (site for site in root.below() if isinstance(site.tree, Leaf))
    if tree.weight and any(abs(site.weight - site.tree.weight) > _ROUNDING for site in ends):
        message = (
            "the printed counts are not this data's, so they are kept; Weka had other rows, or "
            "held some back with -R"
        )
        warnings.warn(message, FunctreeWarning, stacklevel=3)
        return tree
    schema = Schema(data.features, setting.labels)
    built: dict[Site, Tree[Hashable]] = {}
    for site in reversed(root.below()):
        top = site.tree
        counts = {k: float(n) for k, n in zip(setting.labels, site.counts, strict=False) if n}
        label = max(counts, key=counts.__getitem__, default=None)
        if isinstance(top, Leaf) and top.label is not None:
            if (code := setting.code(top.label)) is None:
                raise ModelError(f"the data has no class {top.label!r}; check its target=")
            label = setting.labels[code]
        summary = Summary(schema, label, float(site.weight), tuple(counts.items()))
        children = tuple(built.pop(child) for child in site.children)
        built[site] = Node(top.split, children, summary) if isinstance(top, Node) else Leaf(summary)
    return built[root]
