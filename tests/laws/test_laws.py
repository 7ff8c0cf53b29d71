"""functree keeps each law, and each law fails once the code is broken on purpose."""

import math

import pytest
from attrs import evolve
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import functree as ft
from functree.oracle import laws, strategies
from functree.oracle.strategies import GREEDY, REGRESSIONS

ALL = (*strategies.ALL, *REGRESSIONS[1:])
CHOOSERS = (*GREEDY, *REGRESSIONS[1:])
CLASSIFIERS = [algorithm for algorithm in ALL if not isinstance(algorithm, ft.Regression)]
ALPHAS = st.sampled_from([0, 0.5, 1, 2]) | st.floats(0, 10)
REAL = {name: getattr(ft, name) for name in ft.__all__}


def problem(draw, among=ALL, **options):
    extras = {"counts": True, "ordered": True, "monotone": True}
    return draw(strategies.problems(among=among, **extras | options))


def grown(draw, among=ALL, **options):
    """Through `ft.grow` as it is now, broken or not."""
    data, algorithm = problem(draw, among, **options)
    return ft.grow(data, algorithm), data


def tree_and_row(draw, among):
    tree, data = grown(draw, among)
    return tree, draw(strategies.rows(data))


def priced(draw):
    tree = draw(strategies.built_trees(max_leaves=10))
    losses = [None, "gini", "misclassification"] if tree.schema.labels else [None]
    losses += [lambda leaf: leaf.rows**2 % 7 / 2, lambda leaf: leaf.rows * (leaf.rows - 1)]
    return tree, {"loss": draw(st.sampled_from(losses)), "prune": ft.prune}


def gain(draw):
    laws.gain_is_within_the_entropy(draw(strategies.datasets(weights=draw(st.booleans()))))


def entropy(draw):
    data = draw(strategies.datasets(weights=draw(st.booleans())))
    laws.gain_and_conditional_entropy_make_the_entropy(data)


def ratio(draw):
    laws.ratio_is_within_0_and_1(draw(strategies.datasets(weights=draw(st.booleans()))))


def best_split(draw):
    laws.every_split_is_best(*problem(draw), grow=ft.grow)


def counts(draw):
    laws.counts_add_up(grown(draw)[0])


def one_rule(draw):
    laws.exactly_one_rule_holds(*tree_and_row(draw, GREEDY))


def whole_row(draw):
    laws.a_row_is_shared_out_whole(*tree_and_row(draw, CLASSIFIERS))


def tables_and_rows(draw):
    tree, data = grown(draw)
    rows = draw(st.lists(strategies.rows(data), min_size=1, max_size=3))
    laws.a_table_is_predicted_as_its_rows_are(tree, rows)


def fitting(draw):
    laws.consistent_data_is_fitted(*problem(draw, CHOOSERS[:-1], monotone=False), grow=ft.grow)


def row_order(draw):
    data, algorithm = problem(draw, CHOOSERS)
    order = draw(st.permutations(range(len(data))))
    laws.row_order_changes_nothing(data, algorithm, order, grow=ft.grow)


def copies(draw):
    weighted = problem(draw, GREEDY, weights="whole", max_rows=12, counts=False)
    laws.a_whole_weight_is_so_many_copies(*weighted, grow=ft.grow)


def cases(draw):
    laws.a_count_is_so_many_copies(*problem(draw, GREEDY, weights="whole"), grow=ft.grow)


def monotone(draw):
    data, algorithm = problem(draw, [ft.CART(), *REGRESSIONS], limits=False, max_rows=20)
    tree = ft.grow(data, algorithm)
    pruned = draw(st.sampled_from(ft.pruning_path(tree))).tree
    for each in tree, pruned, ft.shrink(pruned, strength=draw(st.sampled_from([1, 10, 1000]))):
        laws.a_monotone_tree_is_monotone(each, dict(algorithm.monotone))


def lower_cost(draw):
    tree, options = priced(draw)
    laws.pruning_never_raises_the_cost(tree, draw(ALPHAS), **options)


def idempotent(draw):
    tree, options = priced(draw)
    laws.pruning_is_idempotent(tree, draw(ALPHAS), **options)


