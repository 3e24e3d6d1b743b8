"""A histogram's title."""

import subprocess
import sys


def test_titles_do_not_pile_up():
    code = """
import histkit as hk
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096
h, before = hk.Hist([0, 1]), resident()
for i in range(30_000):
    h.title = f"{i:1000}"
    assert int(h.title) == i
print(resident() - before)"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 3_000_000
