"""Times `histkit merge` beside ROOT's hadd and another build, and checks the results.

Run it with the package importable. It needs GNU time, and for the peer hadd, uproot and
boost-histogram. Memory is that of all of a command's processes together.
"""

import filecmp
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import (
    BUILD,
    Cost,
    add_other,
    dense_hist,
    describe,
    measure,
    new_parser,
    regular,
    row,
    sparse_hist,
    table,
    verdict,
)

import histkit as hk

FILES, HISTOGRAMS, BINS = 200, 200, 100
EDGES = hk.Regular(BINS, -3, 3).edges
NAMES = [f"h{i}" for i in range(HISTOGRAMS)]
DISTINCT = 10  # files with contents of their own; the rest are copies


def race(commands, rounds):
    """The median time of each command, run in turns, and its memory. Watching memory takes time,
    so that has a round of its own, unless there is only one."""
    watched = {name: measure(*command) for name, command in commands.items()}
    if rounds == 1:
        return watched
    runs = [[measure(*c, sample=False) for c in commands.values()] for _ in range(rounds)]
    medians = zip(commands, np.median(runs, axis=0), strict=True)
    return {name: Cost(*median)._replace(mb=watched[name].mb) for name, median in medians}


def merge(program, flags, output, *inputs):
    return [program, "merge", "-f", *flags.split(), output, *inputs]


def shown(cost):
    return f"{cost.seconds:.2f} s ({cost.cpu_seconds:.2f} of CPU), {cost.mb:,.0f} MB"


def contents(seed):
    rng = np.random.default_rng(seed)
    return {
        name: hk.Hist(EDGES).fill(rng.normal(size=1000), weight=rng.uniform(0.5, 1.5, 1000))
        for name in NAMES
    }


def listed(name, paths):
    Path(name).write_text("".join(f"{path}\n" for path in paths))
    return f"@{name}"


def copies(suffix, n):
    """Copies the distinct files up to n, and returns the @list of them."""
    for i in range(DISTINCT, n):
        shutil.copyfile(f"{i % DISTINCT}{suffix}", f"{i}{suffix}")
    return listed(f"{n}{suffix}.txt", (f"{i}{suffix}" for i in range(n)))


def write_parts(layout):
    parts = [contents(seed) for seed in range(DISTINCT)]
    for i, part in enumerate(parts):
        hk.save(f"{i}.{layout}", part, format=layout)
    return parts


def check(merged, parts, n_files):
    for name in NAMES:
        for read in ("values", "variances"):
            total = sum(getattr(part[name], read)(flow=True) for part in parts)
            found = getattr(merged[name], read)(flow=True)
            np.testing.assert_allclose(found, total * n_files / DISTINCT, rtol=1e-12)


def peer(parts):
    """hadd's commands, and uproot, or nothing where something is missing."""
    try:
        import boost_histogram as bh
        import uproot
    except ImportError as error:
        print(f"missing: {error.name}, which writes hadd's inputs")
        return {}, None
    if not shutil.which("hadd"):
        print("missing: hadd (conda-forge's root_base has it)")
        return {}, None
    for i, part in enumerate(parts):
        with uproot.recreate(f"{i}.root") as file:
            for name, h in part.items():
                twin = bh.Histogram(bh.axis.Regular(BINS, -3, 3), storage=bh.storage.Weight())
                twin[...] = np.stack([h.values(flow=True), h.variances(flow=True)], axis=-1)
                file[name] = twin
    inputs = copies(".root", FILES)
    return {
        "hadd": ["hadd", "-f", "1.out.root", inputs],
        "hadd -j 2": ["hadd", "-f", "-j", "2", "-d", ".", "2.out.root", inputs],
    }, uproot


