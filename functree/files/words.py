"""When the distinct cells of a column, with their counts, are categories."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence

from functree.files.dates import is_date
from functree.files.numerals import MARKS, numeral
from functree.values.formats import Mark
from functree.values.matching import TRUTHS

FEW = 10
_SAMPLE = 200


def is_ordered(cell: str) -> bool:
    """Whether it is a number or a date, in any way of writing them."""
    if any((read := numeral(cell, mark)) and not read.unit.isalpha() for mark in MARKS):
        return True
    return is_date(cell)


def is_prose(words: Sequence[Hashable]) -> bool:
    """Whether there are very many, and a sample shows that few are numbers or dates."""
    if len(words) < FEW * _SAMPLE:
        return False
    sample = list(map(str, words[:: len(words) // _SAMPLE]))
    ordered = sum(is_date(word) or any(numeral(word, mark) for mark in MARKS) for word in sample)
    return ordered < len(sample) / FEW


def are_categories(values: Mapping[str, float], counts: Counter[str], mark: Mark) -> bool:
    """Whether numbers among words are categories too, and not numbers with a few mistakes."""
    other: Mark = "," if mark == "." else "."
    alike = {
        cell: read.value
        for cell in counts
        if cell not in values and (read := numeral(cell, other)) and not read.unit
    }
    numbers = {**alike, **values}
    if outnumbered(numbers, counts):
        return True
    distinct_words = len(counts) - len(numbers)
    words = counts.total() - sum(map(counts.__getitem__, numbers))
    if words < max(2, counts.total() / FEW) or any(x % 1 for x in numbers.values()):
        return False
    is_scale = len(numbers) <= FEW and counts.total() >= 2 * len(counts)  # 2, 3, 4, "more"
    return is_scale or distinct_words > FEW  # ticket numbers, some with letters


def outnumbered(ordered: Collection[str], counts: Counter[str]) -> bool:
    """Whether words are the majority, both of the cells and of the distinct values."""
    cells = sum(map(counts.__getitem__, ordered))
    return not ordered or (2 * cells < counts.total() and 2 * len(ordered) < len(counts))


def truths_of(words: Collection[str]) -> dict[str, bool]:
    """What each word says, if they are all words for true and false. A lone n might be a slip."""
    truths = {word: TRUTHS[word.lower()] for word in words if word.lower() in TRUTHS}
    sure = len(set(truths.values())) > 1 or _spell_it_out(truths)
    return truths if sure and len(truths) == len(words) else {}


def one_spelling(counts: Counter[str]) -> dict[str, str]:
    """In a column of true and false, the commonest spelling for each spelling.

    >>> one_spelling(Counter(["TRUE", "t", "t", "0"]))
    {'TRUE': 't', 't': 't', '0': '0'}
    """
    truths = truths_of(counts)
    if not _spell_it_out(truths):  # t, f, y and n may be codes
        return {}
    commonest = {truths[word]: word for word in sorted(truths, key=counts.__getitem__)}
    return {word: commonest[truth] for word, truth in truths.items()}


def _spell_it_out(words: Collection[str]) -> bool:
    return any(word.lower() in ("true", "false") for word in words)
