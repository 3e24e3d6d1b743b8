"""Sweeps a family of one-thread fills and prints its worst point, for cpu.py."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from common import (
    NOISE,
    add_other,
    load_build,
    new_parser,
    reference,
    repeated,
    row,
    table,
    verdict,
)

import histkit as hk

parser = new_parser("Times CPU fills beside their peers, and checks them.")
parser.add_argument("--quick", action="store_true", help="skip the sweeps' checks and slow peers")
parser.add_argument("--points", action="store_true", help="print every point of each family")
add_other(parser)
ARGS = parser.parse_args()
ROUNDS = 5
PAIRS = 31  # of runs beside another build: the machine's speed changes less within a pair
OTHER = ARGS.other and load_build(ARGS.other)
GAINS = {}  # for each family, the speed of each fill over the other build's


class Point(NamedTuple):
    """`setup` takes a histkit module, and gives a histogram and the arguments of its fill. `rivals`
    has a call for each name, or a setup to be timed in this build."""

    name: str
    setup: Callable
    rivals: dict
    calls: int = 1


class Own(NamedTuple):
    setup: Callable


def filling(make, *coords, **named):
    """A setup. Pairs of contents and offsets become the module's jagged columns."""

    def setup(module):
        def column(value):
            return module.Jagged(*value) if isinstance(value, tuple) else value

        keywords = {name: column(value) for name, value in named.items()}
        return make(module), list(map(column, coords)), keywords

    return setup


def one_thread(make, *coords, **named):
    return filling(make, *coords, threads=1, **named)


def call_of(setup, module):
    h, coords, named = setup(module)
    return lambda: h.fill(*coords, **named)


def least_times(calls, rounds=ROUNDS):
    """The least CPU time of each call, which other work on the machine disturbs least."""
    times = dict.fromkeys(calls, np.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.process_time()
            call()
            times[name] = min(times[name], time.process_time() - start)
    return times


def compare(family, name, setup, calls=1):
    compare_calls(family, name, lambda module: repeated(call_of(setup, module), calls))


def compare_calls(family, name, make_call):
    """Times the fill in this build and in the other, if there is one and it has such fills."""
    if not OTHER:
        return
    try:
        theirs = make_call(OTHER)
        theirs()
    except (AttributeError, TypeError, ValueError):
        return
    both = {"ours": make_call(hk), "theirs": theirs}
    pairs = [least_times(both, rounds=1) for _ in range(PAIRS)]
    GAINS.setdefault(family, {})[name] = np.median([t["theirs"] / t["ours"] for t in pairs])


def print_gains():
    table("Family", "Speed over the other build", "Worst point", "Target")
    for family, gains in GAINS.items():
        worst = min(gains, key=gains.get)
        span = f"{gains[worst]:.2f}x to {max(gains.values()):.2f}x"
        row(family, span, worst, verdict("no slower", gains[worst] >= NOISE))


def checked(setup):
    """The filled histogram, after comparing it with the reference loop's."""
    h = call_of(setup, hk)()
    if ARGS.quick:
        return h
    with reference():
        truth = call_of(setup, hk)()
    right = (h.nentries, h.nfills) == (truth.nentries, truth.nfills)
    for ours, theirs in (h.values(), truth.values()), (h.variances(), truth.variances()):
        slack = 0 if getattr(h, "exact", False) else 1e-9 * abs(theirs).max()
        right &= np.all(abs(ours - theirs) <= slack)
    if not right:
        raise SystemExit(f"wrong result for {h!r}")
    return h


def measure(point):
    """Its entries per second, and its speed over each rival's."""
    entries = checked(point.setup).nfills * point.calls
    calls = {"histkit": Own(point.setup)} | point.rivals
    calls = {key: call_of(*c, hk) if isinstance(c, Own) else c for key, c in calls.items()}
    times = least_times({key: repeated(call, point.calls) for key, call in calls.items()})
    return entries / times["histkit"], {key: times[key] / times["histkit"] for key in point.rivals}


def sweep(family, points, targets):
    """A row for each rival. `targets` has the speed to reach over some of them."""
    if not ARGS.only.search(family):
        return
    rates, ratios = {}, {}
    for point in points():
        rates[point.name], found = measure(point)
        for rival, ratio in found.items():
            ratios.setdefault(rival, {})[point.name] = ratio
        compare(family, point.name, point.setup, point.calls)
        if ARGS.points:
            text = ", ".join(f"{ratio:.2f}x {rival}" for rival, ratio in found.items())
            row("", text, "", f"{point.name}: {rates[point.name] / 1e6:.0f} M/s", "")
    for rival, found in ratios.items():
        worst, goal = min(found, key=found.get), ""
        if rival in targets:
            met = sum(ratio >= targets[rival] for ratio in found.values())
            goal = verdict(f"{targets[rival]}x, met at {met} of {len(found)}", met == len(found))
        spread = " / ".join(f"{x:.2f}" for x in np.quantile(list(found.values()), [0, 0.5, 1]))
        row(family, rival, spread, f"{worst}: {rates[worst] / 1e6:.0f} M/s", goal)
