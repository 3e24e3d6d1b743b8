"""Reading what earlier releases stored in tests/golden."""

import pickle

from paths import CHECKOUT

import histkit as hk

GOLDEN = CHECKOUT / "tests" / "golden"
LAYOUTS = ["fhist", "uhi"]
ROUTES = ["pickle", *LAYOUTS, *(f"{a} merged to {b}" for a in LAYOUTS for b in LAYOUTS)]


def unpickled(stem):
    return pickle.loads((GOLDEN / f"{stem}.pickle").read_bytes())


def stored_hists(stem, route):
    """The histograms that are stored under this name as a pickle and in each layout."""
    if route == "pickle":
        return unpickled(stem)["hists"]
    source, _, target = route.partition(" merged to ")
    path = GOLDEN / f"{stem}_{source}.h5"
    if not target:
        return hk.load(path)
    hk.merge_files("merged.h5", [path], format=target)
    return hk.load("merged.h5")
