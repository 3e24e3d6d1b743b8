"""Draws histkit beside its peers, from the tables that the benchmarks print."""

import argparse
import re
from pathlib import Path

import matplotlib.pyplot as plt

CASES = "100", "100, weighted", "100 variable, weighted", "100x100, weighted"
FILL_PANELS = {"G entries/s": "GPU, float32", "M entries/s": "One CPU core, float64"}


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
    ax.set(title=FILL_PANELS[unit], xlabel=unit)


def draw_merges(ax, rows):
    names = ["hadd", "histkit", "hadd -j 2", "histkit -j 2"]
    seconds = [float(rows[0][name].split()[0]) for name in names]
    colours = ["C0" if name.startswith("histkit") else "C1" for name in names]
    ax.bar_label(ax.barh(names, seconds, 0.4, color=colours), padding=3, fontsize=7)
    ax.set(
        title=f"Merging ROOT files\n{rows[0]['Files x histograms']} histograms", xlabel="seconds"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the output of ./run bench, or a page with it")
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    panels = {}
    for rows in filter(None, read_tables(arguments.tables.read_text(encoding="utf-8"))):
        for heading in (*FILL_PANELS, "hadd -j 2"):
            if heading in rows[0]:
                panels.setdefault(heading, rows)
    figure = plt.figure(figsize=(4.2 * len(panels), 4.4), layout="constrained")
    for i, (heading, rows) in enumerate(panels.items(), 1):
        ax = figure.add_subplot(1, len(panels), i)
        if heading in FILL_PANELS:
            draw_fills(ax, rows, heading)
        else:
            draw_merges(ax, rows)
        ax.invert_yaxis()
        ax.margins(x=0.25)
        ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(arguments.picture, dpi=100)


if __name__ == "__main__":
    main()
