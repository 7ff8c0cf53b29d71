"""The library's messages in the command's own words."""

import re

_QUOTED = r"""(?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_KEYWORDS = (
    "target|categorical|numeric|ignore|weights|encoding|separator|decimal|dates|missing|header|"
    "skip|sheet|max_depth|max_leaves|min_leaf|min_split|min_gain|confidence|criterion|alpha|loss|"
    "strength|costs|score|monotone|positive|quotes|footer|"
    "counts|groups|time|ordered|folds|seed|trees|features|threads|base|dialect|of|keep"
)
_PHRASES = {
    "header=True": "--header",
    "header=False": "--no-header",
    "quotes=True": "--quotes",
    "quotes=False": "--no-quotes",
    "ignore_identifiers=False": "--keep-identifiers",
    "use Regression": "use --algorithm regression",
    "Regression()": "--algorithm regression",
    "such as CART": "such as --algorithm cart",
    "use grow": "use fit",
    "as in CART()": "as in --algorithm cart",
    "pick one from its .trees": "pick one with --tree",
    "use to_python": "use --format python",
    "with C45": "with --algorithm c45",
    "which holdout sets aside": "which --holdout sets aside",
    "use predict": "leave out --probabilities",
}
_WORDING = re.compile(
    rf"{_QUOTED}|{'|'.join(map(re.escape, _PHRASES))}"
    rf"|\b(?P<keyword>{_KEYWORDS})=(?P<valued>(?=['\w]))?|^(?P<subject>{_KEYWORDS})(?= is )"
)


def respelt(message: str) -> str:
    """On `one_line`, with options as they are typed. What is in quotes is the user's, and stays.

    >>> respelt("max_depth is -1; name 'skip=' in ignore=, or give dates='dmy'")
    "--max-depth is -1; name 'skip=' in --ignore, or give --dates 'dmy'"
    """

    def typed(found: re.Match[str]) -> str:
        if keyword := found["keyword"] or found["subject"]:
            return f"--{keyword.replace('_', '-')}" + " " * (found["valued"] is not None)
        return _PHRASES.get(found[0], found[0])

    return one_line(_WORDING.sub(typed, message))


def one_line(message: str) -> str:
    """With nothing that a terminal would act on."""
    text = re.sub(r"\s*\n\s*", " ", message)
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
