"""The leaderboard, and the champion's curves."""

from typing import Any

import numpy as np

from woeflow._utils.messages import Text, joined, listed, say
from woeflow.dataset.columns import Floats
from woeflow.metrics.calibration import Groups, equal_groups
from woeflow.models.scaling import probability
from woeflow.report.chart import GUIDE, PALETTE, Chart, Series, colour, diagonal
from woeflow.report.document import Block, Column, Panel, Paragraph, Section, Table
from woeflow.report.facts import ROWS_OF, SAMPLE_NAMES, Facts, is_weighted, labelled
from woeflow.report.plots import roc_chart
from woeflow.validation.comparison import GRID, Results
from woeflow.validation.lights import Finding, attention

Z_95 = 1.959964


def _by_model(results: Results, title: Text, columns: list[Column], note: Text = "") -> Table:
    names = list(results.models)
    return Table(title, [(say("Model"), "text", names), *columns], note, [names.index(results.champion)])


def _metric(results: Results, sample: str, metric: str) -> Floats:
    return np.array([model.samples[sample].metrics[metric] for model in results.models.values()])


def _validation_auc(results: Results) -> Column:
    return say("Validation AUC"), "4", [model.validation_auc for model in results.models.values()]


def _leaderboard(results: Results, sample: str) -> Table:
    measured, auc = [model.samples[sample] for model in results.models.values()], _metric(results, sample, "auc")
    margin = Z_95 * np.array([each.auc_error for each in measured])
    gaps = auc - results.models[results.champion].samples[sample].metrics["auc"]
    columns: list[Column] = [
        _validation_auc(results),
        ("AUC", "4", auc),
        (say("95% from"), "4", np.maximum(auc - margin, 0)),
        (say("95% to"), "4", np.minimum(auc + margin, 1)),
        (say("Against champion"), "4", np.where([each.p_value is None for each in measured], np.nan, gaps)),
        (say("Paired p-value"), "p", [each.p_value for each in measured]),
        ("Gini", "4", _metric(results, sample, "gini")),
        ("KS", "4", _metric(results, sample, "ks")),
    ]
    note = say(
        "Intervals and paired tests are DeLong's. A p-value below 0.05 means that the difference from the "
        "champion is more than chance."
    )
    return _by_model(results, say("Leaderboard: {sample}", sample=SAMPLE_NAMES[sample]), columns, note)


def _at_cutoffs(facts: Facts) -> Table:
    results, sample = facts.results, facts.lead
    scores = [facts.models[name].cutoff_score if name in facts.models else None for name in results.models]
    columns: list[Column] = [
        (say("Cutoff score"), "score", scores),
        (say("Cutoff PD"), "rate", [model.cutoff for model in results.models.values()]),
        (
            labelled(say("Approval rate"), facts.weighting is not None),
            "percent",
            _metric(results, sample, "approval_rate"),
        ),
        (say("Accuracy"), "3", _metric(results, sample, "accuracy")),
        (say("Precision"), "3", _metric(results, sample, "precision")),
        (say("Recall"), "3", _metric(results, sample, "recall")),
        ("F1", "3", _metric(results, sample, "f1")),
    ]
    note = say("The PD is rounded here; the score is exact.")
    return _by_model(results, say("At each model's cutoff, on {rows}", rows=ROWS_OF[sample]), columns, note)


def _gaps(facts: Facts) -> Table:
    train, test = (_metric(facts.results, sample, "auc") for sample in ("train", "test"))
    lights = [
        facts.settings.limits.light("auc_gap", gap) if name == facts.results.champion else None
        for name, gap in zip(facts.results.models, train - test, strict=True)
    ]
    columns: list[Column] = [
        (say("Train AUC"), "4", train),
        _validation_auc(facts.results),
        (say("Test AUC"), "4", test),
        (say("Gap"), "4", train - test),
        (say("Status"), "light", lights),
    ]
    note = say(
        "Trees remember their training rows, so their gap is wide by nature. What counts is that validation and "
        "test agree. Only the champion has a status."
    )
    return _by_model(facts.results, say("From train to test"), columns, note)


def _how_made(facts: Facts) -> Table:
    def settings(used: dict[str, Any]) -> str:
        return ", ".join(f"{key}={value}" for key, value in used.items() if key != "random_state")

    models, notes = facts.results.models, []
    if (cap := facts.champion.training.rows) < (rows := facts.summary.samples["train"].rows):
        notes.append(
            say(
                "Models were fitted on a sample of {cap:,} of the {rows:,} training rows (train.max_rows). "
                "Metrics use them all.",
                cap=cap,
                rows=rows,
            )
        )
    if any(model.training.inferred_rows for model in facts.models.values()):
        notes.append(say("Reject inference added declined applicants to the training rows. No metric includes them."))
    columns: list[Column] = [
        (say("Model"), "text", list(models)),
        (say("Features used"), "count", [model.features for model in models.values()]),
        (say("Settings used"), "text", [settings(model.settings) for model in models.values()]),
    ]
    return Table(say("How each model was made"), columns, joined(notes) if notes else "")


