"""Trees with every kind of test and awkward names, and rows that probe them."""

import math
import random
from datetime import date, datetime, timedelta
from enum import Enum, IntEnum, StrEnum

from attrs import evolve
from hypothesis import strategies as st

import functree as ft
from functree.oracle import strategies
from functree.predicting.cells import Query
from functree.predicting.many import leaf_numbers
from functree.values.cell import to_date, to_number
from functree.values.split import branch_count
from functree.values.tree import assemble

AWKWARD = (
    *("it's", 'R&D <"net">', "1,5 kg", "two\nlines", "back\\slash\\", "=1+1", "红", "&lt;\\N"),
    *("</script><b>", "'); DROP TABLE t; --", '"""', "`a` %s ? $1", "\x1b[31m", "cr\r", "NaN"),
)


class Colour(Enum):
    RED = 2
    GREEN = 1


class Size(IntEnum):
    SMALL = 1
    LARGE = 5


class Mood(StrEnum):
    GLAD = "glad"
    SAD = "sad"


NUMBER, MOMENT, TEXT, CODE, FLAG, DAY = FEATURES = (
    'a "b"',
    "it's",
    "名`%s",
    "select",
    "true",
    "d\\",
)
CATEGORIES = {
    TEXT: (*AWKWARD, "a", "A", "1", "007"),
    CODE: (-1, 0, 1, 7, 2**53 + 1),
    FLAG: (False, True),
    DAY: (date(1969, 12, 31), date(2024, 2, 29), date(2024, 3, 1)),
}
FLOATS = st.floats(allow_nan=False, allow_infinity=False) | st.decimals(-99, 99, places=3).map(
    float
)
_SECONDS = st.datetimes(datetime(1000, 1, 1), datetime(9000, 1, 1)).map(
    lambda moment: to_number(moment, dates=True)
)


def grown(x, y, algorithm=None, name="x", **options):
    return ft.grow(ft.dataset({name: x}, target=y, **options), algorithm or ft.CART())


def one_class_each(categories, other="other"):
    """A tree that gives "class i" for the i-th category, and "rest" for any other value."""
    labels = [f"class {i}" for i in range(len(categories))]
    return grown([*categories, *[other] * 3], [*labels, *["rest"] * 3], ft.ID3(), categorical="x")


# Categories, and texts that stand for them, each with the position of its category.
LOOSE = [
    (["New York", "it's"], {"new york": 0, "NEWYORK ": 0, "New\xa0York": 0, "\tIT'S\r\n": 1}),
    (["a", "A", " a", "b"], {"a": 0, "A": 1, " a": 2, "B": 3}),
    (["clerk", "Clerk", "né e", "Né e"], {"clerk ": 0, "\tClerk\xa0": 1, "ne\u0301\xa0e": 2}),
    (["007", "10", "0", "-3"], {"7": 0, "07.00": 0, " 010 ": 1, "000": 2, "-0.0": 2, "-3.0": 3}),
    (["0", "5"], {"0.0": 0, "-0": 0}),
    (["7", "07", "1E2", "100", "1.0.1", "1"], {"7": 0, "07": 1, "1e2": 2, "0100": 3, "1.0.1": 4}),
    (["Zürich", "Москва"], {"ZÜRICH": 0, "zu\u0308rich": 0, "москва": 1, "МОСКВА ": 1}),
    (["ΟΔΟΣ", "İzmir", "北京 市"], {"ΟΔΟΣ": 0, "οδος": 0, "İzmir": 1, "北京市\u3000": 2}),
    (["two\nlines", "thin\u2009space", " "], {"Two\nLines": 0, "thin\u2009space": 1, " ": 2}),
    (["2024-01-31", "12345678901234567890"], {"2024-01-31 00:00:00": 0, "12345678901234567890": 1}),
]
NEAR_MISSES = (None, "", "  ", "0a", "70", "7e0", "+7", "0.7", "7.01", "A ", "007", "zurich", "yes")


def adjusted(tree):
    """The tree, shrunk, with costs, or with a label that its counts would not choose."""
    labels, forms = tree.schema.labels, [tree, ft.shrink(tree)]
    if len(labels) > 1:
        forms += [ft.decide(form, costs={labels[-1]: 4}) for form in forms]

        def relabelled(leaf):
            return ft.Leaf(evolve(leaf.summary, label=labels[leaf.label == labels[0]]))

        def kept(node, below):
            return evolve(node, children=below)

        forms += [ft.fold(form, relabelled, kept) for form in forms]
    return st.sampled_from(forms)


def outputs(tree, rows):
    """The options of an exported program, each with what the library gives for the rows."""
    yield {}, [ft.predict(tree, row) for row in rows]
    yield {"output": "leaf"}, leaf_numbers(tree, Query(tree.schema, rows, None)).tolist()
    for label in tree.schema.labels[:3]:
        shares = [ft.probabilities(tree, row)[label] for row in rows]
        yield {"output": "probability", "of": label}, shares


