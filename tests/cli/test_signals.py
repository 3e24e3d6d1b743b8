"""A signal ends a command at once, and leaves no file behind."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from file_helpers import (
    COMMAND,
    in_empty_folder,  # noqa: F401
    random_hist,
    with_faults,
)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    "arguments",
    [
        ["merge", "out.h5", "loop.h5"],
        ["fill", "--axis=h/weights:0,1", "loop.h5", "out.h5", "h"],
        ["fill", "--axis=h/weights:0,1", "in.h5", "loop.h5", "new"],  # has both hidden files
    ],
    ids=["merge", "fill", "save"],
)
def test_a_signal_ends_a_command_that_loops(arguments, how):
    for path in ("in.h5", "loop.h5"):
        random_hist().save(path, "h")
    before = Path("loop.h5").read_bytes()
    with subprocess.Popen(
        [COMMAND, *arguments],
        env=with_faults(),
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"looping\n"
        process.send_signal(how)
        process.communicate(timeout=30)
    assert process.returncode == -how
    assert sorted(os.listdir()) == ["in.h5", "loop.h5"]
    assert Path("loop.h5").read_bytes() == before
