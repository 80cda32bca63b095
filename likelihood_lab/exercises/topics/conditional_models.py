"""Probit and Tobit."""

import numpy as np
import scipy

from likelihood_lab.exercises import Exercise
from likelihood_lab.numerics.arrays import Array

_people = np.array([[1.0, 0, 2], [1, 1, -1], [1, 3, 0.5], [1, -2, 1]])
_spending = np.array([0, 1.5, 0, 0, 4.2])


def _density(z: Array) -> Array:
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def _seen(mean: Array, sigma: float, y: Array) -> Array:
    return np.log(_density((y - mean) / sigma) / sigma)


def _tobit(y: Array, seen: Array, zeros: Array | float) -> float:
    return np.where(y > 0, seen, zeros).sum()


EXERCISES = {
    "17_marginal_effects": Exercise(
        solution=lambda beta, z: _density(z @ beta).mean() * beta,
        cases=[
            {"beta": np.array(beta), "z": _people} for beta in ([0.2, -0.8, 0.5], [-1, 0.3, 0.1])
        ],
        mistakes={
            "That is the effect for the average person. Average each person's effect instead.": (
                lambda beta, z: _density(z.mean(axis=0) @ beta) * beta
            ),
            "That uses the distribution function. Its derivative is the density.": (
                lambda beta, z: scipy.special.ndtr(z @ beta).mean() * beta
            ),
            "That adds the effects over people. Take their average.": (
                lambda beta, z: _density(z @ beta).sum() * beta
            ),
        },
        hint="Average the standard normal density at z @ beta, and multiply by beta.",
    ),
    "17_tobit_loglik": Exercise(
        solution=lambda mean, sigma, y: _tobit(
            y, _seen(mean, sigma, y), scipy.special.log_ndtr(-mean / sigma)
        ),
        cases=[
            {"mean": slope * np.arange(5.0) - 1, "sigma": sigma, "y": _spending}
            for slope in (0.3, 1.1)
            for sigma in (0.8, 2.5)
        ],
        parameters=["mean", "sigma"],
        mistakes={
            "That takes the zeros as exact. Each adds the log of the chance of being at most 0.": (
                lambda mean, sigma, y: _seen(mean, sigma, y).sum()
            ),
            "That leaves the zeros out. Each adds the log of the chance of being at most 0.": (
                lambda mean, sigma, y: _tobit(y, _seen(mean, sigma, y), 0)
            ),
            "That gives each zero the chance of being above 0. It is the other tail.": (
                lambda mean, sigma, y: _tobit(
                    y, _seen(mean, sigma, y), scipy.special.log_ndtr(mean / sigma)
                )
            ),
            "Each positive response also adds -log(sigma), which is not a constant.": (
                lambda mean, sigma, y: _tobit(
                    y, _seen(mean, sigma, y) + np.log(sigma), scipy.special.log_ndtr(-mean / sigma)
                )
            ),
        },
        hint="A positive response adds its log density, and a zero adds log_ndtr(-mean / sigma).",
    ),
}
