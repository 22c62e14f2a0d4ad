"""What a family of models is given, and what it gives back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from woeflow.binning.fit import fit_bins
from woeflow.bins.binning import Binning
from woeflow.bins.bins import Bins
from woeflow.bins.woe import weigh
from woeflow.core.columns import Column, Floats, Ints
from woeflow.core.console import progress
from woeflow.core.errors import WoeflowError
from woeflow.core.outcome import Outcome
from woeflow.core.parallel import in_threads
from woeflow.models.additive import Additive, Term
from woeflow.models.model import Coefficient
from woeflow.models.trees import Trees
from woeflow.training.folds import Fold


@dataclass(frozen=True)
class Job:
    name: str
    columns: dict[str, Column]
    outcome: Outcome
    binning: Binning
    folds: list[Fold]
    seed: int

    def on(self, rows: Ints) -> "Job":
        return replace(
            self,
            columns={name: column[rows] for name, column in self.columns.items()},
            outcome=self.outcome[rows],
            folds=[],
        )

    def rebinned(self) -> "Job":
        """With bins that have seen only this job's rows."""
        bins = {name: self.fit_bins(name) for name in self.columns}
        return replace(self, binning=replace(self.binning, bins=bins))

    def fit_bins(self, name: str, **changes: Any) -> Bins:
        settings = self.binning.settings[name]
        if settings.missing_with is not None or settings.specials_with:
            try:
                return fit_bins(
                    self.columns[name], self.outcome, settings.model_copy(update=changes), self.binning.pure_bins
                )
            except WoeflowError:  # The category to merge into can be absent from a fold.
                changes |= {"missing_with": None, "specials_with": ()}
        return fit_bins(self.columns[name], self.outcome, settings.model_copy(update=changes), self.binning.pure_bins)

    def woe_terms(self) -> list[Term]:
        bins = [self.binning.bins[name] for name in self.columns]
        return [Term(each, tuple(weigh(each, self.binning.pure_bins).woe.tolist())) for each in bins]

    def matrix_of(self, terms: list[Term]) -> Floats:
        matrix = np.empty((len(terms), len(self.outcome)))
        for row, term in zip(matrix, terms, strict=True):
            term.bins.fill(row, self.columns[term.bins.feature], term.by_slot)
        return matrix.T


@dataclass(frozen=True)
class Fitted:
    predictor: Additive | Trees
    settings: dict[str, Any]
    is_card: bool = False
    held_out: Floats | None = None
    """Each row's uncalibrated log-odds from a fit that never saw it; NaN where no fold held it out."""
    coefficients: tuple[Coefficient, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    shapes: dict[str, str] = field(default_factory=dict)


def weighted_sum(terms: list[Term], coefficients: Floats, intercept: float) -> Additive:
    scaled = (
        Term(term.bins, tuple((weight * term.by_slot).tolist()))
        for term, weight in zip(terms, coefficients, strict=True)
    )
    return Additive(float(intercept), tuple(scaled))


def validated(job: Job, fit: Callable[[Job], Fitted]) -> Fitted:
    """Fit on all rows, and once more for each fold, bins and all, to predict the rows that it holds out."""
    held_out = np.full(len(job.outcome), np.nan)

    def run(fold: Fold | None) -> Fitted:
        if fold is None:
            return fit(job)
        fitted = fit(job.on(fold.fitted).rebinned())
        held_out[fold.held_out] = fitted.predictor.log_odds(job.on(fold.held_out).columns)
        return fitted

    whole, *_ = progress(in_threads(run, [None, *job.folds]), f"Training {job.name}", len(job.folds) + 1)
    return replace(whole, held_out=held_out)


@contextmanager
def library_errors(name: str, *kinds: type[Exception]) -> Iterator[None]:
    """Report a library's complaint about a setting as a fault in params.yaml."""
    complaints: tuple[type[Exception], ...] = (ValueError, TypeError, *kinds)
    try:
        yield
    except WoeflowError:
        raise
    except complaints as error:
        complaint = str(error).strip().partition("Stack trace")[0].splitlines()[0]
        raise WoeflowError(
            f"params.yaml: models.{name} has a setting that its library refuses. Correct it. {complaint}"
        ) from None
