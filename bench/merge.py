"""Times `histkit merge` beside ROOT's hadd on the same contents, and checks both results.

Run it with the package importable. It needs GNU time, and for the peer hadd, uproot and
boost-histogram.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import histkit as hk

FILES, HISTOGRAMS, BINS = 200, 200, 100
EDGES = hk.Regular(BINS, -3, 3).edges
NAMES = [f"h{i}" for i in range(HISTOGRAMS)]
DISTINCT = 10  # files with contents of their own; the rest are copies


def measure(*command):
    """Seconds of wall time, and the MB that the largest of its processes held."""
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return seconds, int(done.stderr.split()[-1]) * 1024 / 1e6


def race(commands, rounds):
    """The median time and the most memory of each command, run in turns."""
    runs = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(measure(*command))
    return {
        name: (statistics.median(s for s, _ in results), max(mb for _, mb in results))
        for name, results in runs.items()
    }


def contents(seed):
    rng = np.random.default_rng(seed)
    return {
        name: hk.Hist(EDGES).fill(rng.normal(size=1000), weight=rng.uniform(0.5, 1.5, 1000))
        for name in NAMES
    }


def copies(suffix, n):
    """Copies the distinct files up to n, and returns the @list of them."""
    for i in range(DISTINCT, n):
        shutil.copyfile(f"{i % DISTINCT}{suffix}", f"{i}{suffix}")
    Path(f"{n}{suffix}.txt").write_text("".join(f"{i}{suffix}\n" for i in range(n)))
    return f"@{n}{suffix}.txt"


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
    listed = copies(".root", FILES)
    return {
        "hadd": ["hadd", "-f", "1.out.root", listed],
        "hadd -j 2": ["hadd", "-f", "-j", "2", "-d", ".", "2.out.root", listed],
    }, uproot


def against_hadd(histkit, parts, rounds):
    commands, uproot = peer(parts)
    listed = copies(".h5", FILES)
    for jobs in "12":
        commands[f"histkit -j {jobs}"] = [histkit, "merge", "-f", "-j", jobs, f"{jobs}.out", listed]
    results = race(commands, rounds)
    check(hk.load("2.out"), parts, FILES)
    assert Path("1.out").read_bytes() == Path("2.out").read_bytes()
    for name in ("1.out.root", "2.out.root") if uproot else ():
        check(uproot.open(name), parts, FILES)
    ours = results["histkit -j 2"][0]
    print(f"\n| {FILES} files of {HISTOGRAMS} histograms | s | MB | Time over histkit -j 2 |")
    print("|---|---|---|---|")
    for name, (seconds, mb) in results.items():
        print(f"| {name} | {seconds:.2f} | {mb:.0f} | {seconds / ours:.2f} |")


def ratio_row(what, small, large):
    memory = f"{small[1]:.0f}, {large[1]:.0f}" if small[1] else ""
    print(f"| {what} | {small[0]:.2f}, {large[0]:.2f} | {large[0] / small[0]:.1f} | {memory} |")


def more_files(histkit, parts):
    sizes = (FILES, 10 * FILES)
    commands = {n: [histkit, "merge", "-f", "-j2", f"{n}.out", copies(".h5", n)] for n in sizes}
    results = race(commands, 2)
    check(hk.load(f"{sizes[1]}.out"), parts, sizes[1])
    ratio_row(f"merge -j 2, {sizes[0]:,} and {sizes[1]:,} files", *results.values())


def more_histograms(histkit, h):
    saves, merges = [], []
    for n in (10_000, 100_000):
        hists = {f"h{i}": h for i in range(n)}
        start = time.perf_counter()
        hk.save(f"a{n}", hists)
        saves.append((time.perf_counter() - start, 0))
        shutil.copyfile(f"a{n}", f"b{n}")
        merges.append(measure(histkit, "merge", "-j2", f"sum{n}", f"a{n}", f"b{n}"))
        assert all(hk.load(f"sum{n}", f"h{i}") == h + h for i in range(n - 1, 0, -997))
    ratio_row("save, 10,000 and 100,000 histograms", *saves)
    ratio_row("merge -j 2 of two such files", *merges)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7, help="of the race with hadd")
    parser.add_argument("--no-scaling", action="store_true", help="only the race with hadd")
    options = parser.parse_args()
    build = Path(os.environ.get("HISTKIT_BUILD", Path(hk.__file__).parents[2]))
    histkit = shutil.which("histkit", path=build.resolve()) or shutil.which("histkit")
    if not histkit or not shutil.which("time"):
        sys.exit("missing: " + ("GNU time" if histkit else "the histkit command"))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        parts = [contents(seed) for seed in range(DISTINCT)]
        for i, part in enumerate(parts):
            hk.save(f"{i}.h5", part)
        against_hadd(histkit, parts, options.rounds)
        if not options.no_scaling:
            print("\n| Ten times the work | s | Ratio of times | MB |\n|---|---|---|---|")
            more_files(histkit, parts)
            more_histograms(histkit, parts[0]["h0"])


if __name__ == "__main__":
    main()
