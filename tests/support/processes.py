"""Running code in a new Python process."""

import os
import subprocess
import sys


def run_python(code, **environment):
    command = [sys.executable, "-c", f"import histkit as hk, sys\n{code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
