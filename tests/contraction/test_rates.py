import json
import tracemalloc

import numpy as np
import pytest

import emcheck as ec
from emcheck.engine import suprema

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("model", ["symmetric-mixture", "symmetric-regression"])
@pytest.mark.parametrize("p", [1, 3])
def test_zero_signal_has_rate_one(model, p):
    found = ec.rates(model, np.zeros(p), 0.5, sigma=2).oracle
    assert (found.gamma, found.kappa, found.local_rate) == pytest.approx((0.25, 2, 1), rel=1e-7)
    assert (found.largest_radius, found.paper) == (0, None)


def test_zero_signal_with_data_leaves_the_repelling_point():
    data = 1.5 * RNG.standard_normal((200, 1))
    found = ec.rates("symmetric-mixture", [0], 0.5, data=data).sample
    assert found.rate < 1
    assert abs(found.fixed_point[0]) > 0.5


def test_nothing_missing_means_one_step():
    found = ec.rates("missing-covariates", [1, 2], 0.5, missing=0).oracle
    assert (found.gamma, found.nu, found.worst_step) == (0, 0.5, 0)
    assert found.largest_radius_limit == "none"


def test_a_rate_below_the_smallest_float_is_explained():
    found = ec.rates("symmetric-mixture", [40, 0], 10)
    assert found.oracle.kappa == 0
    assert "below 1e-308" in str(found)


def test_a_row_with_every_covariate_missing():
    data = ec.MissingCovariates(missing=0.2).sample(RNG, np.array([1.0, -1.0]), 50, 1)[0]
    data[0, 1:] = np.nan
    end = np.array(ec.rates("missing-covariates", [1, -1], 0.5, data=data).sample.fixed_point)
    heights = ec.MissingCovariates().log_likelihood(
        end + 1e-4 * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]), data[None]
    )
    assert heights.argmax() == 0


def test_the_mixture_needs_no_more_rows_than_dimensions():
    assert (
        ec.rates("symmetric-mixture", [2, 0, 0], 0.5, data=[[2, 1, 0], [-2, 0, 1]]).sample.nu == 0.5
    )


@pytest.mark.parametrize(
    ("model", "theta", "options"),
    [
        ("symmetric-mixture", [1, 0, 0], {}),
        ("symmetric-regression", [40, 0], {}),
        ("missing-covariates", [1, 2], {"missing": 0.2}),
        ("missing-covariates", [2, 0, 0, 0, 0], {"missing": 0.1}),
        ("two-normals", [-3, 3, 1, 1], {}),
    ],
)
def test_kappa_is_one_at_the_largest_radius(model, theta, options):
    radius = ec.rates(model, theta, 0.1, **options).oracle.largest_radius
    assert ec.rates(model, theta, radius, **options).oracle.kappa == pytest.approx(1, rel=2e-3)


def test_sample_size_for_the_setting_of_figure_1():
    found = ec.rates("symmetric-mixture", [1, 0, 0, 0, 0], 0.25, delta=0.05).guarantees
    assert found.theorem.sample_size == pytest.approx(270_000, rel=0.2)
    assert found.sharp.sample_size < 1000
    bound = found.theorem.bound
    assert (
        0.25 * bound.rate**found.theorem.iterations
        <= bound.floor
        < 0.25 * bound.rate ** (found.theorem.iterations - 1)
    )


def test_the_error_bounds_hold_along_em():
    data = ec.SymmetricMixture().sample(RNG, np.array([2.0, 0.0]), 2000, 1)[0]
    found = ec.rates("symmetric-mixture", [2, 0], 0.5, data=data).sample
    errors = np.linalg.norm(
        ec.run_em(ec.SymmetricMixture(), data, [2, 0.5], 9).iterates - [2, 0], axis=1
    )
    for bound in (found.error_bound, found.sharp_error_bound):
        assert (errors <= 0.5 * bound.rate ** np.arange(10) + bound.floor).all()
    assert found.sharp_error_bound.floor < found.error_bound.floor


