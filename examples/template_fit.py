"""A template fit that reweights a million simulated events at every step, on a GPU if there is one.

It measures the mass and the width of a resonance. Each event is simulated once, with its detector
response, and a step only changes its weight, so `prebin` finds its bin once for the whole fit.

Usage: python template_fit.py [cpu|gpu]
"""

import sys
import time
from typing import Any

import numpy as np
from scipy.optimize import least_squares

import histkit as hk

TRUE_MASS, TRUE_WIDTH = 91.2, 2.5
SIMULATED_MASS, SIMULATED_WIDTH = 90.0, 4.0  # wider, so that no event needs a large weight


def simulate(n: int, mass: float, width: float, seed: int) -> tuple[np.ndarray, ...]:
    """The true mass of each event, and its measured mass and pseudorapidity."""
    rng = np.random.default_rng(seed)
    true, eta = mass + width / 2 * rng.standard_cauchy(n), rng.uniform(0, 2.4, n)
    return true, true + rng.normal(0, 1 + eta), eta


def line_shape(true: Any, mass: float, width: float) -> Any:
    """The Breit-Wigner density, up to a constant, for an array of NumPy or CuPy."""
    return width / ((true - mass) ** 2 + width**2 / 4)


def main(device: str) -> None:
    if device == "gpu":
        import cupy as xp
    else:
        xp = np
    data = hk.Hist(hk.Regular(40, 70, 110, name="mass"), hk.Regular(3, 0, 2.4, name="eta"))
    _, mass, eta = simulate(100_000, TRUE_MASS, TRUE_WIDTH, seed=1)
    observed = xp.asarray(data.fill(mass=mass, eta=eta).values())

    true, mass, eta = map(xp.asarray, simulate(1_000_000, SIMULATED_MASS, SIMULATED_WIDTH, seed=2))
    binned = data.prebin(mass=mass, eta=eta)
    true = true[binned.order]  # sorted once, so that every step's weights come out sorted
    simulated = line_shape(true, SIMULATED_MASS, SIMULATED_WIDTH)
    out, steps = (xp.empty(data.shape), xp.empty(data.shape)), 0

    def pulls(parameters: np.ndarray) -> np.ndarray:
        nonlocal steps
        steps += 1
        mass, width, scale = map(float, parameters)
        weight = scale * line_shape(true, mass, width) / simulated
        expected, variance = binned.sum(weight, ordered=True, out=out)
        # The data's Poisson variance, and that of the simulation itself.
        pull = ((observed - expected) / xp.sqrt(expected + variance)).ravel()
        return pull.get() if device == "gpu" else pull

    start = time.perf_counter()
    fit = least_squares(pulls, [SIMULATED_MASS, SIMULATED_WIDTH, 0.2], bounds=(0, np.inf))
    seconds = time.perf_counter() - start
    errors = np.sqrt(np.diag(np.linalg.inv(fit.jac.T @ fit.jac)))
    print(f"{steps} steps on the {device.upper()} in {seconds:.2f} s")
    print(f"mass {fit.x[0]:.3f} ± {errors[0]:.3f}, width {fit.x[1]:.3f} ± {errors[1]:.3f}")
    print(f"chi2 {2 * fit.cost:.1f} for {len(fit.fun) - len(fit.x)} degrees of freedom")


if __name__ == "__main__":
    choice = sys.argv[1:] or ["gpu" if hk.cuda_available() else "cpu"]
    if choice not in (["cpu"], ["gpu"]):
        sys.exit(__doc__)
    main(*choice)
