"""The Poisson mixture, on Hasselblad's (1969) counts of death notices a day."""

import numpy as np
import pytest

import emcheck as ec
from emcheck.families import family_named

DEATHS = np.repeat(np.arange(10), [162, 267, 271, 185, 111, 61, 27, 8, 3, 1])


def test_random_starts_reach_hasselblads_fixed_point():
    found = ec.diagnose_data(DEATHS, "poisson-mixture", starts=4)
    assert found.status == "converged"
    assert found.loglik == pytest.approx(-1989.946, abs=5e-4)
    assert found.parameters["weights"][1] == pytest.approx(0.6401146, abs=1e-6)
    assert found.parameters["rates"][:, 0] == pytest.approx([1.2560951, 2.6634044], abs=1e-6)


def test_the_exact_rate_is_that_of_the_step_by_differences():
    rough = {"weights": [0.5, 0.5], "rates": [1, 3]}
    found = ec.diagnose(rough, DEATHS)
    model = family_named("poisson-mixture").model(1)
    by_differences = ec.fixed_point(model, DEATHS[:, None], model.pack(found.parameters)).rate
    assert found.status == "stopped-early"
    assert found.rate == pytest.approx(by_differences, abs=1e-6)


@pytest.mark.parametrize("value", [-1, 0.5])
def test_a_value_that_is_no_count_is_named(value):
    with pytest.raises(ec.InputError, match=f"row 3 of column 'x0' is {value}"):
        ec.diagnose_data([0, 4, value], "poisson-mixture")