def nested(draw):
    tree, options = priced(draw)
    laws.pruning_is_nested(tree, [0, draw(ALPHAS), draw(ALPHAS), math.inf], **options)


def minimum(draw):
    tree, options = priced(draw)
    breakpoints = [step.alpha for step in ft.pruning_path(tree, loss=options["loss"])]
    laws.pruning_finds_the_minimum(tree, draw(ALPHAS | st.sampled_from(breakpoints)), **options)


def own_loss(draw):
    """A leaf's cost need not fall when it is split, nor be positive."""
    prices = draw(st.lists(st.integers(-5, 20), min_size=1, max_size=8))
    tree = draw(strategies.built_trees(regression=False, max_leaves=10))

    def loss(leaf):
        return prices[leaf.rows % len(prices)] / 4

    laws.pruning_finds_the_minimum(tree, draw(ALPHAS), loss=loss, prune=ft.prune)


def path(draw):
    tree, options = priced(draw)
    laws.the_path_is_what_pruning_gives(tree, **options)


def purity(draw):
    algorithm = draw(strategies.algorithms())
    tables = strategies.samples(regression=isinstance(algorithm, ft.Regression), weights=True)
    laws.nothing_is_mutated(draw(tables), algorithm, grow=ft.grow)


def round_trip(draw):
    laws.json_round_trips(grown(draw)[0])


def own_choice(draw):
    laws.choosing_the_best_test_is_growing(*problem(draw, CHOOSERS, monotone=False))


def unfolding(draw):
    laws.unfold_inverts_fold(draw(strategies.built_trees()))


def parts(draw):
    data, algorithm = problem(draw)
    for candidate in ft.splits(data, algorithm):
        laws.a_partition_loses_and_repeats_no_row(data, candidate.split)
        laws.a_partition_loses_and_repeats_no_row(data.take([0]), candidate.split)


def refitting(draw):
    tree, data = grown(draw, max_rows=20)
    if draw(st.booleans()):
        tree = ft.shrink(tree, strength=3)
    if tree.schema.labels and draw(st.booleans()):
        tree = ft.decide(tree, costs={tree.schema.labels[0]: 3})
    laws.refitting_on_the_training_data_changes_nothing(tree, data)


def any_tree(draw):
    return draw(strategies.built_trees() | strategies.trees(max_rows=12))


def same_labels(draw):
    laws.simplifying_changes_no_label(any_tree(draw))


def simplest(draw):
    laws.simplifying_is_idempotent(any_tree(draw))


def mapping(draw):
    def heavier(by):
        return lambda leaf: ft.Leaf(evolve(leaf.summary, weight=leaf.weight * 2 + by))

    tree = draw(strategies.built_trees())
    laws.mapping_leaves_keeps_identity_and_composition(tree, heavier(1), heavier(2))


def lens(draw):
    tree = draw(strategies.built_trees())
    path, other = draw(strategies.paths(tree)), draw(strategies.paths(tree))
    laws.at_reads_what_replace_wrote(tree, path, REAL["at"](tree, other))


def last_column_unseen(data, algorithm):
    blind = data.assign(data.features[-1], lambda _: 0.5)
    return REAL["grow"](blind, algorithm)


def one_row_too_many(data, algorithm):
    tree = REAL["grow"](data, algorithm)
    return evolve(tree, summary=evolve(tree.summary, weight=tree.weight + 1))


def folds_one_level(tree, *, alpha, loss=None):
    """Folds up the parents of leaves, once."""

    def node(node, below):
        twig = all(isinstance(child, ft.Leaf) for child in node.children)
        return REAL["prune"](node, alpha=alpha, loss=loss) if twig else evolve(node, children=below)

    return ft.fold(tree, lambda leaf: leaf, node)


def pruning_at(price):
    return lambda tree, *, alpha, loss=None: REAL["prune"](tree, alpha=price(alpha), loss=loss)


def pops_the_target(rows, **options):
    data = REAL["dataset"](rows, **options)
    rows[0].pop()
    return data


