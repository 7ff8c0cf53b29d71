"""Exact decision trees as immutable values."""

from functree.files.read import read
from functree.predicting.condition import Among, Condition, Interval
from functree.predicting.explain import Explanation, explain
from functree.predicting.row import predict, probabilities
from functree.predicting.rules import Rule, rules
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
    "Model",
    "ModelError",
    "Node",
    "OptionError",
    "Regression",
    "Rule",
    "Schema",
    "Split",
    "Summary",
    "Threshold",
    "Tree",
    "dataset",
    "depth",
    "explain",
    "fold",
    "leaves",
    "predict",
    "probabilities",
    "read",
    "rules",
    "subtrees",
]
