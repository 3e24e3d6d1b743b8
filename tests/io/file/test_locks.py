"""Writers of one file wait for each other, also where flock fails or binds only one host."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from file_helpers import (
    COMMAND,
    assert_holds,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
    signal_once_waiting,
    with_faults,
)

import histkit as hk

FAILS, ONE_HOST = with_faults(FAULT_FLOCK="37"), with_faults(FAULT_FLOCK="0")
TOKEN = ".out.h5.lock.owner"
MERGE = "merge", "-f", "out.h5", "in.h5"

WRITER = """
import sys
import histkit as hk
print(flush=True)
sys.stdin.read()
for i in range(25):
    try:
        hk.Hist([0, 1]).save("f.h5", name := f"{sys.argv[1]}-{i}")
        print(name)
    except OSError as error:
        assert "nothing was written" in str(error), error"""


def saves_that_returned(environments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, str(i)], env=environment, **pipes)
        for i, environment in enumerate(environments)
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    names = []
    for writer in writers:
        with writer:
            names += writer.stdout.read().split()
        assert writer.returncode == 0
    return sorted(names)


def test_writers_take_turns_where_flock_fails():
    saved = saves_that_returned([FAILS] * 4)
    assert len(saved) == 100
    assert sorted(hk.load("f.h5")) == saved
    assert os.listdir() == ["f.h5"]


@pytest.mark.parametrize("hosts", [[ONE_HOST] * 4, [FAILS, None] * 2], ids=["local", "mixed"])
def test_no_save_is_lost_where_flock_does_not_bind_every_writer(hosts):
    saved = saves_that_returned(hosts)
    assert sorted(hk.load("f.h5")) == saved
    assert not os.path.lexists(".f.h5.lock.owner")


def test_the_lock_of_a_killed_writer():
    for path in ("in.h5", "loop.h5"):
        random_hist().save(path, "h")
    command = [COMMAND, "merge", "out.h5", "loop.h5"]
    with subprocess.Popen(command, env=FAILS, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline() == b"looping\n"
        writer.kill()
    error = refused(*MERGE, env=FAILS)
    assert f"process {writer.pid}@{socket.gethostname()} ended" in error
    assert error.endswith(f"stale lock: delete {os.path.abspath(TOKEN)}\n")
    histkit(*MERGE)  # with flock, it can be removed safely
    assert not os.path.lexists(TOKEN)
    assert_holds("out.h5", {"h": random_hist()})


@pytest.mark.parametrize("environment", [FAILS, None], ids=["no flock", "flock"])
def test_an_old_lock_from_another_host_is_named(environment):
    random_hist().save("in.h5", "h")
    os.symlink("12@node7", TOKEN)
    os.utime(TOKEN, (time.time() - 601,) * 2, follow_symlinks=False)
    error = refused(*MERGE, env=environment)
    assert "12@node7" in error
    assert error.endswith(f"delete the stale lock {os.path.abspath(TOKEN)}\n")
    assert not os.path.exists("out.h5")
    os.remove(TOKEN)
    histkit(*MERGE, env=environment)
    assert sorted(os.listdir()) == ["in.h5", "out.h5"]


def test_a_recent_lock_from_another_host_is_waited_for():
    os.symlink("12@node7", TOKEN)
    with signal_once_waiting(lambda *_: os.remove(TOKEN)):
        random_hist().save("out.h5", "h")
    assert os.listdir() == ["out.h5"]


@pytest.mark.parametrize("number", ["37", "95", "524"])
def test_file_systems_without_locks(number):
    code = """
import histkit as hk
hk.Hist([0, 1]).fill([0.5]).save("a.h5", "h")
hk.load("a.h5", "h").save("a.h5", "g")
hk.merge_files("b.h5", ["a.h5"])"""
    faults = with_faults(FAULT_FLOCK=number)
    subprocess.run([sys.executable, "-c", code], env=faults, check=True)
    histkit("merge", "c.h5", "a.h5", "b.h5", env=faults)
    histkit("fill", "--axis=g/weights:0,9", "c.h5", "c.h5", "f", env=faults)
    assert {name: h.nentries for name, h in hk.load("c.h5").items()} == {"f": 1, "g": 2, "h": 2}
    assert sorted(os.listdir()) == ["a.h5", "b.h5", "c.h5"]


WRITES = {
    "save": lambda: random_hist().save("out.h5", "h"),
    "merge": lambda: hk.merge_files("out.h5", ["in.h5"]),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_waiting_for_a_lock_ends_at_ctrl_c_and_at_no_other_signal(write):
    random_hist().save("in.h5", "h")
    with open(".out.h5.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with signal_once_waiting(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
            write()
        assert sorted(os.listdir()) == [".out.h5.lock", "in.h5"]
        with signal_once_waiting(lambda *_: fcntl.flock(lock, fcntl.LOCK_UN)):
            write()
    assert sorted(os.listdir()) == ["in.h5", "out.h5"]
