import re
from pathlib import Path

import numpy as np
import pytest
from emcheck.theorems import catalogue, collection, general_claims
from emcheck.theorems.wu2016 import orlicz
from emcheck.theorems.wu2016.families import MIXTURE, TWO_NORMALS, regression
from emcheck.theorems.wu2016.latent import cubature
from emcheck.theorems.wu2016.symmetric_regression.covariance import covariance_deviation
from emcheck.theorems.wu2016.symmetric_regression.formulas import printed
from scipy.stats import ks_2samp

import emcheck as ec
from emcheck.judge.job import jobs_of
from emcheck.judge.options import Options
from emcheck.judge.replay import replay
from emcheck.results import Result, from_json, to_json

JOBS = jobs_of(catalogue(), "thorough")
ERRATA = [job for job in JOBS if job.claim.expected(job.model) == "refuted"]
FINDINGS = (Path(__file__).parents[2] / "docs" / "findings.md").read_text(encoding="utf-8")


def statements(jobs):
    return {job.claim.id.partition("/")[0] for job in jobs}


def listed_under(heading):
    section = FINDINGS.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return set(
        re.findall(
            r"`([a-z]+-[-.\w]+)`", "\n".join(re.findall(r"^\|[^|]*\|", section, re.MULTILINE))
        )
    )


def test_the_findings_page_gives_the_catalogues_verdicts():
    assert listed_under("Errata") == statements(ERRATA)
    assert listed_under("Supported statements") == statements(JOBS) - statements(ERRATA)


def test_claims_are_described_and_point_at_claims():
    known = statements(JOBS) | {"lemma-d.2"}
    for job in JOBS:
        claim = job.claim
        assert all([claim.statement, claim.title, claim.source]), claim.id
        assert {*claim.uses, claim.corrected_by} - {""} <= known, claim.id
    assert all(job.claim.impact and job.claim.consequence for job in ERRATA)


def test_each_repair_is_run_on_every_model_that_refutes_its_original():
    repaired = {
        (job.claim.id.partition("/")[0], job.model) for job in jobs_of(catalogue(), "default")
    }
    wanted = {(job.claim.corrected_by, job.model) for job in ERRATA if job.claim.corrected_by}
    assert wanted <= repaired


def test_each_erratum_of_the_paper_has_one_cause():
    listed = [id for cause in collection().paper.causes for id in cause.ids]
    assert len(listed) == len(set(listed))
    assert statements(ERRATA) == set(listed)


def test_general_claims_go_by_what_each_claim_needs():
    models = {claim.id: claim.models for claim in general_claims(MIXTURE, TWO_NORMALS)}
    assert len(models) == 22
    assert models["theorem-3.1"] == (MIXTURE, TWO_NORMALS)
    assert models["theorem-3.2-sharp"] == (MIXTURE,)
    assert "equation-5/identity" not in models


@pytest.mark.parametrize("job", ERRATA, ids=lambda job: job.label)
def test_each_erratum_is_found_at_another_seed_and_replays(job):
    result = from_json(Result, to_json(ec.check(job.claim, model=job.model, seed=2)))
    assert result.verdict == "refuted"
    outcome = replay(job, result, Options(seed=2))
    assert (outcome.reproduces, outcome.identical) == (True, True)


@pytest.mark.parametrize(("n", "p"), [(1, 1), (12, 3), (4, 4), (3, 20)])
def test_the_covariance_shortcut_has_the_law_of_raw_data(n, p):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((4000, n, p))
    raw = np.abs(np.linalg.eigvalsh(x.swapaxes(1, 2) @ x / n) - 1).max(axis=1)
    assert ks_2samp(raw, covariance_deviation(rng, 4000, n, p)).pvalue > 1e-3


def test_moment_norms_match_known_values():
    assert orlicz.of_normal(3.0) == pytest.approx(3 * np.sqrt(2 / np.pi))
    assert orlicz.of_normal(1.0, mean=50) == pytest.approx(50)
    assert orlicz.of_quadratic_form(np.eye(2)) == pytest.approx(2)
    assert orlicz.of_quadratic_form(np.array([[0, 1], [0, 0]])) == pytest.approx(
        2 / np.pi, rel=0.05
    )


@pytest.mark.parametrize("angle", np.linspace(0, np.pi, 9))
def test_the_grid_is_well_within_the_claims_tolerance_at_its_hardest_corner(angle):
    setting = regression(np.array([1.0, 0.0]), snr=1.3, sigma=1.0, omega=0.5)
    offset = setting.radius * np.array([np.cos(angle), np.sin(angle)])
    (rows, weights), truth = cubature(setting), setting.theta_star
    gamma = printed(truth, 1.0, rows, truth + offset, truth).gamma
    error = weights @ gamma - setting.population.gamma(offset[None, None])[0, 0]
    assert np.abs(error).max() < 4e-4 * weights @ np.linalg.norm(gamma, axis=1)
