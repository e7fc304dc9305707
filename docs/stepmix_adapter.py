"""Adapters for StepMix: ``emcheck audit docs/stepmix_adapter.py:Classes``, or ``:Profiles``."""

from typing import ClassVar

from stepmix.stepmix import StepMix


class Driver:
    def made(self, components, **settings):
        return StepMix(components, measurement=self.measurement, progress_bar=0, **settings)

    def started(self, data, start, **settings):
        model = self.made(len(start["weights"]), **settings)
        parameters = {"weights": start["weights"], "measurement": self.theirs(start)}
        parameters["measurement_in"] = data.shape[1]
        # StepMix has no argument for a start, so this takes the place of its random one.
        model._initialize_parameters = lambda *_: model.set_parameters(parameters)
        return model

    def fitted(self, model, data):
        parameters = model.fit(data).get_parameters()
        return {"weights": parameters["weights"], **self.ours(parameters["measurement"])}

    def report(self, model, data):
        return self.fitted(model, data) | {
            "converged": model.converged_,
            "steps": model.n_iter_,
            "tolerance": len(data) * model.abs_tol,
            "lower_bound": len(data) * model.lower_bound_,
            "log_likelihood": len(data) * model.score(data),
            "responsibilities": model.predict_proba(data),
            "labels": model.predict(data),
            "bic": model.bic(data),
            "aic": model.aic(data),
        }

    def step(self, data, start, **options):
        return self.fitted(self.started(data, start, max_iter=1), data)

    def fit(self, data, start, limit, **options):
        return self.report(self.started(data, start, max_iter=limit), data)

    def multistart(self, data, components, starts, **options):
        # With this limit and tolerance, some starts converge and others do not.
        model = self.made(components, n_init=starts, max_iter=20, abs_tol=1e-3, random_state=0)
        return self.report(model, data)

    def sample(self, data, start, rows, **options):
        model = self.started(data, start, max_iter=1, random_state=0)
        return self.fitted(model, data) | {"sample": model.sample(rows)[0]}


class Classes(Driver):
    model, measurement = "latent-class", "categorical"

    def theirs(self, start):
        k, items, levels = start["probabilities"].shape
        sizes = {"max_n_outcomes": levels, "total_outcomes": items * levels}
        return {"pis": start["probabilities"].reshape(k, -1), **sizes}

    def ours(self, theirs):
        shape = len(theirs["pis"]), -1, theirs["max_n_outcomes"]
        return {"probabilities": theirs["pis"].reshape(shape)}


class Profiles(Driver):
    """The diagonal Gaussian model that allows missing cells, here on complete data."""

    measurement = "gaussian_diag_nan"
    options: ClassVar = [{"covariance_type": "diag"}]

    def theirs(self, start):
        return {"means": start["means"], "covariances": start["covariances"]}

    ours = theirs
