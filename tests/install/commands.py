import subprocess
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
NO_HDF5 = "-DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON"


def run(*command, status=0):
    """All that the command prints."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == status, done.stdout
    return done.stdout


def python_with(folder, *packages):
    venv.create(folder, with_pip=True, symlinks=True)
    run(folder / "bin/pip", "install", "--no-compile", *packages)
    return folder / "bin/python"