def grown_trees(*algorithms):
    def of(algorithm):
        regression = isinstance(algorithm, ft.Regression)
        data = strategies.datasets(regression=regression, weights=True)
        return data.map(lambda data: ft.grow(data, algorithm))

    return st.sampled_from(algorithms or strategies.ALL).flatmap(of)


@st.composite
def _splits(draw, spreading):
    feature = draw(st.sampled_from([NUMBER, *FEATURES]))
    if feature in CATEGORIES:
        pool = st.sampled_from([None, *CATEGORIES[feature]])
        named = draw(st.lists(pool, min_size=2, max_size=5, unique=True))
        count = draw(st.integers(2, len(named)))
        groups = tuple(tuple(named[i::count]) for i in range(count))
        default = None if spreading else draw(st.integers(0, count - 1))
        return ft.Categories(feature, groups, default)
    if draw(st.integers(0, 5)) == 5:
        return ft.Known(feature)
    default = None if spreading else draw(st.integers(0, 1))
    if feature == MOMENT:
        return ft.Threshold(feature, draw(_SECONDS), default, dates=True)
    comparison = draw(st.sampled_from(["<=", "<=", "<", "float32", "weka"]))
    threshold = draw(FLOATS if comparison == "<=" else st.floats(-1e30, 1e30))
    return ft.Threshold(feature, threshold, default, comparison=comparison)


@st.composite
def made_trees(draw, spreading=False):
    """Any test anywhere, over the columns of FEATURES."""
    kinds = [AWKWARD, (-3, 0, 1, 2), (False, True)]
    labels = draw(st.sampled_from(kinds if spreading else [*kinds, ()]))
    schema, parts, awaited = ft.Schema(FEATURES, labels), [], 1
    while awaited:
        label = draw(st.sampled_from(labels) if labels else FLOATS)
        weight = draw(st.integers(1, 3))
        summary = ft.Summary(schema, label, weight, ((label, weight),) if labels else ())
        if not parts or (len(parts) < 12 and draw(st.booleans())):
            split = draw(_splits(spreading))
            parts.append((split, branch_count(split), summary))
            awaited += branch_count(split) - 1
        else:
            parts.append(ft.Leaf(summary))
            awaited -= 1
    return assemble(parts)


def probes(tree, count=60):
    """Rows of missing values, named and unseen categories, and the neighbours of thresholds."""
    pools = {name: [None, *CATEGORIES.get(name, ())] for name in tree.schema.features}
    for top in ft.subtrees(tree):
        match split := getattr(top, "split", None):
            case ft.Threshold(dates=True):
                steps = (timedelta(microseconds=n) for n in (-40, -1, 0, 1, 40))
                pools[split.feature] += [to_date(split.bound) + step for step in steps]
            case ft.Threshold(bound=x):
                near = [math.nextafter(x, -math.inf), x, math.nextafter(x, math.inf)]
                pools[split.feature] += [*near, split.threshold, math.nan]
            case ft.Known(feature):
                pools[feature] += [datetime(2000, 1, 1)] if feature == MOMENT else [0.0, math.nan]
            case ft.Categories(feature, groups):
                named = [category for group in groups for category in group]
                text = any(isinstance(category, str) for category in [*named, *pools[feature]])
                pools[feature] += [*named, *(["", "unseen"] if text else [])]
    choose = random.Random(0).choice
    return [{name: choose(pool) for name, pool in pools.items()} for _ in range(count)]


def chain(depth):
    """A tree of this depth that gives the parity of x, and goes deeper left and right in turn."""
    schema = ft.Schema(("x",), (0, 1))

    def leaf(x):
        return ft.Leaf(ft.Summary(schema, x % 2, 1, ((x % 2, 1),)))

    low = high = depth // 2
    tree = leaf(low)
    while high - low < depth:
        if (high - low) % 2:
            low -= 1
            split, children = ft.Threshold("x", low + 0.5, 1), (leaf(low), tree)
        else:
            high += 1
            split, children = ft.Threshold("x", high - 0.5, 0), (tree, leaf(high))
        odd = (high + 1) // 2 - low // 2
        counts = ((0, high - low + 1 - odd), (1, odd))
        label = max(counts, key=lambda pair: pair[1])[0]
        tree = ft.Node(split, children, ft.Summary(schema, label, high - low + 1, counts))
    return tree


def balanced(depth):
    """A full tree without counts that gives x itself, for whole x below 2 ** depth."""
    summary = ft.Summary(schema := ft.Schema(("x",), ()), 0.0)
    level = [ft.Leaf(ft.Summary(schema, float(x))) for x in range(2**depth)]
    for size in (2**i for i in range(depth)):
        level = [
            ft.Node(ft.Threshold("x", (i + 1) * size - 0.5, 0), (level[i], level[i + 1]), summary)
            for i in range(0, len(level), 2)
        ]
    return level[0]
