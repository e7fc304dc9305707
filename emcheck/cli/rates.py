"""``emcheck rates``."""

import json
from typing import Any

import click

lazy from ..contraction.api import rates as compute


def _numbers(context: click.Context, parameter: click.Parameter, text: str) -> list[float]:
    try:
        return [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of numbers like 1,0,0") from None


@click.command(short_help="The paper's quantities for one setting or data set.")
@click.argument("model")
@click.option(
    "--theta", required=True, callback=_numbers, metavar="A,B,...", help="The true parameter θ*."
)
@click.option("--radius", required=True, type=float, help="The radius r of the ball of starts.")
@click.option("--sigma", type=float, help="The noise's standard deviation.  [default: 1]")
@click.option("--missing", type=float, help="The missing probability of missing-covariates.")
@click.option(
    "--weight", type=float, help="The weight of two-normals' first component.  [default: 0.5]"
)
@click.option(
    "--outer-radius",
    type=float,
    help="The radius R of M-steps.  [default: ∞, or r for two-normals]",
)
@click.option("--data", metavar="FILE", help="A table of y and covariates, for its own rates.")
@click.option("--delta", type=float, help="Find the sample size that Theorem 3.2 needs at this δ.")
@click.option("--n", type=int, help="The sample size at which --delta states its bound.")
@click.option("--seed", default=1, show_default=True, help="The seed of --delta's simulation.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def rates(as_json: bool, **arguments: Any) -> None:
    """Compute γ̄, ν̄ and κ̄ for MODEL, and say what they mean.

    MODEL is symmetric-mixture, symmetric-regression, missing-covariates or two-normals. For
    two-normals, θ* is mean 1, mean 2, variance 1, variance 2.
    """
    found = compute(**arguments)
    click.echo(json.dumps(found.to_dict(), indent=2, allow_nan=False) if as_json else str(found))
