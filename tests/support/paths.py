"""Where the checkout and its build are."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HISTKIT_BUILD", CHECKOUT / "build")).resolve()
