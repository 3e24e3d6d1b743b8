"""Times merges beside ROOT's hadd, and loading beside uproot, and checks the results.

Run it with the package importable. It needs GNU time, and ROOT on the PATH, which writes the inputs
(conda-forge's root_base will do). Memory is that of all of a command's processes together.
"""

import filecmp
import os
import re
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import common
import numpy as np
from common import BUILD, Cost, measure, new_parser, peer, row, table, verdict

import histkit as hk

MACRO = Path(__file__).resolve().with_name("jobs.C")
DISTINCT = 2  # files with contents of their own; the rest are copies
COMMAND = shutil.which("histkit", path=BUILD.resolve()) or shutil.which("histkit")


def race(commands, rounds):
    """The least times of each command, run in turns, and its memory. Watching memory takes time,
    so that has a round of its own, unless there is only one."""
    watched = {name: measure(*command) for name, command in commands.items()}
    if rounds == 1:
        return watched
    runs = [[measure(*c, sample=False) for c in commands.values()] for _ in range(rounds)]
    bests = zip(commands, np.min(runs, axis=0), strict=True)
    return {name: Cost(*best)._replace(mb=watched[name].mb) for name, best in bests}


def shown(cost):
    return f"{cost.seconds:.2f} s ({cost.cpu_seconds:.2f} of CPU), {cost.mb:,.0f} MB"


def listed(folder, n, suffix=".root"):
    """Copies the distinct files up to n, and gives the @list of them."""
    paths = [f"{folder}/{i}{suffix}" for i in range(n)]
    for i in range(DISTINCT, n):
        shutil.copyfile(paths[i % DISTINCT], paths[i])
    Path(f"{folder}/list{suffix}").write_text("".join(f"{path}\n" for path in paths))
    return f"@{folder}/list{suffix}"


def write_jobs(n_files, n_histograms, n_directories=0, shape=(100,), entries=300):
    """Has ROOT write the files, and gives their folder."""
    folder = tempfile.mkdtemp(dir=".")
    numbers = [DISTINCT, n_histograms, n_directories, *(*shape, 0, 0)[:3], entries]
    call = f'{MACRO}("{folder}", {", ".join(map(str, numbers))})'
    subprocess.run(["root", "-l", "-b", "-q", call], check=True, stdout=subprocess.DEVNULL)
    return folder, listed(folder, n_files)


def ours(output, *arguments):
    return [COMMAND, "hadd", "-f", output, *arguments]


def check_same(a, b, rtol=0):
    subprocess.run([COMMAND, "diff", f"--rtol={rtol}", a, b], check=True)


def beside_hadd(options):
    table(
        "Files x histograms",
        "hadd",
        "histkit",
        "CPU time, hadd's over ours",
        "Memory, ours over hadd's",
        "hadd -j 2",
        "histkit -j 2",
        "Time, hadd's over ours",
    )
    for what, target, *jobs in [
        ("200 x 300", 3.5, 200, 300),
        ("50 x 3,000 of 1,300 bins", 3.5, 50, 3000, 0, (1300,), 1000),
        ("10 x 20,000", 3.5, 10, 20_000, 0, (50,)),
        ("10 x 50,000 in 100 directories", 3.5, 10, 50_000, 100),
        ("10 x 20 TH2D of 500²", 2, 10, 20, 0, (500, 500), 300_000),
        ("10 x 8 TH3F of 100³", 2, 10, 8, 0, (100, 100, 100), 1_000_000),
    ]:
        if not options.rows.search(what):
            continue
        folder, inputs = write_jobs(*jobs)
        commands = {
            "hadd": ["hadd", "-f", "theirs.root", inputs],
            "ours": ours("1.root", inputs),
            "hadd -j": ["hadd", "-f", "-j", "2", "-d", ".", "theirs.root", inputs],
            "ours -j": ours("2.root", inputs, "-j", "2"),
        }
        hadd, one, hadd_two, two = race(commands, options.rounds).values()
        check_same("1.root", "2.root")
        check_same("1.root", "theirs.root", 1e-4)
        cpu, memory = hadd.cpu_seconds / one.cpu_seconds, one.mb / hadd.mb
        wall = hadd_two.seconds / two.seconds
        row(
            what,
            shown(hadd),
            shown(one),
            f"{cpu:.1f}, {verdict(str(target), cpu >= target)}",
            f"{memory:.2f}, {verdict('0.5', memory <= 0.5)}",
            shown(hadd_two),
            shown(two),
            f"{wall:.1f}, {verdict('3', wall >= 3)}",
        )
        shutil.rmtree(folder)


