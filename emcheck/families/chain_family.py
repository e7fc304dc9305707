"""How every hidden Markov family takes users' data and hmmlearn's fits."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from .chain_picture import chain_picture
from .free import Dataset, Parameters
from .inputs import as_floats
from .observations import Observations
from .pictures import Picture, Scene
from .protocol import Fit, ModelFamily

#: Each parameter's name, its attribute in hmmlearn, and its letter in ``params`` there.
Attributes = tuple[tuple[str, str, str], ...]

_CHAIN: Attributes = (("initial", "startprob_", "s"), ("transitions", "transmat_", "t"))


class ChainFamily(ModelFamily):
    """A subclass names its hmmlearn class, and reads what is particular to its emissions."""

    accepts: tuple[str, ...] = ("lengths", "missing cells")
    hmmlearn_class: str
    emission_attributes: Attributes

    def options_of(
        self, parameters: Mapping[str, Any], rows: Array, **given: Any
    ) -> dict[str, Any]:
        if "initial" in parameters:
            given.setdefault("components", as_floats(parameters["initial"], "initial").size)
        return super().options_of(parameters, rows, **given)

    def picture(self, model: Any, scene: Scene) -> Picture:
        return chain_picture(model, scene)

    def emission_options(self, estimator: Any, parameters: Parameters) -> dict[str, Any]:
        """The model's options for an estimator. It may put ``parameters`` into our shapes."""
        raise NotImplementedError

    def read(self, estimator: Any) -> Fit | None:
        kind = type(estimator)
        if not any(_is_hmmlearns(c) and c.__name__ == self.hmmlearn_class for c in kind.__mro__):
            return None
        estimator, attributes = copy.deepcopy(estimator), _CHAIN + self.emission_attributes
        if not all(hasattr(estimator, attribute) for _, attribute, _ in attributes):
            raise InputError(f"this {kind.__name__} has not been fitted")
        named = {name: as_floats(getattr(estimator, a), a) for name, a, _ in attributes}
        initial, transitions = named["initial"], named["transitions"]
        if transitions.shape != 2 * initial.shape:
            raise InputError(f"transmat_ has shape {transitions.shape}, for {initial.size} states")
        for state in np.flatnonzero(~transitions.any(axis=1)):
            raise InputError(
                f"row {state + 1} of transmat_ is all zeros: hmmlearn never saw a move from that "
                "state, so this fit has collapsed; try fewer states"
            )
        # hmmlearn keeps a zero whatever its prior.
        priors = [(initial, estimator.startprob_prior), (transitions, estimator.transmat_prior)]
        moves = np.vstack([np.where(law == 0, 0.0, np.subtract(prior, 1)) for law, prior in priors])
        options = {
            "components": len(initial),
            "prior_moves": moves if moves.any() else None,
            "fixed": tuple(name for name, _, key in attributes if key not in estimator.params),
            **self.emission_options(estimator, named),
        }
        return HmmlearnFit(self, options, named, estimator, attributes)


@dataclass(frozen=True)
class HmmlearnFit(Fit):
    #: A private copy of the user's estimator.
    estimator: Any
    attributes: Attributes

    def _holding(self, parameters: Parameters) -> Any:
        estimator = copy.deepcopy(self.estimator)
        for name, attribute, _ in self.attributes:
            if name not in self.options["fixed"]:
                stored = np.empty(np.shape(getattr(estimator, attribute)))
                stored.T[:] = parameters[name].T  # a spherical variance repeats for each column
                setattr(estimator, attribute, stored)
        return estimator

    def rebuilt(self, parameters: Parameters, loglik: float, n: int) -> Any:
        estimator = self._holding(parameters)
        # Two steps that gain nothing are what makes its monitor say converged.
        estimator.monitor_.history.extend([loglik, loglik])
        return estimator

    def own_step(self, parameters: Parameters, data: Dataset) -> Parameters | None:
        if _is_hmmlearns(type(self.estimator)):
            return None
        estimator = self._holding(parameters)
        estimator.init_params, estimator.n_iter, estimator.monitor_.verbose = "", 1, False
        rows = data.rows.astype(int) if "categories" in self.family.accepts else data.rows
        estimator.fit(rows, data.lengths)
        return dict(cast(Fit, self.family.read(estimator)).parameters)

    def mismatch(self, loglik: float, data: Dataset) -> str | None:
        history = list(self.estimator.monitor_.history)
        if len(history) < 2:
            return None
        # Its record is one step old. After the first few, no step gains far more than the last.
        recorded, last_gain = history[-1], abs(history[-1] - history[-2])
        slack = 0.01 + 1e-9 * abs(recorded)
        most = 10 * last_gain if len(history) > 3 else np.inf
        if -slack - last_gain < loglik - recorded < most + slack:
            return None
        figures = f"its log-likelihood is {loglik:.8g}, and the estimator recorded {recorded:.8g}"
        beyond_doubt = not -slack - 10 * last_gain < loglik - recorded < 10 * most + slack
        if beyond_doubt and data.lengths is None:
            raise InputError(
                f"X as one sequence is not what this estimator was fitted to: {figures}. Give the "
                f"lengths that fit() got (lengths=), or lengths=[{data.n}] if one sequence is meant"
            )
        return f"X and its lengths may not be what this estimator was fitted to: {figures}."


def refuse_unfit_sequences(model: Any, observations: Observations, partial: bool = False) -> None:
    """Unless ``partial`` rows are allowed, a row is whole, or else a step with nothing seen."""
    if observations.lengths is not None and observations.lengths.max() < 2:
        raise InputError("every sequence has just one row, so no transition is ever seen")
    missing = np.isnan(observations.values)
    for column in np.flatnonzero(missing.all(axis=0)):
        raise InputError(f"there are no values in {observations.columns[column]!r}")
    if not partial and (broken := missing & ~missing.all(axis=1, keepdims=True)).any():
        row, column = np.argwhere(broken)[0]
        raise InputError(
            f"{model.name} needs each row whole or wholly missing, but row {row + 1} lacks "
            f"{observations.columns[column]!r}; empty the whole row, or leave the column out"
        )


def _is_hmmlearns(kind: type) -> bool:
    return kind.__module__.partition(".")[0] == "hmmlearn"
