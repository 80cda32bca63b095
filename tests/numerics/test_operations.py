"""The quick forms of special functions keep their digits on long arrays."""

import numpy as np
import pytest
from scipy import special

from likelihood_lab.numerics.operations import OPERATIONS


@pytest.mark.parametrize("reach", [3.49, 5.9, 30])
def test_the_log_of_the_normal_distribution_function(reach):
    u = np.linspace(-reach, reach, 2001)
    assert OPERATIONS["log_phi"](u) == pytest.approx(special.log_ndtr(u), rel=1e-12, abs=0)