def many_files(options):
    parts = write_parts("fhist")
    write_parts("uhi")
    commands, uproot = peer(parts)
    inputs = {layout: copies(f".{layout}", FILES) for layout in ("fhist", "uhi")}
    cases = [("-j 1", "fhist"), ("-j 2", "fhist"), ("-j 2 -k", "fhist"), ("-j 2", "uhi")]
    for i, (flags, layout) in enumerate(cases):
        name = f"{flags}, {layout}"
        commands[f"histkit {name}"] = merge(options.histkit, flags, f"{i}.out", inputs[layout])
        if options.other:
            commands[f"other {name}"] = merge(options.other, flags, "other.out", inputs[layout])
    results = race(commands, options.rounds)
    check(hk.load("0.out"), parts, FILES)
    assert all(filecmp.cmp("0.out", f"{i}.out", shallow=False) for i in range(len(cases)))
    for name in ("1.out.root", "2.out.root") if uproot else ():
        check(uproot.open(name), parts, FILES)
    table(f"{FILES} files of {HISTOGRAMS} histograms", "Cost", "Times hadd -j 2", "Target")
    for name, cost in results.items():
        ratio = results["hadd -j 2"].seconds / cost.seconds if uproot else None
        target = verdict("6", ratio >= 6) if ratio and name.startswith("histkit -j 2") else ""
        row(name, shown(cost), f"{ratio:.1f}" if ratio else "", target)


def start_table(options, title, *more):
    table(title, "histkit", *(["Other", "Time over other's"] if options.other else []), *more)


def beside_other(options, flags, *inputs):
    """Our cost, our time over the other build's or None, and the cells for both."""
    programs = {"out": options.histkit} | ({"other": options.other} if options.other else {})
    costs = race({name: merge(p, flags, name, *inputs) for name, p in programs.items()}, 1)
    cells = [shown(cost) for cost in costs.values()]
    if not options.other:
        return costs["out"], None, cells
    ratio = costs["out"].seconds / costs["other"].seconds
    return costs["out"], ratio, [*cells, f"{ratio:.2f}"]


def many_histograms(options):
    start_table(options, "Two files of many histograms", "Target")
    h = contents(0)["h0"]
    labelled = hk.Hist(hk.Category(name="sample"), hk.Category(), *regular(25))
    for i in range(4):
        labelled.fill(f"sample {i % 2}", f"variation {i // 2}", np.linspace(-3, 3, 50))
    for what, each, n, layout, all_flags in [
        ("100 bins", h, 100_000, "fhist", ["-j 2", "-j 1"]),
        ("100 bins", h, 20_000, "fhist", ["-j 2 -k"]),
        ("100 bins", h, 10_000, "uhi", ["-j 2 --format uhi"]),
        (describe((2, 2), (25,)), labelled, 20_000, "fhist", ["-j 2"]),
    ]:
        hk.save(f"a{what}{n}", {f"h{i}": each for i in range(n)}, format=layout)
        inputs = f"a{what}{n}", shutil.copyfile(f"a{what}{n}", "b")
        for flags in all_flags:
            cost, ratio, cells = beside_other(options, flags, *inputs)
            assert all(hk.load("out", f"h{i}") == each + each for i in range(n - 1, 0, -997))
            met = cost.mb <= 500 and (ratio or 0) <= 0.5
            row(
                f"{n:,} of {what}, {flags}",
                *cells,
                verdict("0.5, 500 MB" if ratio else "500 MB", met),
            )


def large_histograms(options):
    start_table(options, "Large histograms", "Memory over one input's bins")
    for nbins, n_histograms, n_files, all_flags in [
        ((4000, 4000), 1, 3, ["-j 1", "-j 1 -k", "-j 2"]),
        ((300, 300), 20, 10, ["-j 1", "-j 2"]),
    ]:
        h = dense_hist(*nbins)
        hk.save(f"a{n_files}", {f"h{i}": h for i in range(n_histograms)})
        inputs = [shutil.copyfile(f"a{n_files}", f"{i}.h5") for i in range(n_files)]
        for flags in all_flags:
            cost, _, cells = beside_other(options, flags, *inputs)
            np.testing.assert_allclose(hk.load("out", "h0").values(), n_files * h.values())
            mb = n_histograms * np.prod(np.add(nbins, 2)) * 16e-6
            what = f"{n_files} files of {n_histograms} of {nbins[0]:,} x {nbins[1]:,}, {flags}"
            row(what, *cells, f"{cost.mb / mb:.2f}")


