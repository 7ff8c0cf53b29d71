"""Exact decision trees as immutable values."""

from functree.exports.document import to_json
from functree.exports.nested import to_dict
from functree.exports.storage import from_json, load, save
from functree.exports.text import to_text
from functree.files.features import read_features
from functree.files.read import read
from functree.growing.grow import grow
from functree.growing.splits import Candidate, splits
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
from functree.predicting.condition import Among, Condition, Interval
from functree.predicting.explain import Explanation, explain
from functree.predicting.many import predict_many, probabilities_many
from functree.predicting.row import predict, probabilities
from functree.predicting.rules import Rule, rules
from functree.pruning.path import Step, pruning_path
from functree.pruning.prune import cost, prune
from functree.values.algorithm import C45, CART, ID3, J48, Algorithm, Classifier, Regression
from functree.values.dataset import Dataset, dataset
from functree.values.errors import DataError, FunctreeError, ModelError, OptionError
from functree.values.forest import Forest, Model
from functree.values.split import Categories, Known, Split, Threshold
from functree.values.tree import Leaf, Node, Schema, Summary, Tree, depth, fold, leaves, subtrees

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
    "DataError",
    "Dataset",
    "Explanation",
    "Forest",
    "FunctreeError",
    "Interval",
    "Known",
    "Leaf",
    "Loss",
    "Model",
    "ModelError",
    "Node",
    "OptionError",
    "Regression",
    "Rule",
    "Schema",
    "Split",
    "Step",
    "Summary",
    "Threshold",
    "Tree",
    "conditional_entropy",
    "cost",
    "dataset",
    "depth",
    "entropy",
    "explain",
    "fold",
    "from_json",
    "gain",
    "gain_ratio",
    "gini",
    "grow",
    "importances",
    "leaves",
    "load",
    "predict",
    "predict_many",
    "probabilities",
    "probabilities_many",
    "prune",
    "pruning_path",
    "read",
    "read_features",
    "rules",
    "save",
    "split_information",
    "splits",
    "subtrees",
    "to_dict",
    "to_json",
    "to_text",
]
