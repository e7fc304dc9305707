"""What a diagnosis makes of the columns that it is handed."""

import numpy as np
import pandas as pd
import pytest

import emcheck as ec
from emcheck.families.observations import Observations

RNG = np.random.default_rng(3)
MASS = RNG.permutation(np.r_[RNG.normal(20, 1, 90), RNG.normal(27, 2, 60)])


def fit(data, model="gaussian-mixture", **options):
    return ec.diagnose_data(data, model, starts=2, **options)


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("bird", np.arange(150)),
        ("bird", 10 * RNG.permutation(150) + 1000),
        ("bird", np.sort(RNG.choice(220, 150, replace=False))),
        ("ring id", RNG.choice(10**7, 150, replace=False)),
    ],
)
def test_a_column_that_numbers_the_rows_is_left_out(name, numbers):
    found = fit(pd.DataFrame({"mass": MASS, name: numbers}))
    assert found.columns == ("mass",)
    assert found.loglik == pytest.approx(fit(MASS).loglik)
    assert f"Left out {name!r}, which numbers the rows" in found.notes[0]


def test_whole_measurements_and_columns_asked_for_by_name_stay(tmp_path):
    frame = pd.DataFrame({"mass": MASS, "income": RNG.normal(5e5, 1e5, 150).round()})
    assert fit(frame).columns == ("mass", "income")
    frame = frame.assign(income=np.arange(150))
    assert fit(frame, columns=frame.columns).columns == ("mass", "income")
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert fit(ec.read_table(tmp_path / "t.csv")).columns == ("mass",)
    assert fit(ec.read_table(tmp_path / "t.csv", ["mass", "income"])).columns == ("mass", "income")


def test_the_time_within_each_sequence_is_left_out():
    frame = pd.DataFrame({"bird": np.repeat([7, 3, 5], 50), "t": np.tile(np.arange(50) / 10, 3)})
    assert fit(frame.assign(mass=MASS), "gaussian-hmm", lengths="bird").columns == ("mass",)


def test_a_regression_keeps_time_and_drops_an_identifier():
    frame = pd.DataFrame({"mass": MASS, "week": range(150), "subject": RNG.permutation(150)})
    found = fit(frame, "regression-mixture", response="mass")
    assert found.columns == ("mass", "week")
    assert "'week' looks like row numbers, and is used as data" in found.notes[0]


@pytest.mark.parametrize("model", ["gaussian-mixture", "incomplete-normal", "regression-mixture"])
@pytest.mark.parametrize(("step", "noted"), [(0.5, True), (0.01, False)])
def test_coarse_rounding_is_noted_with_its_bias(model, step, noted):
    rng = np.random.default_rng(0)
    y = step * np.round((rng.normal(0, 0.5, 3000) + 2 * (rng.random(3000) < 0.4)) / step)
    if model == "regression-mixture":  # a covariate may be as coarse as it likes
        found = fit(np.c_[y, rng.integers(2, size=3000)], model, response=0)
    else:
        found = fit(y, model)
    notes = [note for note in found.notes if "rounded" in note]
    assert len(notes) == noted
    assert all(f"only {len(set(y))} values" in note and "0.0208" in note for note in notes)


def test_a_data_frame_gives_the_categories_that_its_file_gives(tmp_path):
    frame = pd.DataFrame({"smokes": ["yes", "no", None, "Yes", "yes"], "age": [3, 4, 5, 6, 8]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    for data in (frame, ec.read_table(tmp_path / "t.csv", categorical=True)):
        found = Observations.of(data, None, None, categorical=True)
        assert found.levels == {"smokes": ("no", "yes")}
        np.testing.assert_array_equal(found.values[:, 0], [1, 0, np.nan, 1, 1])


def test_counts_and_lengths_stay_in_step_with_the_rows():
    frame = pd.DataFrame({"x": [1, 2, np.nan, 4, 5], "n": [3, 0, 2, 1, 7], "who": list("babab")})
    counted = Observations.of(frame[["x", "n"]], None, None, counts="n").complete("", drop=True)
    assert (counted.values.ravel().tolist(), counted.counts.tolist()) == ([1, 4, 5], [3, 1, 7])
    runs = Observations.of(frame[["x", "who"]], None, None, lengths="who")
    assert (runs.columns, runs.lengths.tolist()) == (("x",), [3, 2])
    runs = runs.complete("", drop=True)
    assert (runs.values.ravel().tolist(), runs.lengths.tolist()) == ([1, 5, 2, 4], [2, 2])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"counts": [1, 2.5, 1]}, "number 2 is 2.5"),
        ({"counts": [1, 2]}, "2 counts for 3 rows"),
        ({"counts": "x0"}, "cannot be the data too"),
        ({"lengths": [2, 0, 1]}, "number 2 is 0"),
        ({"lengths": [2, 2]}, "add up to 4"),
    ],
)
def test_bad_counts_and_lengths_are_refused(options, cause):
    with pytest.raises(ec.InputError, match=cause):
        Observations.of([1.0, 2.0, 4.0], None, None, **options)
