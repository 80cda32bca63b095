"""What to tell a student who has made one of the usual mistakes."""

FLIPPED_SIGN = "The sign is flipped: your values are the negatives of the right ones."
UNDERFLOW = (
    "A product underflows: many small densities multiply to 0 in floating point, and the log "
    "of that is minus infinity. Take the logs first, then add them."
)
RATE_FOR_SCALE = "Rate and scale are mixed up: each is 1 over the other, and SciPy takes the scale."
SD_FOR_VARIANCE = (
    "Standard deviation and variance are mixed up: the variance is the square of the other, "
    "and SciPy and NumPy take the standard deviation."
)
ONE_FOR_N = "That uses I₁, the information in one observation. The sample has Iₙ = n I₁."
N_FOR_ONE = "That uses Iₙ, the information in the sample. One observation has I₁ = Iₙ / n."
WRONG_STANDARD_ERROR = (
    "That is the wrong standard error, 1 over the root of a diagonal entry: it treats the other "
    "parameters as known. Invert the whole information matrix first, then take the diagonal."
)
NO_LOG = "That is the likelihood itself. Take its log."
