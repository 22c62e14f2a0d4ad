"""What a family of models is given, what it gives back, and validating it fold by fold."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from woeflow._utils.console import progress
from woeflow._utils.messages import code
from woeflow._utils.parallel import in_threads
from woeflow.binning.bins import Bins
from woeflow.binning.search.fit import refit_bins
from woeflow.binning.table import Binning
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Columns, Floats, Ints
from woeflow.dataset.folds import Fold
from woeflow.dataset.outcome import Outcome
from woeflow.models.additive import Additive, Term
from woeflow.models.model import Coefficient
from woeflow.models.predictor import Predictor
from woeflow.training.newton import forward_selection, level_shift, null_moments
from woeflow.training.steering.plan import Plan
from woeflow.training.steering.riskiest import joined, kept_apart

BEYOND_MAX_FEATURES = code("beyond max_features")


@dataclass(frozen=True, kw_only=True)
class TrainingSet:
    name: str
    """Of the model, for messages."""
    columns: dict[str, Column]
    outcome: Outcome
    binning: Binning
    folds: list[Fold] = field(default_factory=list)
    outcomes_by_fold: dict[int, Outcome] = field(default_factory=dict)
    """Of all rows, as each fold knows them. They differ from `outcome` only where they are inferred."""
    seed: int
    on_cluster: bool = False
    plan: Plan = field(default_factory=Plan)
    """What the analyst has fixed. Only a card has more than `joiners`."""

    def on(self, rows: Ints) -> "TrainingSet":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, outcome=self.outcome[rows], folds=[], outcomes_by_fold={})

    def outcome_in(self, fold: int) -> Outcome:
        return self.outcomes_by_fold.get(fold, self.outcome)

    def rebinned(self) -> "TrainingSet":
        """With bins that will have seen only these rows."""
        return replace(self, binning=replace(self.binning, bins={}))

    def before_joining(self) -> "TrainingSet":
        """With the blanks and codes that are to join a riskiest bin still apart, as every family fits them."""
        return replace(self, binning=kept_apart(self.binning, self.plan.joiners))

    def bins_of(self, name: str) -> Bins:
        """Fitted when first asked for, since the joint card finds most of its own."""
        if name not in self.binning.bins:
            self.binning.bins[name] = self.fit_bins(name)
        return self.binning.bins[name]

    def fit_bins(self, name: str, **changes: Any) -> Bins:
        settings = self.binning.settings[name].model_copy(update=changes)
        return refit_bins(self.columns[name], self.outcome, settings, self.binning.pure_bins)

    def woe_terms(self) -> list[Term]:
        bins = map(self.bins_of, self.columns)
        return [Term(each, tuple(woe_and_iv(each, self.binning.pure_bins).woe.tolist())) for each in bins]

    def matrix_of(self, terms: list[Term], dtype: Any = np.float64) -> Floats:
        return term_matrix(terms, self.columns, dtype)

    def strongest(self, most: int | None) -> list[str]:
        """A card must stay readable: of too many features, it takes those that add most to the others."""
        names = list(self.columns)
        if most is None or len(names) <= most or self.plan.listed:
            return names
        kept = [at for at, name in enumerate(names) if name in self.plan.kept]
        moments = null_moments(self.matrix_of(self.woe_terms()), self.outcome)
        chosen = forward_selection(*moments, max(most, len(kept)), 0, kept)
        return [names[at] for at in chosen] or names[:most]


def term_matrix(terms: Sequence[Term], columns: Columns, dtype: Any = np.float64) -> Floats:
    """A column for each term, with its value for each row."""
    matrix = np.empty((len(terms), len(next(iter(columns.values())))), dtype)
    for row, term in zip(matrix, terms, strict=True):
        term.bins.fill(row, columns[term.bins.feature], term.by_slot.astype(dtype))
    return matrix.T


class Uncalibrated(Predictor, Protocol):
    def calibrated(self, slope: float, shift: float) -> Predictor: ...


@dataclass(frozen=True)
class FamilyFit:
    predictor: Uncalibrated
    settings: dict[str, Any]
    _: KW_ONLY
    is_card: bool = False
    held_out: Floats | None = None
    """Each row's uncalibrated log-odds from a fit that never saw it; NaN where no fold held it out."""
    held_out_by_hand: Floats | None = None
    """The part of those that comes from points set by hand, which calibration must leave alone."""
    held_out_given: Floats | None = None
    """The part that was not fitted: that one, and the average at which the same features' other bins are held."""
    fold_cards: tuple[Additive, ...] = ()
    coefficients: tuple[Coefficient, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    shapes: dict[str, str] = field(default_factory=dict)


def weighted_sum(terms: list[Term], coefficients: Floats, intercept: float) -> Additive:
    pairs = zip(terms, coefficients, strict=True)
    scaled = tuple(Term(term.bins, tuple((weight * term.by_slot).tolist())) for term, weight in pairs)
    return Additive(float(intercept), scaled)


def base_rate_card(loans: TrainingSet, left_out: dict[str, str]) -> FamilyFit:
    """For when no feature can be used: everyone gets the bad rate of the training rows."""
    intercept = float(np.log(loans.outcome.bads / loans.outcome.goods))
    flat = Additive(intercept, (Term.flat(loans.bins_of(next(iter(loans.columns)))),))
    return FamilyFit(flat, {}, is_card=True, held_out=np.full(len(loans.outcome), intercept), left_out=left_out)


def validated(loans: TrainingSet, fit: Callable[[TrainingSet], FamilyFit], threads: int | None = None) -> FamilyFit:
    """Fit on all rows, and once more for each fold, bins and all, to predict the rows that it holds out."""
    held_out, (by_hand, given) = np.full(len(loans.outcome), np.nan), np.zeros((2, len(loans.outcome)))

    def run(number: int | None) -> FamilyFit:
        if number is None:
            return fit(loans)
        fold = loans.folds[number]
        fitted = fit(replace(loans, outcome=loans.outcome_in(number)).on(fold.fitted).rebinned())
        columns = loans.on(fold.held_out).columns
        held_out[fold.held_out] = fitted.predictor.log_odds(columns)
        if isinstance(fitted.predictor, Additive):
            by_hand[fold.held_out], given[fold.held_out] = loans.plan.by_hand.parts_of(fitted.predictor.terms, columns)
        return fitted

    numbers = [None, *range(len(loans.folds))]
    whole, *of_folds = progress(in_threads(run, numbers, threads), f"Training {loans.name}", len(numbers))
    cards = tuple(each.predictor for each in of_folds if each.is_card and isinstance(each.predictor, Additive))
    return replace(whole, held_out=held_out, held_out_by_hand=by_hand, held_out_given=given, fold_cards=cards)


def validated_additive(loans: TrainingSet, fit: Callable[[TrainingSet], FamilyFit]) -> FamilyFit:
    """As `validated`, where each fit ends by sending blanks and codes to its own riskiest bins."""
    joiners = loans.plan.joiners

    def fit_and_join(part: TrainingSet) -> FamilyFit:
        fitted = fit(part)
        assert isinstance(fitted.predictor, Additive)
        terms = joined(fitted.predictor.terms, joiners)
        intercept = level_shift(Additive(0, terms).log_odds(part.columns), part.outcome, part.outcome.bad_rate)
        return replace(fitted, predictor=Additive(intercept, terms))

    return validated(loans.before_joining(), fit_and_join if joiners else fit)
