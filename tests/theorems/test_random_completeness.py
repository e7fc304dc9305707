import numpy as np
import pytest
from emcheck.theorems.wu2016.random_completeness import HASTENING, STALLING, RandomCompleteness

import emcheck as ec
from emcheck.engine.fluctuation import point_set


def setting_of(types, rare):
    return ec.Setting(RandomCompleteness(types, (1 - 2 * rare, rare, rare)), [1.0], 10)


@pytest.mark.parametrize(
    ("types", "oracle", "tolerances"),
    [(HASTENING, (0.95, 2.1), (0.05, 0.1)), (STALLING, (1.15, 1.925), (0.15, 0.075))],
)
def test_one_observation_has_the_values_that_the_types_give(types, oracle, tolerances):
    setting = setting_of(types, 0.05)
    assert (setting.oracle.gamma, setting.oracle.nu) == pytest.approx(oracle)
    assert setting.model.exact_tolerances(1, 0.0501)[:2] == pytest.approx(tolerances)


@pytest.mark.parametrize("types", [HASTENING, STALLING])
@pytest.mark.parametrize(("n", "delta"), [(1, 0.05), (1, 0.01), (8, 0.05), (64, 0.1)])
def test_exact_tolerances_meet_the_assumptions_and_no_smaller_ones_do(types, n, delta):
    setting, draws = setting_of(types, 0.04), 40_000
    data = setting.draw(np.random.default_rng(n), n, draws)
    deviations = point_set(setting).deviations(setting.surface(data))
    exact, noise = np.array(setting.model.exact_tolerances(n, delta)), 4 * np.sqrt(delta / draws)
    assert np.all((deviations > exact + 1e-9).mean(axis=0) <= delta + noise)
    assert np.all((deviations > exact - 1e-9).mean(axis=0) >= delta - noise)
