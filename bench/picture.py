"""Draws histkit beside its peers, from the tables that the benchmarks print."""

import argparse
import re
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt

CASES = "100", "100, weighted", "100 variable, weighted", "100x100, weighted"
FILL_TITLES = {
    "M entries/s": "One histogram: one core, float64",
    "G entries/s": "One histogram: GPU, float32",
}


def read_tables(text):
    """Each Markdown table, as a list of rows by heading."""
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        headings, _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        yield [dict(zip(headings, row, strict=True)) for row in rows]


def rates_of(row, unit):
    """histkit's, and each peer's from how many times faster histkit is."""
    ours = float(row[unit].replace(",", ""))
    ratios = {peer: re.fullmatch(r"([\d.]+)x", cell) for peer, cell in row.items()}
    return {"histkit": ours} | {peer: ours / float(m[1]) for peer, m in ratios.items() if m}


def describe(case):
    bins, *weighted = case.split(", ")
    return ",\n".join([f"{bins} bins", *weighted])


def draw_fills(ax, rows, unit):
    chosen = [row for row in rows if row["Bins"] in CASES and row.get("Type") != "float64"]
    rates = [rates_of(row, unit) for row in chosen]
    names = list(dict.fromkeys(name for found in rates for name in found))
    for i, found in enumerate(rates):
        for j, (name, rate) in enumerate(found.items()):
            y, colour = i + j / (len(names) + 1), f"C{names.index(name)}"
            bars = ax.barh(y, rate, 0.9 / (len(names) + 1), color=colour)
            ax.bar_label(bars, [f"{name} {rate:.{0 if rate > 10 else 1}f}"], padding=3, fontsize=7)
    ax.set_yticks(range(len(chosen)), [describe(row["Bins"]) for row in chosen])
    ax.set(title=FILL_TITLES[unit], xlabel=unit)


def draw_bars(ax, values, digits):
    colours = ["C0" if name.startswith("histkit") else "C1" for name in values]
    bars = ax.barh(list(values), list(values.values()), 0.6, color=colours)
    ax.bar_label(bars, fmt=f"%.{digits}f", padding=3)


def draw_analysis(ax, rows):
    usual = rows[0]
    ours = float(usual["G adds/s"])
    peers = {"boost-histogram's\nMultiCell": "Over MultiCell", "hist": "Over hist"}
    rates = {name: ours / float(usual[heading]) for name, heading in peers.items()}
    draw_bars(ax, {"histkit": ours} | rates, 2)
    ax.set(title="30 variables, 8 regions, 41 weights: one core", xlabel="G adds/s")


def draw_merges(ax, rows):
    names = ["histkit -j 2", "histkit", "hadd -j 2", "hadd"]
    draw_bars(ax, {name: float(rows[0][name].split()[0]) for name in names}, 2)
    title = f"Merging ROOT files: {rows[0]['Files x histograms']} histograms"
    ax.set(title=title, xlabel="seconds (fewer is better)")


# Each panel is drawn from the first table that has this heading.
PANELS = {"Over hist": draw_analysis, "hadd -j 2": draw_merges} | {
    unit: partial(draw_fills, unit=unit) for unit in FILL_TITLES
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the output of ./run bench, or a page with it")
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    tables = list(filter(None, read_tables(arguments.tables.read_text(encoding="utf-8"))))
    figure, grid = plt.subplots(2, 2, figsize=(11, 7), height_ratios=(1, 2), layout="constrained")
    for ax, (heading, draw) in zip(grid.flat, PANELS.items(), strict=True):
        if rows := next((rows for rows in tables if heading in rows[0]), None):
            draw(ax, rows)
            ax.invert_yaxis()
            ax.margins(x=0.25)
            ax.spines[["top", "right"]].set_visible(False)
        else:
            ax.remove()
    figure.savefig(arguments.picture, dpi=100)


if __name__ == "__main__":
    main()
