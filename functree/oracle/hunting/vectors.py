"""A conformance suite: tables, with what the definitions say about each."""

import json
from collections.abc import Hashable, Iterator

from functree.explaining.condition import condition
from functree.exports.nested import to_dict
from functree.growing.grow import grow
from functree.oracle.checker.auditing import audit, pruning_loss
from functree.oracle.checker.candidates import Bounds, Contest, Cut, Scored
from functree.oracle.checker.setting import Setting
from functree.oracle.conventions import FUNCTREE, Conventions
from functree.oracle.hunting.protocol import request
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.tables import Tables
from functree.oracle.report import rounded
from functree.trees.path import pruning_path
from functree.trees.prune import cost
from functree.values.algorithm import ID3, J48, Algorithm, Regression, require_count
from functree.values.errors import ModelError, OptionError
from functree.values.tree import Node, Tree

Json = dict[str, object]


def suite(algorithms: tuple[Algorithm, ...], *, count: int, seed: int) -> list[Json]:
    """`count` cases for each algorithm. Half have missing values, and half of those weights."""
    require_count("count", count, least=1)
    if any(isinstance(algorithm, J48) for algorithm in algorithms):
        raise OptionError("J48 has no single score to list; choose another, or use check")
    quarter, cases = count // 4, []
    mix = (count - 2 * quarter, False, False), (quarter, True, False), (quarter, True, True)
    for algorithm in algorithms:
        for wanted, missing, weights in mix:
            tables = Tables(
                numbers=not isinstance(algorithm, ID3),
                missing=missing,
                weights=weights and "whole",
                regression=isinstance(algorithm, Regression),
                max_rows=16,
            )
            cases += [_case(sample, algorithm) for sample in tables.seeded(wanted, seed)]
    return cases


def _case(sample: Sample, algorithm: Algorithm) -> Json:
    """functree's trees are listed only once the audit has accepted them."""
    data = sample.dataset()
    tree, setting = grow(data, algorithm), Setting(data, algorithm, Conventions())
    pruned = []
    for step in pruning_path(tree):
        alpha = step.alpha
        report = audit(step.tree, data, algorithm, conventions=FUNCTREE, alpha=alpha, full=tree)
        if not report.ok:
            raise ModelError(f"functree fails its own audit: {report}; please report this")
        priced = {"alpha": alpha, "leaves": step.leaves, "cost": cost(step.tree, alpha=alpha)}
        pruned.append(priced | {"tree": _keyed(to_dict(step.tree))})
    return {
        "request": request(algorithm, sample.rows, sample.names, sample.weights),
        "nodes": list(_nodes(setting, tree)),
        "tree": _keyed(to_dict(tree)),
        "loss": pruning_loss(algorithm, 0, None, None),
        "pruned": pruned,
    }


def _nodes(setting: Setting, tree: Tree[Hashable]) -> Iterator[Json]:
    pending: list[tuple[Tree[Hashable], list[int], list[str]]]
    pending = [(tree, list(range(len(setting.data))), [])]
    while pending:
        top, rows, path = pending.pop()
        tally = setting.tally(rows)
        contest = Contest(setting, rows, setting.slack(tally, tally), Bounds(), {})
        yield {
            "path": path,
            "rows": rows,
            "impurity": rounded(contest.impurity / setting.weight(tally)),
            "features": [_test(contest, tied[0]) for tied in contest.leaders.values() if tied],
            "acceptable": [_test(contest, s) for s in contest.best if isinstance(top, Node)],
        }
        if isinstance(top, Node):
            cells = setting.cells[top.split.feature]
            for i, child in reversed(list(enumerate(top.children))):
                part = [row for row in rows if top.split.branch(cells[row]) == i]
                pending.append((child, part, [*path, str(condition(top.split, i))]))


def _test(contest: Contest, scored: Scored) -> Json:
    test, weight = scored.test, contest.setting.weight(contest.tally)
    information = contest.setting.entropy([part.weight for part in test.parts])
    how: Json = {"known": True} if test.how is None else {"groups": test.how}
    if isinstance(test.how, Cut):
        how = test.how._asdict()
    scores = {"gain": scored.gain / weight, "split_information": information / weight}
    if contest.setting.algorithm.criterion == "entropy":
        scores["gain_ratio"] = scored.gain / information
    return {"feature": test.feature, **how, **{k: rounded(v) for k, v in scores.items()}}


def _keyed(nested: object) -> object:
    """With JSON's keys. These trees are only a few levels deep."""
    if not isinstance(nested, dict):
        return nested
    return {k if isinstance(k, str) else json.dumps(k): _keyed(v) for k, v in nested.items()}