def overlooks_a_row(data, algorithm, choose):
    def afresh(rows, depth):
        return choose(rows.take(range(len(rows) - 1)) if depth else rows, depth)

    return REAL["grow_with"](data, algorithm, afresh)


def mirrored_unfold(seed, step):
    def mirrored(seed):
        made = step(seed)
        return (made[0], made[1][::-1], made[2]) if isinstance(made, tuple) else made

    return REAL["unfold"](seed, mirrored)


def loses_missing_values(data, split):
    known = ~data.column(split.feature).missing
    return REAL["partition"](data.take(known) if known.any() else data, split)


def cuts_agreeing_twigs(tree):
    """By their children's labels, though these may be nodes."""
    return ft.cut(tree, lambda node: len({child.label for child in node.children}) == 1)


def drops_one_level(tree):
    def twig(node):
        return all(isinstance(c, ft.Leaf) and c.label == node.label for c in node.children)

    return ft.cut(tree, twig)


BREAKS = {
    gain: ("gain", ft.split_information),
    entropy: ("gain", lambda *data, threshold: REAL["gain"](*data)),
    ratio: ("gain_ratio", ft.gain),
    own_choice: ("grow_with", overlooks_a_row),
    unfolding: ("unfold", mirrored_unfold),
    parts: ("partition", loses_missing_values),
    refitting: ("refit", lambda tree, data: REAL["refit"](tree, evolve(data, weights=None))),
    same_labels: ("simplify", cuts_agreeing_twigs),
    simplest: ("simplify", drops_one_level),
    mapping: ("map_leaves", lambda tree, f: REAL["map_leaves"](tree, lambda leaf: f(f(leaf)))),
    lens: ("replace", lambda tree, path, subtree: subtree if not path else tree),
    best_split: ("grow", last_column_unseen),
    counts: ("grow", one_row_too_many),
    one_rule: (
        "rules",
        lambda tree: [evolve(r, conditions=r.conditions[:1]) for r in REAL["rules"](tree)],
    ),
    whole_row: (
        "probabilities",
        lambda tree, row: {tree.label: max(REAL["probabilities"](tree, row).values())},
    ),
    tables_and_rows: ("predict_many", lambda tree, rows: REAL["predict_many"](tree, rows)[::-1]),
    fitting: ("grow", lambda data, algorithm: REAL["grow"](data, evolve(algorithm, min_gain=1e-9))),
    row_order: (
        "grow",
        lambda data, algorithm: REAL["grow"](data.take(range(len(data) - 1 or 1)), algorithm),
    ),
    copies: ("grow", lambda data, algorithm: REAL["grow"](evolve(data, weights=None), algorithm)),
    cases: ("grow", lambda data, algorithm: REAL["grow"](evolve(data, counts=None), algorithm)),
    monotone: ("grow", lambda data, algorithm: REAL["grow"](data, evolve(algorithm, monotone={}))),
    own_loss: ("prune", folds_one_level),
    lower_cost: ("prune", pruning_at(lambda alpha: 3 * alpha)),
    idempotent: ("prune", folds_one_level),
    nested: ("prune", pruning_at(lambda alpha: 1 / alpha if alpha else math.inf)),
    minimum: ("prune", folds_one_level),
    path: ("prune", pruning_at(lambda alpha: math.nextafter(alpha, 0))),
    purity: ("dataset", pops_the_target),
    round_trip: ("to_json", lambda tree: REAL["to_json"](REAL["prune"](tree, alpha=0))),
}


def run(law, **options):
    @settings(**options)
    @given(st.data())
    def test(data):
        law(data.draw)

    test()


@pytest.mark.parametrize("law", BREAKS, ids=lambda law: law.__name__)
def test_the_law_holds(law):
    run(law, max_examples=400 if law is best_split else 100)


@pytest.mark.parametrize("law", BREAKS, ids=lambda law: law.__name__)
def test_the_law_fails_when_the_code_is_broken(law, monkeypatch):
    monkeypatch.setattr(ft, *BREAKS[law])
    with pytest.raises(AssertionError):
        run(law, max_examples=2000, phases=[Phase.generate], report_multiple_bugs=False)
