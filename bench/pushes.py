"""Times one entry of a C++ event loop, beside ROOT's Fill if `root-config` is on the PATH."""

import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

from common import BUILD, new_parser, row, table, verdict

HERE = Path(__file__).resolve().parent
PROGRAM = BUILD.resolve() / "pushes"
# The most that each may take, in pushes into two plain axes.
TARGETS = {
    "A label": 2,
    "A label and x": 2,
    "An integer category and x": 2,
    "A profile": 2,
    "Exact": 4,
}


def compile_program():
    flags = [f"-I{HERE.parent}/include", f"-L{PROGRAM.parent}", f"-Wl,-rpath,{PROGRAM.parent}"]
    flags += ["-O2", "-std=c++17", "-lhistkit"]
    if shutil.which("root-config"):
        root = subprocess.check_output(["root-config", "--cflags", "--libs"], text=True)
        # Conda's ROOT has its own copies of the libraries that HDF5 needs.
        flags += ["-DWITH_ROOT", "-Wl,--allow-shlib-undefined", *root.split()]
    else:
        print("ROOT is missing")
    subprocess.run(["c++", HERE / "pushes.cpp", "-o", PROGRAM, *flags], check=True)


def report(labels, only):
    times = defaultdict(dict)
    for line in subprocess.check_output([PROGRAM, str(labels)], text=True).splitlines():
        name, library, ns = line.split("|")
        times[name][library] = float(ns)
    table(f"One push; {labels:,} labels", "ns", "Of two axes", "ROOT's Fill, ns", "Target")
    for name, ns in times.items():
        ours, theirs, most = ns["histkit"], ns.get("ROOT"), TARGETS.get(name)
        ratio = ours / times["Two axes"]["histkit"]
        target = f"{most}x" + (", and ahead of ROOT" if theirs else "")
        judged = verdict(target, ratio <= most and ours < (theirs or 1e9)) if most else ""
        if only.search(name):
            row(name, f"{ours:.1f}", f"{ratio:.2f}x", f"{theirs:.1f}" if theirs else "", judged)


if __name__ == "__main__":
    arguments, _ = new_parser(__doc__).parse_known_args()
    compile_program()
    for labels in (10, 1000):
        report(labels, arguments.only)
