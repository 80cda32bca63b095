"""Read what a student passes to an explorer, and say what is wrong with it."""

from collections.abc import Mapping, Sequence
from math import inf
from numbers import Real
from typing import Any

import numpy as np

from likelihood_lab import datasets
from likelihood_lab.errors import DataError, ModelError, NotRegularError
from likelihood_lab.inference import Fit, Likelihood, fit
from likelihood_lab.inference.observations import reach
from likelihood_lab.models import Model
from likelihood_lab.models.parameters import whole_number
from likelihood_lab.models.regression import require_model
from likelihood_lab.numerics.arrays import Array

Truth = Mapping[str, float]

FIRST = "The first argument"


def read_model(model: Any, argument: str = FIRST) -> Model:
    """A model that has something to estimate."""
    try:
        require_model(model)
    except ModelError as error:
        raise ModelError(str(error).replace(FIRST, argument)) from None
    if not model.parameters:
        raise ModelError(f"Every parameter of {model!r} is known. Leave at least one unknown.")
    return model


def read_parameter(model: Model, name: Any) -> str:
    """The parameter that is named, or else the first."""
    if name is not None and not isinstance(name, str):
        raise ModelError(
            f'Give a parameter\'s name, such as "{model.parameters[0]}", not {name!r}.'
        )
    return model.parameters[0 if name is None else model.index(name)]


def read_truth(model: Model, truth: Any) -> dict[str, Any]:
    """A value for each unknown parameter, for an explorer that simulates its own samples."""
    if not _has_names(truth):
        example = ", ".join(f'"{name}": ...' for name in model.parameters)
        raise ModelError(
            "This explorer simulates its samples, so it takes no data. Give the true values by "
            f"name, as in {{{example}}}, or those of a fit: ll.fit(model, data).estimate."
        )
    return model.read_values(truth, {})


def read_pair(pair: Any, argument: str) -> tuple[float, float]:
    """Two finite numbers, the lower first."""
    numbers = np.iterable(pair) and [isinstance(end, Real) for end in pair] == [True, True]
    if not (numbers and -inf < pair[0] < pair[1] < inf):
        raise ModelError(f"{argument} must be two finite numbers, the lower first, not {pair!r}.")
    return pair[0], pair[1]


def read_formulas(formulas: Any, argument: str) -> list[str]:
    """One formula, or several."""
    listed = list(formulas) if isinstance(formulas, list | tuple) else [formulas]
    if not all(isinstance(formula, str) for formula in listed):
        raise ModelError(f'Write {argument} as formulas in quotes, such as ["1 / rate"].')
    return listed


def read_seed(seed: Any) -> int | None:
    return None if seed is None else whole_number(seed, "seed", least=0)


def model_and_truth(
    model: Any, truth: Any, usual: Model, usual_truth: Truth
) -> tuple[Model, dict[str, Any]]:
    """With no model, the explorer's `usual` one, at its usual truth unless another is given."""
    if model is None:
        model, truth = usual, usual_truth if truth is None else truth
    require_one_distribution(read_model(model))
    return model, read_truth(model, truth)


def model_and_data(
    model: Any, data: Any, usual: Model, usual_data: tuple[str, str]
) -> tuple[Model, Any]:
    """With no model, the explorer's `usual` one. With neither, a column of a data set too."""
    if isinstance(model, Likelihood):
        return model_of(model, data)
    if model is None and data is None:
        name, column = usual_data
        data = datasets.arrays(name)[column]
    return read_model(usual if model is None else model), data


def model_of(model: Any, data: Any) -> tuple[Model, Any]:
    """A model and its data, for `fit_data`. A `Likelihood` alone stands for both."""
    if not isinstance(model, Likelihood):
        return read_model(model), data
    if data is not None:
        raise DataError("A Likelihood holds its data already, so give it alone.")
    return model.model, model


def fit_data(model: Model, data: Any, **options: Any) -> Fit:
    """The fit that an explorer of data starts from."""
    if isinstance(data, Likelihood):
        return fit(data, **options)
    if data is None:
        raise DataError("Give data with your model, as the second argument.")
    if isinstance(data, Mapping) and data.keys() & model.parameters:
        raise DataError(
            "This explorer takes data, not values of the parameters. To simulate some, use "
            "model.sample(n, values)."
        )
    return fit(model, data, **options)


def exact_values(fitted: Fit) -> Array:
    """The data of a fit, for an explorer that draws or moves each observation."""
    x, batch = fitted.likelihood.data, fitted.likelihood.objective.samples[0].batch
    if batch.censored is not None or batch.weights is not None:
        raise DataError(
            "This explorer needs every observation's own value, so not censored data or a table of "
            "counts. ll.explore.likelihood can draw those."
        )
    return x


def require_one_distribution(model: Model) -> None:
    if model.rows:
        raise ModelError("This needs observations with one distribution, so not a regression.")


def require_single_numbers(model: Model) -> None:
    """Refuse a model whose density cannot be drawn as one curve."""
    require_one_distribution(model)
    if not model.columns:
        raise ModelError(
            "This needs one model and its data, not a sum of likelihoods or a function."
        )
    if model.columns != ("x",):
        raise ModelError(f"This needs single numbers, and {model.name} observations are rows.")


def require_smooth(model: Model) -> None:
    if model.kinks or not model.regular:
        raise NotRegularError(
            "This explorer needs a log likelihood with a slope and a curvature everywhere, "
            f"and this one has {'kinks' if model.kinks else 'an edge set by the data'}. "
            "ll.explore.likelihood(model, data) can draw it."
        )


def common_support(models: Sequence[Model]) -> tuple[float, float]:
    """The ends of the values that every one of the models can give."""
    lows, highs = zip(*(reach(model, model.map.covariates) for model in models), strict=True)
    return float(max(lows)), float(min(highs))


def read_rival(rival: Any, model: Model) -> list[Model]:
    """`model`, and a second one for the same data if there is one."""
    if rival is None:
        return [model]
    require_single_numbers(read_model(rival, "The rival"))
    if rival.discrete and not model.discrete:
        raise ModelError(
            f"{rival!r} is for counts, and {model!r} lets the data take any value. Give the "
            "model for counts first, and the other as its rival."
        )
    return [model, rival]


def _has_names(values: Any) -> bool:
    """True of a dictionary of values, and false of a list or a column of data."""
    return hasattr(values, "keys") and all(isinstance(name, str) for name, _ in values.items())
