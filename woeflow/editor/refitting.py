"""A draft's card, by the same calls as the stages from `bin` to `evaluate` make."""

from dataclasses import dataclass
from functools import lru_cache

from woeflow.binning.settings import IvSettings
from woeflow.binning.table import Binning
from woeflow.dataset.scope import Derived
from woeflow.editor.draft import Draft
from woeflow.editor.project import Project
from woeflow.editor.rows import Rows, Stored
from woeflow.io.inputs import barred_from_rules, scope_of
from woeflow.models.additive import Card
from woeflow.models.folder.storage import read_model
from woeflow.models.model import Model
from woeflow.models.scaling import Scaling
from woeflow.pipeline import paths
from woeflow.selection.by_iv import judge_by_iv
from woeflow.selection.merge import decide
from woeflow.selection.settings import MergeSettings
from woeflow.selection.verdict import Decision
from woeflow.training.fit import FitSettings, fit_model, refuse_card_without_points
from woeflow.training.inputs import inputs_by_model
from woeflow.training.policy import TrainingRows, policy_of, rules_in, with_reasons, with_rules
from woeflow.training.predictions import Predictions
from woeflow.training.settings import PolicySettings, TrainSettings
from woeflow.training.steering.barred import barred_after_selection

_CARDS_KEPT = 12
"""So that undoing needs no fit."""


@dataclass(frozen=True)
class Fitted:
    draft: Draft
    rows: Rows
    binning: Binning
    """Of every feature, as selection saw them."""
    decisions: dict[str, Decision]
    barred: dict[str, str]
    model: Model
    predictions: Predictions
    training_rows: TrainingRows

    @property
    def card(self) -> Card:
        assert isinstance(self.model.predictor, Card)
        return self.model.predictor


class Refitter:
    def __init__(self, project: Project) -> None:
        self.project, stored = project, Stored(project.schema.feature_names)

        @lru_cache(maxsize=8)
        def rows_for(derive: tuple[Derived, ...]) -> Rows:
            return Rows(project, stored, derive)

        self.rows_for, self._cards = rows_for, dict[str, Fitted]()
        self.latest = self._cards[project.as_run.for_fitting()] = self._fit(project.as_run, is_on_disk=True)

    def known(self, draft: Draft) -> Fitted | None:
        return self._cards.get(draft.for_fitting())

    def fit(self, draft: Draft) -> Fitted:
        fitted = self.known(draft) or self._fit(draft)
        others = [(key, each) for key, each in self._cards.items() if each is not fitted]
        self._cards, self.latest = dict([*others[1 - _CARDS_KEPT :], (draft.for_fitting(), fitted)]), fitted
        return fitted

    def _fit(self, draft: Draft, *, is_on_disk: bool = False) -> Fitted:
        params, name, rows = self.project.params, self.project.card, self.rows_for(draft.derive)
        schema, sample = rows.schema, rows.sample
        merging, train = params.section("merge_features", MergeSettings), params.section("train", TrainSettings)

        binning = rows.binning(schema.features, draft.overrides)
        by_iv = judge_by_iv(sample, binning, params.section("woe_iv", IvSettings))
        decisions = decide(sample, binning, by_iv, rows.forest, merging, schema.set_aside)
        selected = [column for column in schema.columns if decisions[column].selected]
        barred = barred_after_selection(schema, decisions.values(), merging)
        # Of every model, since another card may name a formula that the draft has removed.
        models = params.models | {name: draft.options(params, name)}
        inputs = inputs_by_model(models, selected, barred, schema, binning, binning)[name]

        if is_on_disk:
            model = read_model(paths.FITTED / name / "model")
            on_disk = Predictions.load(paths.PREDICTIONS / f"{name}.npz")
            predictions = Predictions({"train": on_disk.by_sample["train"]}, on_disk.held_out)
        else:
            options, scaling = models[name], params.section("scaling", Scaling)
            settings = FitSettings(name=name, options=options, train=train, scaling=scaling, seed=params.seed)
            model, predictions = fit_model(sample, inputs, settings, rows.declined(inputs.names, train))
            refuse_card_without_points(model)

        scope = scope_of(schema, sample)
        policy = policy_of(params.section("policy", PolicySettings), scope, barred_from_rules(schema))
        columns = [*schema.columns, *(each.name for each in self.project.discovered.features)]
        model = with_reasons(with_rules(model, policy, scope), train.reasons, columns)
        training_rows = TrainingRows(
            sample.outcome, rules_in(model, sample), (None, sample.outcome), model.training.population_shift
        )
        return Fitted(draft, rows, binning, decisions, barred, model, predictions, training_rows)