def _curves(facts: Facts) -> list[Block]:
    results, rows = facts.results, ROWS_OF[facts.lead]
    tests = {name: results.models[name].samples[facts.lead] for name in (results.champion, *facts.rivals)}
    best, outcome, grid = tests[results.champion], facts.outcomes[facts.lead], GRID.tolist()
    gap = np.subtract(best.bads_declined, best.goods_declined).tolist()
    ks = [
        Series(say("Bads"), best.bads_declined, grid, PALETTE[1]),
        Series(say("Goods"), best.goods_declined, grid, PALETTE[0]),
        Series(say("Gap (KS {ks:.3f})", ks=best.metrics["ks"]), gap, grid, PALETTE[2]),
    ]
    precision, calibration = [], []
    for at, (name, test) in enumerate(tests.items()):
        recall = test.bads_declined[1:]
        bads, goods = np.array(recall) * outcome.bads, np.array(test.goods_declined[1:]) * outcome.goods
        precision.append(Series(name, (bads / np.maximum(bads + goods, 1e-300)).tolist(), recall, colour(at)))
        chance = probability(facts.log_odds(facts.lead, name))
        group, edges = equal_groups(chance, outcome, 10)
        groups = Groups.of(group, len(edges) + 1, chance, outcome)
        calibration.append(Series(name, groups.bad_rate.tolist(), groups.mean_pd.tolist(), colour(at), "marked"))
    precision.append(Series(say("Chance"), [outcome.bad_rate] * 2, [0, 1], GUIDE, "dashed"))
    calibration.append(diagonal(say("Perfect"), max(max(each.x or ()) for each in calibration)))
    declined = say("Riskiest share of loans declined")
    charts = [
        roc_chart(say("ROC on {rows}", rows=rows), {name: test.roc for name, test in tests.items()}),
        Chart(say("KS of the champion on {rows}", rows=rows), declined, say("Share declined"), ks),
        Chart(say("Precision and recall on {rows}", rows=rows), say("Recall"), say("Precision"), precision),
        Chart(say("Calibration on {rows}, by tenth of PD", rows=rows), say("Mean PD"), say("Bad rate"), calibration),
    ]
    return [Panel(charts[:2]), Panel(charts[2:])]


def _findings(facts: Facts) -> list[Finding]:
    limits, champion = facts.settings.limits, facts.results.models[facts.results.champion]
    train, test = (champion.samples[sample].metrics["auc"] for sample in ("train", "test"))
    weak = say("The champion ranks risk weakly: its test AUC is {auc:.3f}.", auc=test)
    worse = say(
        "The champion does worse on the test rows (AUC {test:.3f}) than validation promised ({validation:.3f}).",
        test=test,
        validation=champion.validation_auc,
    )
    overstated = say(
        "The champion's training AUC of {train:.3f} overstates it. Quote the test AUC of {test:.3f}.",
        train=train,
        test=test,
    )
    as_validated = limits.light("auc_gap", champion.validation_auc - test)
    findings = attention(limits.light("auc", test), weak) + attention(as_validated, worse)
    if facts.results.too_good:
        findings.append(Finding("red", facts.results.too_good))
    return findings + attention(limits.light("auc_gap", train - test), overstated)


def section(facts: Facts) -> Section:
    results = facts.results
    text = say(
        "The models are in order of validation AUC, which is measured on training rows held out from their fitting; "
        "the champion is in bold. Bins are found again within each fold, so that validation does not flatter the "
        "models that use them."
    )
    if unsaved := [name for name, model in results.models.items() if not model.is_saved]:
        text = joined([text, say("Only measured, and never the champion: {names}.", names=listed(unsaved))])
    if is_weighted(facts.samples["test"].outcome):
        text = joined([text, say("Every figure here is weighted by data.weight.")])
    if facts.champion.training.population_shift:
        text = joined([text, say("The charts of precision and calibration are weighted to train.population_bad_rate.")])
    leaderboards = [_leaderboard(results, sample) for sample in facts.measured]
    blocks = [Paragraph(text), *leaderboards, *_curves(facts), _gaps(facts), _at_cutoffs(facts), _how_made(facts)]
    return Section("models", say("Models"), blocks, _findings(facts))
