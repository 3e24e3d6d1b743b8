"""Starts the `histkit` program that a wheel holds.

It lies outside the package, so that the command does not wait for NumPy to be imported.
"""

import os
import signal
import sys


def main() -> None:
    """Replaces this process with the program."""
    # Python ignores SIGPIPE, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "histkit", "histkit"), sys.argv)
