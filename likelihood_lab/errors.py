"""The four ways in which a question can have no answer."""


class LikelihoodError(ValueError):
    """There is no right number to give; the message says why."""


class DataError(LikelihoodError):
    """The data are empty, missing, not numbers, or impossible under the model."""


class ModelError(LikelihoodError):
    """The model cannot be read, is not a distribution, or was given impossible parameters."""


class NoMaximumError(LikelihoodError):
    """The likelihood has no highest point, or a whole continuum of them."""


class NotRegularError(LikelihoodError):
    """The calculation rests on a regularity condition that fails here."""
