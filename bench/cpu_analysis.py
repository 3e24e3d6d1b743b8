"""Variables x regions x variations in one fill_many, beside hist and boost-histogram's MultiCell.

The peers are given their columns masked, flattened and multiplied already. They fill each variable
by itself, so they are timed on the first few, and that time is scaled up.
"""

import itertools
import time
from typing import NamedTuple

import numpy as np
from common import peer, row, table, verdict
from cpu_sweep import ARGS, least_times

import histkit as hk

bh, hist = map(peer, ("boost_histogram", "hist"))
BINS, OBJECTS = 40, 3  # on average, in an event of a jagged point
# The sweep leaves out the corners that would take more than these.
MOST_ADDS, MOST_VALUES, MOST_CELLS = 2e9, 3e7, 3e7
PEER_ADDS = 1e7


class Shape(NamedTuple):
    variables: int
    regions: int
    weights: int
    events: int
    jagged: bool = False

    def __str__(self):
        kind = "jagged" if self.jagged else "flat"
        return f"{self.variables} {kind} x {self.regions} x {self.weights}, {self.events:,} events"

    @property
    def entries(self):
        return self.events * (OBJECTS if self.jagged else 1)

    @property
    def shares(self):
        """What each region keeps."""
        return np.geomspace(0.9, 0.05, self.regions)

    @property
    def adds(self):
        return self.variables * self.shares.sum() * self.weights * self.entries

    def fits(self):
        values = max(self.variables, self.weights) * self.entries
        cells = self.variables * self.regions * self.weights * (BINS + 2)
        return self.adds <= MOST_ADDS and values <= MOST_VALUES and cells <= MOST_CELLS


USUAL = Shape(30, 8, 41, 100_000)
GRID = (5, 30, 100), (1, 8, 64), (1, 4, 16, 41, 400), (10**4, 10**5, 10**6), (False, True)


class Analysis:
    """Float64 columns, each in memory of its own."""

    def __init__(self, shape, pool):
        rng, self.shape, n = np.random.default_rng(0), shape, shape.events
        self.counts = rng.multinomial(shape.entries, [1 / n] * n) if shape.jagged else 1
        self.x = pool[: shape.variables * shape.entries].reshape(shape.variables, -1)
        self.masks = {f"r{i}": rng.random(n) < share for i, share in enumerate(shape.shares)}
        weights = 1 + 0.1 * pool[-shape.weights * n :].reshape(-1, n)
        self.weights = {f"v{i}": w for i, w in enumerate(weights)}
        self.factor = rng.choice([-1.0, 1.0], n, p=[0.1, 0.9])
        self.hists = [
            hk.Hist(hk.Category(), hk.Category(), hk.Regular(BINS, -3, 3)) for _ in self.x
        ]
        self.offsets = np.append(0, np.cumsum(self.counts))

    def fill(self, threads=1):
        sets, named = (hk.Masks(self.masks), hk.Weights(self.weights)), {"weight": self.factor}
        columns = [hk.Jagged(x, self.offsets) for x in self.x] if self.shape.jagged else self.x
        fills = [(h, *sets, x, named) for h, x in zip(self.hists, columns, strict=True)]
        hk.fill_many(fills, threads=threads)

    def time_peers(self):
        """Their seconds. It stops unless hist's histograms are those of one call of `fill`."""
        shape, axis = self.shape, hist.axis.Regular(BINS, -3, 3)
        n = int(np.clip(PEER_ADDS * shape.variables // shape.adds, 1, shape.variables))
        labels = [hist.axis.StrCategory(list(names)) for names in (self.masks, self.weights)]
        theirs = [hist.Hist(*labels, axis, storage="weight") for _ in range(n)]
        cells = bh.Histogram(axis, storage=bh.storage.MultiCell(2 * shape.weights))
        seconds, rounds = np.zeros(2), 1 if shape.adds / shape.variables > PEER_ADDS else 3
        for region, mask in self.masks.items():
            counts = self.counts[mask] if shape.jagged else 1
            columns = [x[mask.repeat(self.counts)] for x in self.x[:n]]
            weights = {v: (w * self.factor)[mask].repeat(counts) for v, w in self.weights.items()}
            # MultiCell has no sumw2, so the squares go in as more weights.
            matrix = np.stack([*weights.values(), *(w * w for w in weights.values())], axis=1)

            def by_hist(region=region, columns=columns, weights=weights):
                for (h, x), v in itertools.product(zip(theirs, columns, strict=True), weights):
                    h.fill(region, v, x, weight=weights[v])

            def by_cells(columns=columns, matrix=matrix):
                for x in columns:
                    cells.fill(x, weight=matrix)

            seconds += list(least_times({"hist": by_hist, "cells": by_cells}, rounds).values())
        for ours, h in zip(self.hists, theirs, strict=False):
            np.testing.assert_allclose(ours.values() * rounds, h.values(), rtol=1e-9, atol=1e-6)
            np.testing.assert_allclose(ours.variances() * rounds, h.variances(), rtol=1e-9)
        return seconds * shape.variables / n


def measure(shape, pool):
    """Its adds per second, and its speed over each peer's."""
    analysis = Analysis(shape, pool)
    analysis.fill()
    peers = analysis.time_peers()
    seconds = least_times({"histkit": analysis.fill}, 3)["histkit"]
    found = shape.adds / seconds, *peers / seconds
    if ARGS.points:
        row(str(shape), f"{found[0] / 1e9:.1f}", f"{found[1]:.1f}x", f"{found[2]:.1f}x", "", "")
    return found


def summarise(name, found, target):
    rates, over_hist, over_cells = (
        " / ".join(f"{x:.1f}" for x in np.unique(np.quantile(column, [0, 0.5, 1])))
        for column in np.array(list(found.values())).T / [[1e9], [1], [1]]
    )
    worst = min(found, key=lambda shape: found[shape][1])
    met = sum(ratio >= target for _, ratio, _ in found.values())
    goal = verdict(f"{target}x hist, met at {met} of {len(found)}", met == len(found))
    row(name, rates, over_hist, over_cells, str(worst), goal)


def two_threads(shape, pool):
    analysis = Analysis(shape, pool)
    times, stop = {1: np.inf, 2: np.inf}, time.perf_counter() + 2
    while time.perf_counter() < stop:  # the least time, from a moment when both cores were free
        for threads in times:
            start = time.perf_counter()
            analysis.fill(threads)
            times[threads] = min(times[threads], time.perf_counter() - start)
    efficiency = times[1] / times[2] / 2
    row(str(shape), f"{efficiency:.0%}", verdict("80%", efficiency >= 0.8))


def sweep_analyses():
    if not (ARGS.only.search("analysis") and hist):
        return
    pool = np.random.default_rng(1).normal(size=int(MOST_VALUES))
    heading = "Variables x regions x weights"
    table(heading, "G adds/s", "Over hist", "Over MultiCell", "Worst point", "Target")
    shapes = filter(Shape.fits, itertools.starmap(Shape, itertools.product(*GRID)))
    found = {shape: measure(shape, pool) for shape in ([USUAL] if ARGS.quick else shapes)}
    summarise("The usual case", {USUAL: found[USUAL]}, 8)
    for name, many, target in ("16 weights or more", True, 8), ("Fewer", False, 3):
        if some := {s: x for s, x in found.items() if (s.weights >= 16) == many}:
            summarise(f"{name}: least / median / most", some, target)
    table(f"{heading}, on two threads", "Efficiency", "Target")
    for change in {}, {"events": 10**4}, {"weights": 1}, {"regions": 1}, {"jagged": True}:
        two_threads(USUAL._replace(**change), pool)
