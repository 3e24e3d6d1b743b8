"""Toy data over a stack of simulated samples, with a ratio panel.

Usage: python stacked_plot.py [picture.png]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import histkit as hk

random = np.random.default_rng(1)
# The events expected of each process, and how to generate its masses.
PROCESSES = {
    "Multijet": (3000, lambda n: 60 + random.exponential(25, n)),
    "Top": (1500, lambda n: random.normal(105, 25, n)),
    "Z → μμ": (5000, lambda n: 91.2 + 1.25 * random.standard_cauchy(n) + random.normal(0, 2, n)),
}

mass = hk.Regular(30, 60, 120, name="mass", label="Dimuon mass [GeV]")
simulation = hk.Hist(hk.Category(name="process"), mass)
data = hk.Hist(mass)
for process, (expected, generate) in PROCESSES.items():
    simulation.fill(process=process, mass=generate(4 * expected), weight=0.25)
    data.fill(generate(random.poisson(expected)))

total = simulation.project("mass")
ratio = data / total

figure, (top, bottom) = plt.subplots(
    2, sharex=True, figsize=(6, 4.5), height_ratios=(3, 1), layout="constrained"
)
simulation.plot(top, stack=True, histtype="fill", flow="none")
points = {"histtype": "errorbar", "color": "black", "markersize": 6, "flow": "none"}
data.plot(top, label="Data", w2method="sqrt", **points)
top.set(xlabel="", ylabel="Events / 2 GeV", ylim=(0, None))
top.legend(frameon=False)

bottom.axhline(1, color="grey", linewidth=1)
ratio.plot(bottom, yerr=ratio.binerrors, **points)
bottom.set(ylabel="Data / simulation", xlim=(60, 120), ylim=(0.6, 1.4))

figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "stacked.png", dpi=100)
