"""From the measurements to a `Diagnosis`: the status, its words, and what to beware of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..families.free import Parameters
from ..families.pictures import Scene
from ..families.protocol import Fit
from ..numerics.arrays import Array
from .advice import advice
from .intervals import RIDGE_SHARE, likelihood_intervals, may_cover_too_seldom
from .limit import Limit
from .path import Path
from .result import (
    CLOSE_ENOUGH,
    Bootstrap,
    Candidate,
    Diagnosis,
    Mode,
    ParameterRow,
    Status,
    steps_to,
)
from .search import Outcome, Survey
from .slow_direction import slow_direction


@dataclass(frozen=True)
class Findings:
    """Everything that was measured, ready to be put into words."""

    limit: Limit
    path: Path
    #: The user's fit and its θ. Without one, the fit is the limit itself.
    fit: Fit
    given: Array | None
    survey: Survey
    bootstrap: Bootstrap | None
    seed: int
    comparison: tuple[Candidate, ...] = ()

    def diagnosis(self) -> Diagnosis:
        limit, problem, model = self.limit, self.limit.problem, self.limit.problem.model
        values = problem.quantities(limit.theta)
        distance = steps = given_loglik = None
        notes = [*self.fit.notes, *problem.notes, *self.survey.notes]
        if limit.failure is None:
            distance = 0.0 if self.given is None else float(self.path.distances[0])
            steps = steps_to(CLOSE_ENOUGH, self.path.distances, limit.rate) if distance else 0
        if self.given is not None:
            loglik = float(problem.sweep(self.given[None])[1][0])
            given_loglik = problem.total_log_likelihood(loglik)
        if self.fit.rows not in (None, problem.n):
            notes.append(f"The fit was made on {self.fit.rows} rows, and these are {problem.n}.")
        status = limit.failure or (Status.STOPPED_EARLY if steps else Status.CONVERGED)

        intervals, withheld = likelihood_intervals(limit)
        if withheld:
            instead = "" if self.bootstrap else " The bootstrap gives intervals."
            notes.append(f"Read the standard errors as a scale only: {withheld}.{instead}")
        elif intervals and not self.bootstrap and may_cover_too_seldom(limit):
            notes.append(
                f"With {model.free_count} parameters and EM this slow, the intervals of those that "
                "it corrects most slowly can cover less than 95%: 88% in a simulation with 55."
            )
        modes, spurious = self._modes()
        starts = {Status.CONVERGED: sum(m.starts for m in modes + spurious), **self.survey.failures}
        scene = self._scene()
        lengths = None if problem.lengths is None else problem.lengths.tolist()
        return Diagnosis(
            status=status,
            verdict=self._verdict(status, steps),
            advice=advice(status, limit, self.fit.family, scene),
            model=model.name,
            components=getattr(model, "components", None),
            covariance_type=getattr(model, "covariance_type", None),
            reg_covar=self.fit.options.get("reg_covar"),
            rows=problem.n,
            columns=problem.columns,
            response=None if problem.response is None else problem.columns[problem.response],
            counts=problem.counts_column,
            lengths=problem.sequence_column or lengths,
            seed=self.seed,
            loglik=limit.loglik,
            given_loglik=given_loglik,
            bic=limit.bic,
            comparison=self.comparison,
            rate=limit.rate,
            distance=distance,
            steps_remaining=steps,
            steps_counted=steps == 0 or self.path.arrival is not None,
            errors=self.path.distances,
            slow_direction=slow_direction(limit),
            parameters=problem.parameters(limit.theta),
            standard_errors=self._standard_errors(),
            intervals=intervals,
            regression=model.implied(limit.theta, problem.units) or None,
            estimates=tuple(self._estimates(values, intervals)),
            modes=modes,
            spurious_modes=spurious,
            starts={kind: count for kind, count in starts.items() if count},
            bootstrap=self.bootstrap,
            notes=(*notes, *self._warnings(modes, spurious)),
            picture=self.fit.family.picture(model, scene),
            _rebuild=self._rebuild(),
        )

    def _scene(self) -> Scene:
        limit, problem, collapsed = self.limit, self.limit.problem, None
        if limit.failure is Status.COLLAPSED:
            is_there = problem.degeneracy(limit.theta)
            collapsed = limit.theta if is_there else problem.sweep(limit.theta[None])[0][0]
        drawn = problem.dataset, problem.units, problem.columns
        return Scene(*drawn, limit.theta, self.given, collapsed)

    def _standard_errors(self) -> Parameters | None:
        if (errors := self.limit.errors) is None:
            return None
        named = self.limit.problem.by_name(errors)
        if self.limit.held is None and not self.limit.problem.model.boundary.fixed.any():
            return named
        return {
            name: values if values.all() else np.ma.masked_invalid(np.where(values, values, np.nan))
            for name, values in named.items()
        }

    def _rebuild(self) -> Callable[[], Any] | None:
        limit, problem = self.limit, self.limit.problem
        if not limit.is_fixed_point or limit.loglik is None:
            return None
        return partial(_rebuilt, self.fit, problem.parameters(limit.theta), limit.loglik, problem.n)

    def _verdict(self, status: Status, steps: int | None) -> str:
        cause, arrival = self.limit.cause, self.path.arrival
        if self.limit.stuck:
            return f"Collapsed: {cause}."
        if status is Status.COLLAPSED:
            origin = (
                "no start reached a maximum; from one," if self.given is None else "from this fit"
            )
            return f"Collapsed: {origin} EM heads for a degenerate solution. {_sentence(cause)}"
        if status is Status.SADDLE:
            return f"Saddle: EM comes to rest at a point that is not a maximum. {_sentence(cause)}"
        if status is Status.UNDETERMINED:
            return f"Undetermined: {cause}."
        if self.given is None:
            pace = f" Plain EM needs {_steps(arrival)} from the start that led here."
            pace = pace if arrival else ""
            count = sum(m.limit.spurious == self.limit.spurious for m in self.survey.maxima)
            which = "the only maximum found" if count == 1 else f"the best of {count} maxima found"
            if count < len(self.survey.maxima):
                which += f", apart from {len(self.survey.maxima) - count} that may be spurious"
            if self.limit.spurious:
                which += ", but one component rests on very few rows; try fewer components"
            if any(candidate.bic is not None for candidate in self.comparison):
                pace += f" K = {self.fit.options['components']} has the lowest BIC."
            return f"Converged: this fit is EM's fixed point, and {which}.{pace}"
        offsets = np.abs(self.limit.offsets(self.given))
        if status is Status.CONVERGED:
            return (
                f"Converged: every parameter is within {offsets.max(initial=0):.2g} standard "
                "errors of EM's fixed point, which is a local maximum."
            )
        about = "about " if arrival is None else ""
        worst = list(self.limit.problem.labels.values())[int(offsets.argmax())]
        return (
            f"Stopped early: the {worst} is {offsets.max():.3g} standard errors from EM's fixed "
            f"point. Plain EM needs {about}{_steps(steps)} to come within {CLOSE_ENOUGH}."
        )

    def _warnings(self, modes: tuple[Mode, ...], spurious: tuple[Mode, ...]) -> Iterator[str]:
        limit, problem = self.limit, self.limit.problem
        level = -np.inf if limit.failure else (limit.loglik or 0.0) + 1e-6
        if modes and (modes[0].loglik or 0.0) > level:
            yield f"Another start reached a maximum with log-likelihood {modes[0].loglik:.3f}."
        if spurious and (spurious[0].loglik or 0.0) > level:
            yield (
                f"A maximum with log-likelihood {spurious[0].loglik:.3f} has a component on fewer "
                f"than {problem.model.least_support()} rows, so it may be spurious."
            )
        share = 0 if limit.failure is Status.COLLAPSED else limit.ridge_share
        if share > RIDGE_SHARE:
            yield (
                f"{problem.model.regulariser} makes up {share:.0%} of a variance in one "
                "direction, so this is not the maximum-likelihood fit; rescale the columns or "
                "lower it."
            )
        if limit.failure is not None:
            return
        if names := [problem.labels[p] for p in limit.edge_slopes if p in problem.labels]:
            more = f", and {len(names) - 6} more" if len(names) > 6 else ""
            yield (
                "On the edge of its range, and so without a standard error: "
                f"{'; '.join(names[:6])}{more}. The other standard errors take that as known."
            )
        if limit.spurious:
            yield (
                f"One component rests on about {limit.support.min():.1f} rows, so this maximum "
                "may be spurious."
            )
        if self.bootstrap and self.bootstrap.failed:
            outcome = "are left out" if self.bootstrap.intervals else "leave no sound interval"
            yield (
                f"{self.bootstrap.failed} of {self.bootstrap.replicates} bootstrap refits reached "
                f"no maximum, and {outcome}."
            )

    def _modes(self) -> tuple[tuple[Mode, ...], tuple[Mode, ...]]:
        """The maxima, best first: this fit's and the sound ones, then the spurious."""
        limit, problem = self.limit, self.limit.problem
        maxima, own = list(self.survey.maxima), None
        if limit.failure is None:
            twin = self.survey.find(problem, limit.theta)
            own = Outcome(limit, limit.theta, twin.starts if twin else 0)
            maxima = [own, *(maximum for maximum in maxima if maximum is not twin)]
        maxima.sort(key=lambda maximum: -(maximum.limit.loglik or 0.0))
        sound: list[Mode] = []
        spurious: list[Mode] = []
        for end in maxima:
            found, named = end.limit, problem.parameters(end.limit.theta)
            mode = Mode(found.loglik, found.rate, end.starts, end is own, named)
            (spurious if found.spurious and end is not own else sound).append(mode)
        return tuple(sound), tuple(spurious)

    def _estimates(self, values: Array, intervals: Parameters | None) -> Iterator[ParameterRow]:
        problem, errors = self.limit.problem, self.limit.errors
        given = None if self.given is None else problem.quantities(self.given)
        offsets: dict[int, float] = {}
        if self.given is not None and errors is not None:
            offsets = dict(
                zip(problem.labels, self.limit.offsets(self.given).tolist(), strict=True)
            )
        chosen = self.bootstrap.intervals if self.bootstrap else intervals
        ends = np.hstack([pair.reshape(2, -1) for pair in chosen.values()]) if chosen else None
        for place, label in (problem.labels | problem.implied_labels).items():
            yield ParameterRow(
                label,
                float(values[place]),
                None if errors is None else float(errors[place]) or None,
                None
                if ends is None or ends[0, place] == ends[1, place]
                else (float(ends[0, place]), float(ends[1, place])),
                None if given is None else float(given[place]),
                offsets.get(place),
            )


def _rebuilt(fit: Fit, parameters: Parameters, loglik: float, n: int) -> Any:
    rebuilt = fit.rebuilt(parameters, loglik, n)
    return fit.finish(rebuilt) if fit.finish else rebuilt


def _sentence(clause: str | None) -> str:
    return f"{clause[0].upper()}{clause[1:]}." if clause else ""


def _steps(count: int | None) -> str:
    return "1 step" if count == 1 else f"{count or 0:,} steps"
