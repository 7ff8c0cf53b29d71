"""What the grower's kernels pass to each other.

Cells are known by their rank among their column's distinct values, with missing last. A *case* is
a row, or a part of one, in a node. A *key* packs a rank with a case; see `keys.py`. *Mass* is
weight as an integer, so that sums are the same in any order.
"""

from typing import NamedTuple

from functree.kernels.types import Bytes, Floats, Int32s, Ints

WEKA_TOLERANCE = 1e-6

ENTROPY = 0
GINI = 1
SQUARED_ERROR = 2
ABSOLUTE_ERROR = 3
POISSON = 4

# The forms of a test. Those of one threshold are in the order of the tie rule.
MISSING_RIGHT = 0
MISSING_LEFT = 1
NONE_MISSING = 2
SUBSET = 3
PREFIX = 4
MANY_WAY = 5


class Feature(NamedTuple):
    """`line` is its place among the presorted features, or -1.

    Each row's rank is in `codes`, up to 256 of them, or else in `ranks`. A presorted number needs
    neither, except for J48.
    """

    categorical: bool
    width: int  # how many ranks there are
    missing: int  # the rank of a missing value, or -1
    codes: Bytes
    ranks: Int32s
    values: Floats  # by row
    distinct: Floats  # by rank, if it has `codes` and for J48
    unusual: Int32s  # in a sparse column, the rows that lack the `usual` rank, by rank
    usual: int = -1
    line: int = -1
    sign: int = 0  # of a monotone feature


class Target(NamedTuple):
    """By row. `weight` is empty if all are 1.

    `copies` is how many rows each stands for, and is empty if that equals `weight`.
    """

    label: Int32s
    value: Floats
    weight: Floats
    copies: Floats
    classes: int  # 0 in regression
    whole_weights: bool
    exact: bool  # whether near ties are settled exactly: of classes, whole weights and no charge
    x_log_x: Ints  # n·log2(n) in fixed point


class Parameters(NamedTuple):
    criterion: int
    subsets: bool
    by_ratio: bool
    j48: bool
    monotone: bool
    charge: int  # which tests pay for their search; see charge.py
    max_depth: int
    min_split: float
    min_leaf: float
    min_gain: float
    many_values: float  # J48 leaves a column of so many categories out of its average gain
    breadth: int  # about how many cells a search reads for each case
    draws: int  # how many features a node of a forest chooses among, or 0 for all
    seed: int


class Problem(NamedTuple):
    features: list[Feature]
    target: Target
    parameters: Parameters


class CaseTable(NamedTuple):
    """The cases of some nodes, node after node. A split reorders its node's run in place.

    `parts` is the fraction of its row that each case is, and empty if no row is divided. `orders`
    has a line as long as `rows` for each presorted feature. There a node's run lists its cases by
    value, each as `2 * case`, plus 1 if it is the first of its value: half the room of keys.
    """

    rows: Int32s
    parts: Floats
    orders: Int32s


class Lineage(NamedTuple):
    """What a node has from those above it."""

    depth: int
    parent: int  # as `job << 32 | its place in that job's fragment`
    lower: float  # the bounds of its value in a monotone tree
    upper: float
    least_drop: float  # in impurity times weight, of any test above; see growing/best_first.py


class OpenNode(NamedTuple):
    """A node yet to be grown: a run of the cases in `sample`, on a `branch` of its parent."""

    sample: CaseTable
    start: int
    size: int
    branch: int
    lineage: Lineage


class Tally(NamedTuple):
    """A node's summary. Its deviations count in units of 2**`exponent`, as does `variance`."""

    weight: float
    rows: float
    label: float
    impure: bool
    classes: int = 0  # how many are present
    squared_error: float = 0.0
    own_error: float = 0.0  # the absolute error or the deviance, if that is the criterion
    variance: float = 0.0
    exponent: int = 0


class Logs(NamedTuple):
    """How the entropy of scaled masses is worked out."""

    scale: float  # multiplies a mass inside its logarithm
    negligible: float  # a mass below this has no entropy
    shift: int = 0  # if not 0, the scan interpolates in `x_log_x` at mass / 2**shift
    error: float = 0.0  # and may be off by so much


class Moments(NamedTuple):
    """In regression, a case's moment is its mass times its deviation, as an integer."""

    total: int = 0
    to_score: float = 1.0  # the factor from their sums to a score
    per_mass: float = 1.0  # the moment of a mass of 1 at a deviation of 1
    centre: float = 0.0  # the value at a deviation of 0
    step: float = 1.0  # and how much a deviation of 1 adds


class Scoring(NamedTuple):
    """How the tests of one node are scored."""

    criterion: int
    classes: int
    weight: float
    rows: float
    # Masses:
    weighted: bool  # whether any is other than 1
    scaled: bool  # whether they are `unit` times the weights, and not counts
    unit: float
    total: int
    min_mass: float  # that each branch needs
    # Scores:
    drop_per_score: float  # in impurity times weight
    perfect_score: float  # that of a test which leaves no impurity
    slack: float  # the most by which rounding can separate two equal scores
    # What each criterion needs besides:
    logs: Logs
    purity: float  # Gini's Σ N_k² / N
    moments: Moments


class Items(NamedTuple):
    """A run of keys. Each names a case, or the sum of all the cases of one rank and class."""

    keys: Ints
    size: int
    weighted: bool
    total: int  # of the masses


class Test(NamedTuple):
    """Tests sort in the order of the tie rule.

    For a threshold, `cut` is the last rank on the left. For a SUBSET, it has a bit for each
    category at the node. For a PREFIX, it is ordering × categories + the last place on the left.
    """

    column: int
    cut: int
    form: int
    score: float
    information: float  # the split information, on the scale of the score
    numerator: int = 0  # Gini's exact score is this fraction, less a constant
    denominator: int = 0
    middle: float = 0.0  # between the values of the two branches, in a monotone tree
    charge: float = 0.0  # the impurity per weight that was taken off the score, for the search


class Work(NamedTuple):
    """Buffers that one thread reuses from node to node.

    Each is named for its use in the search. Other steps borrow some, under a local name.
    """

    # By case, with any sums of cases after them:
    label: Int32s  # a class's place among those present
    mass: Ints
    moment: Ints
    # By case:
    weight: Floats
    deviation: Floats
    branch: Int32s
    place: Int32s
    previous: Int32s
    following: Int32s
    order: Int32s
    # By row of the table, if any column is sparse:
    case_of_row: Int32s
    # By item:
    keys: Ints
    spare: Ints
    scores: Floats
    numerators: Ints
    cuts: Ints
    passed: Ints  # the mass before each of `cuts`
    left_value: Floats
    right_value: Floats
    # By class:
    by_label: Floats  # these two are all zeros between uses
    seen: Ints  # whole weights, or else cases
    present: Int32s
    counts: Floats
    totals: Ints
    left: Ints
    terms: Ints
    # By rank, or by a digit of one:
    by_rank: Int32s
    # By column, a run of cases in which it was found to have one value:
    constant_from: Ints
    constant_to: Ints
    # By branch:
    sizes: Ints
    weights: Floats
    # Of the node being searched:
    tests: list[Test]
