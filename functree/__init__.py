"""Exact decision trees as immutable values."""

from functree.data.building import dataset
from functree.data.dataset import Dataset
from functree.data.observation import Observation
from functree.exports import notebook as _notebook  # noqa: F401  (registers the display of trees)
from functree.growing.candidates import Candidate, candidates, splits
from functree.growing.compose import grow_with
from functree.growing.grow import grow
from functree.growing.parts import partition, summarise
from functree.growing.refit import refit
from functree.measures.importance import importances
from functree.measures.impurity import Loss
from functree.measures.information import (
    conditional_entropy,
    entropy,
    gain,
    gain_ratio,
    gini,
    split_information,
)
from functree.predicting.many import predict_many, probabilities_many
from functree.predicting.row import predict, probabilities
from functree.trees.decide import Costs, decide
from functree.trees.edit import at, cut, map_leaves, path_of, replace
from functree.trees.path import Step, pruning_path
from functree.trees.prune import cost, prune
from functree.trees.shrink import shrink
from functree.trees.simplify import simplify
from functree.trees.unfold import Sprout, unfold
from functree.values.algorithm import C45, CART, ID3, J48, Algorithm, Classifier, Regression
from functree.values.errors import (
    DataError,
    FunctreeError,
    FunctreeWarning,
    ModelError,
    OptionError,
)
from functree.values.forest import Forest, Model
from functree.values.split import Categories, Known, Split, Threshold
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Tree, depth, fold, leaves, subtrees

# These are imported when first used, which keeps the import of the package quick.
lazy from functree.explaining.condition import Among, Condition, Interval
lazy from functree.explaining.explain import Explanation, explain
lazy from functree.explaining.rules import Rule, rules
lazy from functree.explaining.working import Working, working
lazy from functree.explaining.working_nodes import WorkedNode
lazy from functree.exports.dot import to_dot
lazy from functree.exports.html import to_html
lazy from functree.exports.nested import to_dict
lazy from functree.exports.python import to_python
lazy from functree.exports.sql import to_sql
lazy from functree.exports.svg import to_svg
lazy from functree.exports.text import to_text
lazy from functree.files.features import read_features
lazy from functree.files.read import read
lazy from functree.selection.bagging import forest
lazy from functree.selection.default import default_algorithm
lazy from functree.selection.evaluation import evaluate
lazy from functree.selection.holdout import holdout
lazy from functree.selection.scores import LeafScore, Scores
lazy from functree.selection.tuning import Trial, Tuning, fit, tune
lazy from functree.selection.validation import cross_validate
lazy from functree.storage.document import to_json
lazy from functree.storage.saving import from_json, load, save

__all__ = [
    "C45",
    "CART",
    "ID3",
    "J48",
    "Algorithm",
    "Among",
    "Candidate",
    "Categories",
    "Classifier",
    "Condition",
    "Costs",
    "DataError",
    "Dataset",
    "Explanation",
    "Forest",
    "FunctreeError",
    "FunctreeWarning",
    "Interval",
    "Known",
    "Leaf",
    "LeafScore",
    "Loss",
    "Model",
    "ModelError",
    "Node",
    "Observation",
    "OptionError",
    "Regression",
    "Rule",
    "Schema",
    "Scores",
    "Split",
    "Sprout",
    "Step",
    "Summary",
    "Threshold",
    "Tree",
    "Trial",
    "Tuning",
    "WorkedNode",
    "Working",
    "at",
    "candidates",
    "conditional_entropy",
    "cost",
    "cross_validate",
    "cut",
    "dataset",
    "decide",
    "default_algorithm",
    "depth",
    "entropy",
    "evaluate",
    "explain",
    "fit",
    "fold",
    "forest",
    "from_json",
    "gain",
    "gain_ratio",
    "gini",
    "grow",
    "grow_with",
    "holdout",
    "importances",
    "leaves",
    "load",
    "map_leaves",
    "partition",
    "path_of",
    "predict",
    "predict_many",
    "probabilities",
    "probabilities_many",
    "prune",
    "pruning_path",
    "read",
    "read_features",
    "refit",
    "replace",
    "rules",
    "save",
    "shrink",
    "simplify",
    "split_information",
    "splits",
    "subtrees",
    "summarise",
    "to_dict",
    "to_dot",
    "to_html",
    "to_json",
    "to_python",
    "to_sql",
    "to_svg",
    "to_text",
    "tune",
    "unfold",
    "working",
]
