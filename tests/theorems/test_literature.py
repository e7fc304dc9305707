import ast
from pathlib import Path

import numpy as np
import pytest
from emcheck.theorems import literature
from emcheck.theorems.literature import balakrishnan, daskalakis, dwivedi, settings, three_bounds

import emcheck as ec

FILES = sorted(Path(literature.__file__).parent.glob("*.py"))


def test_only_public_names_are_used():
    nodes = [node for file in FILES for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    modules |= {node.module for node in imports if not node.level}
    assert {name for name in modules if "emcheck" in name} == {"emcheck", "emcheck.figures"}
    assert max(node.level for node in imports) == 1
    assert not [n.attr for n in nodes if isinstance(n, ast.Attribute) and n.attr.startswith("_")]


@pytest.mark.parametrize(
    ("claim", "model", "factor"),
    [
        (balakrishnan.step_error_le_gamma_over_lambda, "missing-covariates", 0.99),
        (balakrishnan.error_le_geometric_plus_deviation, "symmetric-mixture", 0.95),
        (balakrishnan.gradient_step_contracts, "symmetric-regression", 0.99),
        (daskalakis.step_contracts_on_the_line, None, 0.99),
        (daskalakis.step_contracts_in_space, None, 0.99),
        (dwivedi.factor_le_nearly_one, None, 0.99),
        (dwivedi.factor_ge_nearly_one, None, 0.99),
    ],
    ids=lambda value: getattr(value, "id", ""),
)
def test_a_slightly_smaller_bound_is_refuted(monkeypatch, claim, model, factor):
    at_most = ec.at_most
    monkeypatch.setattr(ec, "at_most", lambda a, b, **slack: at_most(a, factor * b, **slack))
    assert ec.check(claim, model=model).verdict == "refuted"


@pytest.mark.parametrize("build", [settings.mixture, settings.regression])
def test_each_bound_of_the_figure_holds_wherever_its_premise_does(build):
    setting = build(np.array([0.8, 0.6]), snr=2, sigma=1, omega=0.3)
    data = setting.draw(np.random.default_rng(3), 50, 40)
    errors = three_bounds.errors_on(setting, data)
    _, printed, sharp = bounds = list(three_bounds.bounds_on(setting, data).values())
    assert errors[:, 0] == pytest.approx(setting.radius)
    assert 0 < printed.applies.sum() < sharp.applies.sum()
    for bound in bounds:
        assert np.all((errors <= bound.along(setting.radius))[bound.applies])
        assert np.array_equal(bound.applies, (bound.rate < 1) & (bound.floor < setting.radius))