def test_columns_are_found_by_name(cli, tmp_path):
    rows = ec.SymmetricRegression().sample(RNG, np.array([2.0, 1.0]), 30, 1)[0]
    np.savetxt(tmp_path / "data.csv", rows[:, ::-1], delimiter=";", header="X2;X1;Y", comments="")
    _, output, _ = cli(
        "rates", "symmetric-regression", "--theta=2,1", "--radius=0.3", "--data=data.csv", "--json"
    )
    assert json.loads(output)["sample"]["error"] == pytest.approx(
        ec.rates("symmetric-regression", [2, 1], 0.3, data=rows).sample.error
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("symmetric-mixture --theta=1 --radius=1 --sigma=0", "sigma must be positive"),
        ("symmetric-mixture --theta=1 --radius=1 --sigma=nan", "sigma must be positive"),
        ("symmetric-mixture --theta=1 --radius=2 --outer-radius=1", "must not exceed"),
        ("symmetric-mixture --theta=1 --radius=-1", "radius r must be positive"),
        ("symmetric-mixture --theta=1,a --radius=1", "not a list of numbers"),
        ("symmetric-mixture --theta=1,inf --radius=1", "finite"),
        ("symmetric-mixture --theta=1e9 --radius=1", "at most 10,000 times sigma"),
        ("symmetric-mixture --theta=1 --radius=1 --weight=0.3", "has no weight"),
        ("symmetric-mixture --theta=1 --radius=1 --delta=0.9", "delta must lie between"),
        ("symmetric-mixture --theta=1,2 --radius=1 --data=wide.csv", "θ* has 2 coordinates"),
        ("symmetric-mixture --theta=1,2 --radius=1 --data=gap.csv", "row 2, column 2 is empty"),
        ("symmetric-mixture --theta=1,2 --radius=1 --data=absent.csv", "absent.csv"),
        ("symmetric-regression --theta=1,2,3 --radius=1 --data=wide.csv", "n = 2 < p = 3"),
        ("missing-covariates --theta=1 --radius=1", "needs the missing probability"),
        ("missing-covariates --theta=1 --radius=1 --missing=1", "must be in [0, 1)"),
        ("missing-covariates --theta=1 --radius=1 --missing=0 --data=gap.csv", "empty cells"),
        ("two-normals --theta=-3,3,1,0.1 --radius=0.2", "zero variance"),
        ("two-normals --theta=-3,3,1 --radius=0.2", "4 numbers"),
        ("two-normals --theta=-3,3,1,1 --radius=0.2 --outer-radius=inf", "must be finite"),
        ("mixture --theta=1 --radius=1", "choose from"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause, cli, tmp_path):
    (tmp_path / "wide.csv").write_text("y,x1,x2,x3\n1,2,3,4\n2,1,0,1\n")
    (tmp_path / "gap.csv").write_text("y,x1\n1,2\n2,\n3,1\n")
    status, output, errors = cli("rates", *arguments.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_kappa_of_exactly_one_is_no_contraction():
    found = ec.rates("missing-covariates", [0], 0.001, missing=0.5)
    assert (found.oracle.largest_radius, "is not below 1" in str(found)) == (0, True)


def test_the_worst_step_is_found_where_many_coefficients_vanish_together():
    theta = [-2, -2, 3, 0, -1, 0, 7, 9, -2, -4]
    assert ec.rates("missing-covariates", theta, 10, missing=0.1).oracle.worst_step >= 0.9063


@pytest.mark.parametrize(
    ("theta", "radius", "missing", "start"),
    [
        (
            [0.0, 7.0, -2.0, 5.0, 4.0, -4.0, -2.0, 2.0, -1.0, 0.0, -2.0, -2.0],
            7.3,
            0.39,
            [0.0, 7.23, 0.33, 5.33, 4.43, 0.41, 0.33, -0.33, 0.23, 0.0, 0.33, 0.33],
        ),
        (
            [-0.6, 0.6, 0.3, 1.2, 7.7, 0.7, 0.4, -3.8, 0.3, -1.0, -0.4],
            8.7,
            0.2,
            [0.27, -0.27, -0.26, -0.3, -0.51, -0.28, -0.26, -3.66, -0.26, 0.29, 0.26],
        ),
        ([0.0, -2.1, -14.2], 26.5, 0.24, [0.12, 0.16, 0.39]),
    ],
)
def test_no_step_that_a_far_longer_search_found_is_missed(theta, radius, missing, start):
    setting = ec.Setting(ec.MissingCovariates(missing=missing), theta, radius)
    before, after = np.linalg.norm(
        [start, setting.population_step(start)] - setting.theta_star, axis=1
    )
    assert before <= radius
    assert suprema.worst_step(setting.population, radius).value[0] >= after / before


def test_only_an_enclosed_supremum_is_worded_as_a_bound():
    model, theta = ec.MissingCovariates(missing=0.02), np.array([1.0, -1.0])
    data = model.sample(np.random.default_rng(0), theta, 3000, 1)[0]
    searched = ec.rates(model, theta, 0.5, data=data, delta=0.3)
    assert searched.sample.error_bound
    assert searched.guarantees.theorem.bound
    assert "at most" not in " ".join(str(searched).split())

    data = ec.SymmetricMixture().sample(np.random.default_rng(0), 2 * theta, 3000, 1)[0]
    enclosed = str(ec.rates("symmetric-mixture", 2 * theta, 0.5, data=data))
    assert "steps is at most" in " ".join(enclosed.split())


@pytest.mark.parametrize(("n", "snr"), [(50, 10), (300, 40)])
def test_the_enclosure_closes_on_sharp_regressions(n, snr):
    theta = snr * np.array([2, -1, 2]) / 3
    data = ec.SymmetricRegression().sample(np.random.default_rng(n), theta, n, 1)[0]
    found = ec.rates("symmetric-regression", theta, snr / 4, data=data).sample
    assert found.gamma <= found.gamma_upper <= found.gamma * (1 + 1e-6)


@pytest.mark.parametrize(
    ("model", "p"),
    [
        (ec.SymmetricMixture(), 500),
        (ec.SymmetricRegression(), 500),
        (ec.MissingCovariates(missing=0), 130),
        pytest.param(ec.MissingCovariates(), 500, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_memory_is_not_cubic_in_p(model, p):
    ec.rates(model, [1, 1], 0.5)  # compiles the kernels, which is slow while memory is traced
    tracemalloc.start()
    try:
        found = ec.rates(model, np.full(p, 2 / np.sqrt(p)), 0.5).oracle
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found.local_rate <= found.worst_step * (1 + 1e-6) < 1
    assert peak < 200e6
