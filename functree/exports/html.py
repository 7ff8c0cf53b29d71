"""A tree as one web page that needs no network."""

import json
import math
from collections.abc import Hashable, Iterable, Iterator
from html import escape
from itertools import batched, starmap
from string import Template
lazy from importlib.resources import files

from functree.data.dataset import Dataset, require_dataset
from functree.explaining.wording import shown, shown_label, shown_number, shown_share
from functree.exports.captions import Captions, branch_test, composition
from functree.exports.lettering import FONT, require_font
from functree.exports.outline import Place, outline
from functree.exports.palette import Palette
from functree.exports.plot import plot
from functree.exports.stages import Stages, stages
from functree.measures.impurity import Loss
from functree.storage.joining import AT_ONCE
from functree.values.errors import ModelError
from functree.values.split import Categories
from functree.values.tree import Tree


def to_html(
    tree: Tree[Hashable],
    *,
    data: Dataset[Hashable] | None = None,
    loss: Loss | None = None,
    positive: Hashable = None,
    title: str = "Decision tree",
    font: str = FONT,
) -> str:
    """A page with collapsible nodes, a slider over the pruning path, and a plot of error against α.

    The plot shows the Brier score or the RMSE, in training and on `data` if that is given. Only
    the scores go into the page, not the rows. Its size is O(nodes).
    """
    places = outline(tree, "to_html")
    require_font(font)
    captions = Captions(tree, positive)
    palette = Palette(captions, places)
    content = {
        "places": _list(_place(place, captions, palette) for place in places),
        "legend": _list(palette.legend()),
        "notes": _list(captions.notes(places)),
        "shaded": [_json(not captions.mixed)],
        "stages": _list([]),
    }
    picture = ""
    if data is not None:
        require_dataset(data)
    if tree.weight:
        picture, described = _pruning(path := stages(tree, loss, data), loss)
        content |= {"stages": _list(described), "cutAt": _list(path.cut_at.data)}
    elif data is not None:
        raise ModelError("this tree carries no counts, so it has no pruning path; leave out data=")
    assets = {
        kind: (files(__package__) / "page" / f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    }
    assets |= {"title": escape(str(title)), "subject": escape(captions.title)}
    before, after = (
        Template(half).substitute(assets, font=escape(font), plot=picture)
        for half in assets["html"].split("$content")
    )
    pieces = [before]
    for i, (name, value) in enumerate(content.items()):
        pieces += [f'{"," if i else "{"}"{name}":', *value]
    return "".join([*pieces, "}", after])


def _list(items: Iterable[object]) -> list[str]:
    """The pieces of a JSON list, whose items are never all held at once."""
    batches = batched(items, AT_ONCE, strict=False)
    pieces = [text for batch in batches for text in (",", _json(batch)[1:-1])]
    return ["[", *pieces[1:], "]"]


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), check_circular=False)
    return text.replace("<", "\\u003c")  # so that no name can end the script element


def _place(place: Place, captions: Captions, palette: Palette) -> list[object]:
    """In the order in which page.js unpacks it."""
    summary, feature, test, whole = place.summary, captions.target, "", ""
    if place.branch:
        feature, test = shown(place.branch[0].feature), branch_test(*place.branch)
        if isinstance(place.branch[0], Categories):
            whole = branch_test(*place.branch, whole=True)
    as_leaf = captions.evidence(summary, leaf=True)  # as pruning may leave it
    return [
        place.parent,
        feature,
        test,
        whole if whole != test else "",
        shown_label(summary),
        palette.fill(summary, leaf=True),
        captions.evidence(summary, leaf=False) if place.split else as_leaf,
        as_leaf if place.split else "",
        composition(summary) if captions.has_counts else "",
        [(colour, round(share, 4)) for colour, share in palette.bar(summary) if share > 1e-3],
    ]


def _pruning(path: Stages, loss: Loss | None) -> tuple[str, Iterator[dict[str, object]]]:
    """The plot of the first measure, and what the page says at each stage."""
    measure, series = next(iter(path.errors.items()))
    picture, xs = plot([alpha or 0.0 for alpha in path.alphas], series, measure)
    option = f", loss={'loss' if callable(loss) else repr(loss)}" if loss else ""

    def described(i: int, alpha: float | None) -> dict[str, object]:
        figures = {"α": "none" if alpha is None else f"{alpha:.4g}", "leaves": path.leaves.item(i)}
        for measure, series in path.errors.items():
            figures |= {
                f"{rows} {measure}": _figure(measure, e.item(i)) for rows, e in series.items()
            }
        exact = "math.inf" if alpha == math.inf else repr(alpha)
        code = "tree  # not pruned" if alpha is None else f"ft.prune(tree, alpha={exact}{option})"
        return {"x": xs[i], "figures": figures, "code": code}

    return picture, starmap(described, enumerate(path.alphas))


def _figure(measure: str, error: float) -> str:
    if not math.isfinite(error):
        return "too large"
    if measure == "error":
        return shown_share(error)
    return f"{error:.4f}" if measure == "Brier score" else shown_number(float(f"{error:.4g}"))