def sparse_histograms(options):
    """A merge holds two histograms, as + does beside its result: the sum and what is added."""
    table("Two files of 10^9 bins, 3% filled", "histkit", "Over the filled bins of both", "Target")
    for shape in [((1000, 1000), (1000,)), ((3000, 3000), (100,)), ((100, 100), (316, 316))]:
        h, filled = sparse_hist(*shape)
        hk.save("a", {"h": h}, overwrite=True)
        cost = measure(*merge(options.histkit, "-j 1", "out", "a", shutil.copyfile("a", "b")))
        assert hk.load("out", "h") == h + h
        ratio = cost.mb / (2 * filled)
        row(describe(*shape), shown(cost), f"{ratio:.2f}", verdict("1.3", ratio <= 1.3))


def scaling_row(options, what, flags, few, many, with_other):
    def both(program):
        return race({each: merge(program, flags, "out", each) for each in (few, many)}, 2).values()

    other = [""] if options.other else []
    if options.other and with_other:
        small, large = both(options.other)
        other = [f"{large.seconds / small.seconds:.1f}"]
    small, large = both(options.histkit)
    ratio = large.seconds / small.seconds
    cells = shown(small), shown(large), f"{ratio:.1f}"
    row(f"{what}, {flags}", *cells, *other, verdict("15", ratio <= 15))


def scaling(options):
    other = ["Other's ratio"] if options.other else []
    table("Ten times the files", "Few", "Many", "Ratio", *other, "Target")
    parts = write_parts("fhist")
    inputs = [copies(".fhist", n) for n in (FILES // 2, 5 * FILES)]
    scaling_row(options, f"{5 * FILES:,} of {HISTOGRAMS} histograms", "-j 2", *inputs, False)
    check(hk.load("out"), parts, 5 * FILES)
    for n, n_axes, nbins, flags in [
        (100, 1, (100, 100), "-j 1"),
        (300, 1, (25,), "-j 2"),
        (300, 2, (25,), "-j 1 -k"),
    ]:
        x = np.random.default_rng(0).uniform(-3, 3, (len(nbins), 100))
        paths = [f"{i}.{n_axes}.{len(nbins)}.h5" for i in range(10 * n)]
        for i, path in enumerate(paths):
            h = hk.Hist(*(hk.Category() for _ in range(n_axes)), *regular(*nbins))
            h.fill(*[f"label {i}", f"other {i % 10}"][:n_axes], *x).save(path, "h")
        inputs = listed("few", paths[:n]), listed("many", paths)
        what = f"a new label in each, up to {describe((10 * n, 10)[:n_axes], nbins)}"
        scaling_row(options, what, flags, *inputs, len(nbins) == 1)
        total = hk.load("out", "h")
        assert (len(total.axes[0]), total.integral()) == (10 * n, 1000 * n)


TABLES = [many_files, many_histograms, large_histograms, sparse_histograms, scaling]


def main():
    parser = new_parser(__doc__, f"tables: {', '.join(part.__name__ for part in TABLES)}")
    parser.add_argument("--rounds", type=int, default=3, help="of the race with hadd")
    add_other(parser)
    options = parser.parse_args()
    options.other = options.other and options.other / "histkit"
    options.histkit = shutil.which("histkit", path=BUILD.resolve()) or shutil.which("histkit")
    if not options.histkit or not shutil.which("time"):
        sys.exit("missing: " + ("GNU time" if options.histkit else "the histkit command"))
    for part in TABLES:
        if options.only.search(part.__name__):
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                part(options)


if __name__ == "__main__":
    main()
