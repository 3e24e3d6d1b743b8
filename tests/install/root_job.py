"""Merges files that ROOT wrote with an installed histkit, and compares the sums with hadd's.

Usage: python root_job.py FOLDER
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import histkit as hk

assert Path(hk.__file__).is_relative_to(sys.prefix), f"{hk.__file__} is not an installed copy"
files = Path(sys.argv[1])
jobs = [files / f"job{i}.root" for i in range(3)]


def histkit(*arguments):
    command = Path(sys.executable).with_name("histkit")
    subprocess.run([command, *arguments], check=True, stdout=subprocess.DEVNULL)


with tempfile.TemporaryDirectory() as folder:
    by_command, by_python = Path(folder, "command.root"), Path(folder, "python.root")
    histkit("hadd", by_command, *jobs)
    hk.merge_files(by_python, jobs)
    histkit("diff", by_command, by_python)
    # hadd rounds a float bin after each input, and histkit once.
    histkit("diff", "--rtol", "1e-6", by_command, files / "hadd.root")

# One file for each compression, whose libraries the installation must find.
plain = hk.load(files / "plain.root")
assert plain
for codec in ("lz4", "lzma", "zstd"):
    assert hk.load(files / f"{codec}.root") == plain

print("merged as hadd")
