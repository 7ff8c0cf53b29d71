# mypy: ignore-errors
"""What `to_python` copies into the modules it writes.

They may import nothing, not even types, so this restates how `predict` reads a cell.
"""


def plain(cell):
    """The Python value of a cell, or None if it is missing."""
    try:
        if cell is None or cell != cell or (isinstance(cell, str) and not cell):
            return None
    except TypeError:  # pandas' NA
        return None
    if hasattr(cell, "dtype"):
        kind = cell.dtype.kind
        return (cell.astype(kind + "8[us]") if kind in "mM" else cell).item()
    return cell


def number(cell):
    """A cell as a float, or NaN if it is missing. Durations and times of day count seconds."""
    if isinstance(cell, float):
        return cell
    cell = plain(cell)
    if hasattr(cell, "total_seconds"):
        return cell.total_seconds()
    if hasattr(cell, "hour") and not hasattr(cell, "year"):
        whole = cell.hour * 3600 + cell.minute * 60 + cell.second
        return (whole * 10**6 + cell.microsecond) / 10**6
    return float("nan" if cell is None else cell)


def seconds(cell):
    """A date, or its ISO text, in seconds from 1970 UTC, or NaN if it is missing."""
    cell = plain(getattr(cell, "start_time", cell))  # that of a pandas period
    if cell is None:
        return float("nan")
    text = cell.isoformat() if hasattr(cell, "isoformat") else str(cell).strip()
    day, clock, zone = text[:10], text[11:].removesuffix("Z"), "+00:00"
    for sign in "+-":
        if sign in clock:
            clock, zone = clock[: clock.index(sign)], clock[clock.index(sign) :]
    clock, _, fraction = clock.partition(".")
    clock, zone = clock + "00:00:00"[len(clock) :], zone + "+00:00:00"[len(zone) :]
    shape = "".join("0" if c in "0123456789" else c for c in f"{day} {clock} {zone[1:]}")
    fits = shape == "0000-00-00 00:00:00 00:00:00" and (fraction or "0").isdecimal()
    year, month, date = map(int, day.split("-")) if fits else (0, 0, 0)
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    length = 28 + leap if month == 2 else 30 if month in (4, 6, 9, 11) else 31
    if not (1 <= month <= 12 and 1 <= date <= length and clock < "24"):
        raise ValueError(f"{cell!r} is not a date, as in 2024-01-31 or 2024-01-31 09:30:00")
    year, month = (year - 1, month + 9) if month < 3 else (year, month - 3)  # from March
    days = year * 365 + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + date
    whole = (days - 719469) * 86400
    for part, sign in ((clock, 1), (zone[1:], 1 if zone[0] == "-" else -1)):
        whole += sign * (int(part[:2]) * 3600 + int(part[3:5]) * 60 + int(part[6:]))
    return (whole * 10**6 + int(fraction[:6].ljust(6, "0"))) / 10**6


def spelling(value):
    """The text under which a value meets one of another type, as "1" meets 1."""
    if isinstance(value, Named) or hasattr(type(value), "__members__"):
        return value.name
    text = str(value).strip()
    if text.lower() in ("true", "false"):
        return text.lower()
    whole, _, zeros = text.rpartition(".")
    return whole if whole[-1:].isdecimal() and zeros and not zeros.strip("0") else text


class Named:
    """Stands for a date or an enum's member, which this module cannot import."""

    def __init__(self, kind, name, value=None):
        self.kind, self.name, self.value = kind, name, value

    def __eq__(self, cell):
        if self.value is not None:
            return cell == self.value
        return self.kind in (t.__name__ for t in type(cell).__mro__) and spelling(cell) == self.name


def category(cell, aliases):
    """The training category that a cell stands for, whatever its case, spaces or leading zeros."""
    cell = plain(cell)
    if cell is None:
        return None
    zoned = hasattr(cell, "year") and getattr(cell, "tzinfo", None)
    text = spelling(cell.replace(tzinfo=None) - cell.utcoffset() if zoned else cell)
    key = "".join(text.removesuffix(" 00:00:00").lower().split())
    whole, point, zeros = key.partition(".")
    whole = "0" if whole == "-0" else whole
    if whole.isascii() and whole.isdecimal() and not zeros.strip("0") and (zeros or not point):
        key = whole.lstrip("0") or "0"
    if key not in aliases and type(cell).__module__.startswith("pandas"):
        if hasattr(cell, "closed"):  # the band (0, 2] comes as (0.0, 2.0] beside a NaN
            return category(
                text.replace(".0,", ",").replace(".0]", "]").replace(".0)", ")"), aliases
            )
        if hasattr(cell, "start_time"):  # a period
            return category(cell.start_time, aliases)
    if isinstance(cell, str):  # categories that differ only in case are met as they are spelt
        cell = aliases.get(" " + cell.strip().replace("\xa0", " "), cell)
    return aliases.get(key, cell)


def branch(cell, groups, unseen):
    """The number of the group of categories that holds the cell, or else `unseen`."""
    cell = plain(cell)
    for i, group in enumerate(groups):
        if cell in group:
            return i
    if cell is not None:
        text, spelt = type(cell) is str, spelling(cell)
        for i, group in enumerate(groups):
            if any(
                c is not None and (type(c) is str) != text and spelling(c) == spelt for c in group
            ):
                return i
    clock = hasattr(cell, "hour") and not hasattr(cell, "year")
    fraction = hasattr(cell, "to_integral_value") and cell != cell.to_integral_value()
    if clock or fraction or hasattr(cell, "total_seconds"):
        return next((i for i, group in enumerate(groups) if number(cell) in group), unseen)
    return unseen


def side(x, bound, missing):
    """The branch of a number at a threshold."""
    return 0 if x <= bound else 1 if x > bound else missing


def spread(row, nodes, combine):
    """The answer for a row that is shared among the branches wherever it fits none."""
    reached, pending, shared = [], [(0, 1.0)], False
    while pending:
        at, weight = pending.pop()
        test, parts = nodes[at]
        if not callable(test):
            reached.append((weight, test, parts))
        elif (taken := test(row)) is not None:
            pending.append((parts[taken][0], weight))
        elif any(share for _, share in parts):
            pending += [(child, weight * share) for child, share in parts[::-1] if share]
            shared = True
        else:
            raise ValueError("a value fits no branch; give one that the tree names")
    return combine(reached) if shared else reached[0][1]


def mean(reached):
    total = 0.0
    for weight, answer, _ in reached:
        total += weight * answer
    return total


def probability(reached):
    return min(mean(reached), 1.0)


def heaviest(reached):
    return max(reached, key=lambda part: part[0])[1]


def vote(reached, labels, tolerance):
    """The first label that no later one beats by more than the tolerance."""
    totals, best = [0.0] * len(labels), 0
    for weight, _, merits in reached:
        for label, merit in merits:
            totals[label] += weight * merit
    for label, total in enumerate(totals):
        if total - totals[best] > max(tolerance, abs(totals[best]) * 1e-12):
            best = label
    return labels[best]
