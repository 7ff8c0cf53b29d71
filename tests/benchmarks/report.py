"""The cells of one row of the benchmark's tables."""

import warnings

from tests.benchmarks.timing import duration, measure, on_one_core


def race_row(race):
    warnings.simplefilter("ignore")
    jobs = race.contenders(*race.table())
    job = jobs.pop("functree")
    peers = sorted((measure(peer).seconds, name) for name, peer in jobs.items())
    alone, ours = on_one_core(job), measure(job, visit=True)
    against = ["not installed", ""]
    if peers:
        seconds, peer = peers[0]
        ratio = seconds / ours.seconds
        against = [
            f"{duration(seconds)} {peer}",
            f"{ratio:.1f}×{' **missed**' * (ratio < race.floor)}",
        ]
    return [
        race.name,
        duration(ours.seconds),
        *against,
        f"{race.floor}×",
        duration(alone.seconds),
        duration(ours.visited),
    ]


def shape_row(prepare):
    result = measure(prepare(), visit=True)
    return [duration(result.seconds), f"{result.megabytes:.0f}", result.size]
