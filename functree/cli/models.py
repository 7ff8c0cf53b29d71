"""`functree show`, `rules` and `export`: the commands that read a saved model."""

from collections.abc import Callable, Hashable
from pathlib import PurePath
from statistics import fmean
from typing import get_args

import click

import functree as ft
from functree.cli.options import json_option, output_option, piped
from functree.cli.scripts import deliver, json_text, require_apart
from functree.cli.terminal import aligned, drawn, say
from functree.explaining.wording import counted, shown, shown_share
from functree.exports.answers import Output
from functree.exports.dialects import Dialect
from functree.storage.document import MOST_BYTES
from functree.values.flatten import arrays_of
from functree.values.forest import Forest, Model, trees_of
from functree.values.tree import Tree, require_tree

_SUFFIXES = {
    ".txt": "text",
    ".json": "json",
    ".dot": "dot",
    ".gv": "dot",
    ".svg": "svg",
    ".html": "html",
    ".sql": "sql",
    ".py": "python",
}
# Each option of `export`, with its name in the library and the formats that take it.
_EXPORT_OPTIONS = {
    "dialect": ("dialect", ["SQL"]),
    "gives": ("output", ["SQL", "Python"]),
    "of": ("of", ["SQL", "Python"]),
    "show_depth": ("max_depth", ["text", "DOT", "SVG"]),
    "positive": ("positive", ["text", "DOT", "SVG", "HTML"]),
}
_MOST_IMPORTANCES = 20

_tree_option = click.option(
    "--tree", "number", type=click.IntRange(1), metavar="N", help="One tree of a forest, from 1."
)
depth_option = click.option(
    "--show-depth", type=click.IntRange(0), metavar="N", help="Show only this many levels."
)
positive_option = click.option(
    "--positive", metavar="LABEL", help="The class whose rate to show. [default: the rarer of two]"
)


def model_in(path: str, number: int | None = None) -> Model[Hashable]:
    model = ft.from_json(piped().read(MOST_BYTES + 1)) if path == "-" else ft.load(path)
    if number is None:
        return model
    trees = trees_of(model)
    if number > len(trees):
        raise click.UsageError(f"--tree is {number}, but the model has {len(trees)}.")
    return trees[number - 1]


def size(model: Model[Hashable]) -> dict[str, float]:
    if isinstance(model, Forest):
        leaves = fmean(size(tree)["leaves"] for tree in model.trees)
        return {"trees": len(model.trees), "leaves": leaves}
    arrays = arrays_of(model)
    return {"leaves": int(arrays.is_leaf.sum()), "depth": int(arrays.depth.max())}


def size_line(model: Model[Hashable]) -> str:
    found = size(model)
    leaves = counted(found["leaves"], "leaf", "leaves")
    if "trees" in found:
        return f"{counted(found['trees'], 'tree')} of {leaves} on average"
    return f"{leaves}, depth {found['depth']}"


def importances(model: Model[Hashable]) -> dict[str, float]:
    """Empty for an imported tree that carries no counts."""
    has_counts = isinstance(model, Forest) or model.weight
    return ft.importances(model) if has_counts else {}


def importance_table(model: Model[Hashable]) -> list[str]:
    used = [
        (shown(name), shown_share(share)) for name, share in importances(model).items() if share
    ]
    if len(used) > _MOST_IMPORTANCES:
        used[_MOST_IMPORTANCES:] = [(f"and {len(used) - _MOST_IMPORTANCES} more", "")]
    return aligned(["feature", "importance"], used) if used else []


def out_of_bag(forest: Forest[Hashable]) -> list[str]:
    if (score := forest.oob_score) is None:
        return []
    figure = f"accuracy {shown_share(score)}" if forest.schema.labels else f"R² {score:.3f}"
    return [f"Out-of-bag {figure}"]


@click.command()
@click.argument("model", default="-")
@depth_option
@positive_option
@_tree_option
@json_option
def show(
    model: str, show_depth: int | None, positive: str | None, number: int | None, as_json: bool
) -> None:
    """Print a saved model and its features' importances."""
    found = model_in(model, number)
    if as_json:
        names = {"features": found.schema.features, "labels": found.schema.labels}
        facts = {**names, **size(found), "importances": importances(found)}
        if isinstance(found, Forest):
            return deliver(json_text({**facts, "oob_score": found.oob_score}))
        text = ft.to_text(found, max_depth=show_depth, positive=positive)
        return deliver(json_text({**facts, "text": text}))
    if isinstance(found, Forest):
        return say([size_line(found), *out_of_bag(found)], importance_table(found))
    return say(drawn(found, show_depth, positive), [size_line(found)], importance_table(found))


@click.command()
@click.argument("model", default="-")
@_tree_option
@json_option
def rules(model: str, number: int | None, as_json: bool) -> None:
    """Print a saved tree as if-then rules, one for each leaf."""
    found = ft.rules(_one_tree(model_in(model, number), "rules"))
    if not as_json:
        return say(map(str, found))
    records = [
        {
            "leaf": leaf,
            "conditions": [{"feature": c.feature, "test": c.test} for c in rule.conditions],
            "prediction": rule.label,
            "rows": rule.leaf.summary.rows,
            "support": rule.support,
            "shares": rule.shares,
        }
        for leaf, rule in enumerate(found, 1)
    ]
    return deliver(json_text(records))


@click.command()
@click.argument("model", default="-")
@click.option(
    "-f",
    "--format",
    "--to",
    "kind",
    type=click.Choice(list(dict.fromkeys(_SUFFIXES.values())), case_sensitive=False),
    help="[default: by the output's suffix]",
)
@output_option
@click.option("--dialect", type=click.Choice(get_args(Dialect)), help="Of SQL. [default: sqlite]")
@click.option(
    "--gives",
    type=click.Choice(get_args(Output)),
    help="What SQL or Python gives for a row. [default: label, or with --of its probability]",
)
@click.option("--of", metavar="LABEL", help="The class whose probability SQL or Python gives.")
@depth_option
@positive_option
@_tree_option
def export(
    model: str,
    kind: str | None,
    output: str | None,
    number: int | None,
    **given: str | int | None,
) -> None:
    """Write a saved tree as a picture, a page, SQL or Python."""
    kind = kind or _SUFFIXES.get(PurePath(output or "").suffix.lower())
    if kind is None:
        raise click.UsageError(f"Give --format, or an --output ending in {', '.join(_SUFFIXES)}.")
    write: Callable[..., str] = getattr(ft, f"to_{kind}")
    options: dict[str, object] = {}
    for name, value in given.items():
        if value is None:
            continue
        option, kinds = _EXPORT_OPTIONS[name]
        if kind not in map(str.lower, kinds):
            flag = name.replace("_", "-")
            raise click.UsageError(f"--{flag} applies to {', '.join(kinds)} only.")
        options[option] = value
    if "of" in options:
        options.setdefault("output", "probability")
    if ("of" in options) != (options.get("output") == "probability"):
        raise click.UsageError("--gives probability goes with --of LABEL, and the others without.")
    require_apart(output, model)
    found = model_in(model, number)
    written = write(found if kind == "json" else _one_tree(found, "export"), **options)
    deliver(written.removesuffix("\n") + "\n", output)


def _one_tree(model: Model[Hashable], command: str) -> Tree[Hashable]:
    require_tree(model, command)
    assert not isinstance(model, Forest)
    return model
