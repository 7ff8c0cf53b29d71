"""What the grower weighs at the root: each feature's best test, with its scores."""

from collections.abc import Hashable
from typing import final

import numpy as np
from attrs import frozen

from functree.data.dataset import Dataset
from functree.growing.choice import (
    best_of_each_column,
    exact_gain,
    exact_information,
    exact_ratio,
    stumps,
)
from functree.growing.criteria import CRITERIA
from functree.growing.frontier import Frontier, roots
from functree.growing.problem import Problem, prepare
from functree.growing.search import candidates
from functree.growing.weka.deciding import Weka
from functree.growing.weka.offers import WekaEntropy, offers
from functree.measures.exact import amount, nearest_float
from functree.measures.impurity import leaf_cost
from functree.values.algorithm import J48, Algorithm
from functree.values.split import Split
from functree.values.tree import Node
from functree.workers import in_turn, workers


@final
@frozen
class Candidate:
    """A test and its scores. Gain and impurity are in the algorithm's bits, Gini or variance."""

    split: Split
    gain: float
    split_information: float
    gain_ratio: float
    conditional_impurity: float

    @property
    def feature(self) -> str:
        return self.split.feature


def splits(data: Dataset[Hashable], algorithm: Algorithm) -> tuple[Candidate, ...]:
    """Each feature's best test, best first. A feature that has none is left out."""
    problem = prepare(data, algorithm)
    cases = roots([np.arange(len(data))], problem.weights)
    if isinstance(algorithm, J48):
        return _as_weka(problem, cases)
    criterion = CRITERIA[algorithm.criterion](problem, cases)
    with workers(problem.ranks.size) as each:
        found = candidates(criterion, cases, each, None, every_column=True)
    best = stumps(problem, cases, best_of_each_column(criterion, cases, found))
    merit = exact_ratio if algorithm.by_ratio else exact_gain
    ranked = sorted(best, key=lambda stump: -merit(problem, stump))
    return tuple(_scored(problem, stump) for stump in ranked)


def _scored(problem: Problem, stump: Node[Hashable]) -> Candidate:
    weight, loss = amount(stump.weight), problem.algorithm.criterion
    gained, information = exact_gain(problem, stump), exact_information(stump)
    remainder = sum(leaf_cost(child.summary, loss) for child in stump.children)
    return Candidate(
        stump.split,
        gain=nearest_float(gained, weight),
        split_information=nearest_float(information, weight),
        gain_ratio=nearest_float(gained, information) if information else 0.0,
        conditional_impurity=nearest_float(remainder, weight),
    )


def _as_weka(problem: Problem, cases: Frontier) -> tuple[Candidate, ...]:
    """Its choice comes first, though a feature of less than average gain may have more ratio."""
    weka, criterion = Weka(problem, cases.rows), WekaEntropy(problem, cases)
    found = offers(criterion, cases, in_turn)
    chosen, ratios = weka.choices(found, found.admissible)[0], found.ratio[0].tolist()
    lanes = found.admissible[0].nonzero()[0].tolist()
    lanes.sort(key=lambda lane: (lane != chosen, -ratios[lane], problem.position[lane]))
    entropy = float(criterion.impurity[0] / criterion.per_bit / cases.weight[0])
    return tuple(
        Candidate(
            weka.split(lane, found.low[0, lane], found.high[0, lane]),
            gain=(gain := float(found.gain[0, lane])),
            split_information=float(found.information[0, lane]),
            gain_ratio=ratios[lane],
            conditional_impurity=entropy - gain,
        )
        for lane in lanes
    )