def scaling(options):
    table("Ten times the", "Few", "Many", "Ratio of CPU time", "Target")
    for what, few, many in [
        ("files: 1,000 x 300", (100, 300), (1000, 300)),
        ("histograms: 10 x 30,000", (10, 3000), (10, 30_000)),
        ("directories: 10 x 10,000", (10, 3000, 1000), (10, 30_000, 10_000)),
    ]:
        commands = {jobs: ours("out.root", write_jobs(*jobs)[1]) for jobs in (few, many)}
        small, large = race(commands, options.rounds).values()
        ratio = large.cpu_seconds / small.cpu_seconds
        row(what, shown(small), shown(large), f"{ratio:.1f}", verdict("12", ratio <= 12))


def large_sum(_):
    """A sum holds two doubles for each of a histogram's million bins."""
    table("A sum of 6 GB, with 2 GB of address space", "Cost", "Target")
    folder, inputs = write_jobs(2, 375, 0, (1000, 1000), 1000)
    for i in range(DISTINCT):
        subprocess.run([COMMAND, "convert", f"{folder}/{i}.root", f"{folder}/{i}.h5"], check=True)
    last = hk.merge(hk.load(f"{folder}/{i}.root", "variable374") for i in range(DISTINCT))
    before = resource.getrlimit(resource.RLIMIT_AS)
    for output, files in {"out.root": inputs, "out.h5": listed(folder, 2, ".h5")}.items():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, before[1]))
        cost = measure(*ours(output, files))
        resource.setrlimit(resource.RLIMIT_AS, before)
        assert hk.load(output, "variable374") == last
        row(output, shown(cost), verdict("2,000 MB", cost.mb <= 2000))


def loading(options):
    if not (uproot := peer("uproot")):
        return
    path = write_jobs(2, 5000, 50)[0] + "/0.root"

    def by_uproot():
        with uproot.open(path) as file:
            return {
                name: h.values() for name, h in file.items(filter_classname="TH1*", cycle=False)
            }

    calls = {"ours": lambda: hk.load(path), "uproot": by_uproot}
    loaded, expected = (call() for call in calls.values())
    assert all(np.array_equal(loaded[name].values(), expected[name]) for name in loaded | expected)
    mine, theirs = common.race(calls, options.rounds).values()
    table("Loading", "hk.load", "uproot", "Ratio", "Target")
    cells = f"{mine:.3f} s", f"{theirs:.2f} s", f"{theirs / mine:.0f}"
    row("5,000 histograms", *cells, verdict("10", theirs / mine >= 10))


def hdf5(options):
    table("The same merge in HDF5", "-j 1", "-j 2")
    for what, *jobs in [("200 x 300", 200, 300), ("10 x 20,000", 10, 20_000, 0, (50,))]:
        folder, _ = write_jobs(2, *jobs[1:])
        for i in range(DISTINCT):
            hk.merge_files(f"{folder}/{i}.h5", [f"{folder}/{i}.root"])
        inputs = listed(folder, jobs[0], ".h5")
        costs = race({j: ours(f"{j}.h5", inputs, "-j", j) for j in "12"}, options.rounds)
        assert filecmp.cmp("1.h5", "2.h5", shallow=False)
        row(what, *map(shown, costs.values()))


TABLES = [beside_hadd, scaling, large_sum, loading, hdf5]


def main():
    parser = new_parser(__doc__, f"tables: {', '.join(part.__name__ for part in TABLES)}")
    parser.add_argument("--rows", type=re.compile, default="", help="those that match, beside hadd")
    parser.add_argument("--rounds", type=int, default=3, help="of each race")
    options = parser.parse_args()
    if missing := [
        name for name in (COMMAND or "histkit", "time", "root", "hadd") if not shutil.which(name)
    ]:
        print(f"missing: {', '.join(missing)}")
        return
    for part in TABLES:
        if options.only.search(part.__name__):
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                part(options)


if __name__ == "__main__":
    main()
