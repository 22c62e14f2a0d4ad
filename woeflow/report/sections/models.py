"""The leaderboard, and the champion's curves."""

from typing import Any

import numpy as np

from woeflow.evaluation.calibration_tests import Groups, equal_groups
from woeflow.evaluation.results import GRID, ModelResult
from woeflow.models.scaling import probability
from woeflow.report.chart import GUIDE, PALETTE, Chart, Series, colour, diagonal
from woeflow.report.document import Block, Finding, Heading, Panel, Section, Table, Text, attention
from woeflow.report.facts import Facts
from woeflow.report.plots import roc_chart

Z_95 = 1.959964


def _leaderboard(facts: Facts, sample: str) -> Table:
    say = facts.words

    def row(name: str, model: ModelResult) -> tuple[Any, ...]:
        own, best = model.samples[sample], facts.results.models[facts.results.champion].samples[sample]
        auc, margin = own.metrics["auc"], Z_95 * own.auc_error
        gap = None if own.p_value is None else auc - best.metrics["auc"]
        return (
            name,
            model.validation_auc,
            auc,
            max(auc - margin, 0),
            min(auc + margin, 1),
            gap,
            own.p_value,
            own.metrics["ks"],
        )

    return Table(
        say("Leaderboard: {sample}", sample=facts.sample_name(sample)),
        [
            *(
                (say("Model"), "text"),
                (say("Validation AUC"), "4"),
                ("AUC", "4"),
                (say("95% from"), "4"),
                (say("95% to"), "4"),
            ),
            *((say("Against champion"), "4"), (say("Paired p-value"), "p"), ("KS", "4")),
        ],
        [row(name, model) for name, model in facts.results.models.items()],
        say(
            "Intervals and paired tests are DeLong's. A p-value below 0.05 means that the difference from the "
            "champion is more than chance."
        ),
        strong_rows=[0],
    )


def _at_cutoffs(facts: Facts) -> Table:
    say = facts.words
    return Table(
        say("At each model's cutoff, on the test rows"),
        [
            (say("Model"), "text"),
            (say("Cutoff PD"), "rate"),
            (say("Accuracy"), "3"),
            (say("Precision"), "3"),
            (say("Recall"), "3"),
            ("F1", "3"),
        ],
        [
            (
                name,
                model.cutoff,
                *(model.samples["test"].metrics[metric] for metric in ("accuracy", "precision", "recall", "f1")),
            )
            for name, model in facts.results.models.items()
        ],
        strong_rows=[0],
    )


def _gaps(facts: Facts) -> Table:
    say, rows = facts.words, []
    for name, model in facts.results.models.items():
        train, test = (model.samples[sample].metrics["auc"] for sample in ("train", "test"))
        rows.append(
            (
                name,
                train,
                model.validation_auc,
                test,
                train - test,
                facts.settings.limits.light("auc_gap", train - test),
            )
        )
    return Table(
        say("From train to test"),
        [
            (say("Model"), "text"),
            (say("Train AUC"), "4"),
            (say("Validation AUC"), "4"),
            (say("Test AUC"), "4"),
            (say("Gap"), "4"),
            (say("Status"), "light"),
        ],
        rows,
        say(
            "Trees remember their training rows, so their gap is wide by nature. What counts is that "
            "validation and test agree."
        ),
        strong_rows=[0],
    )


def _how_made(facts: Facts) -> Table:
    say = facts.words

    def settings(name: str) -> str:
        return ", ".join(
            f"{key}={value}" for key, value in facts.models[name].training.settings.items() if key != "random_state"
        )

    fitted_on, rows = facts.champion.training.rows, facts.summary.samples["train"].rows
    notes = [
        say(
            "Models were fitted on a sample of {cap:,} of the {rows:,} training rows (train.max_rows). Metrics "
            "use them all.",
            cap=fitted_on,
            rows=rows,
        )
        if fitted_on < rows
        else "",
        say("Reject inference added declined applicants to the training rows. No metric includes them.")
        if any(model.training.inferred_rows for model in facts.models.values())
        else "",
    ]
    columns: list[Heading] = [(say("Model"), "text"), (say("Features"), "count"), (say("Settings used"), "text")]
    return Table(
        say("How each model was made"),
        columns,
        [(name, len(facts.models[name].features), settings(name)) for name in facts.results.models],
        " ".join(filter(None, notes)),
    )


def _curves(facts: Facts) -> list[Block]:
    say, results = facts.words, facts.results
    tests = {name: model.samples["test"] for name, model in results.models.items()}
    compared = list(dict.fromkeys([results.champion, *results.cards[:1]]))
    best, outcome, grid = tests[results.champion], facts.outcomes["test"], GRID.tolist()
    ks = [
        Series(say("Bads"), best.bads_declined, grid, PALETTE[1]),
        Series(say("Goods"), best.goods_declined, grid, PALETTE[0]),
        Series(
            say("Gap (KS {ks:.3f})", ks=best.metrics["ks"]),
            np.subtract(best.bads_declined, best.goods_declined).tolist(),
            grid,
            PALETTE[2],
        ),
    ]
    precision, calibration = [], []
    for at, name in enumerate(compared):
        bads, goods = (
            np.array(tests[name].bads_declined[1:]) * outcome.bads,
            np.array(tests[name].goods_declined[1:]) * outcome.goods,
        )
        precision.append(
            Series(name, (bads / np.maximum(bads + goods, 1e-300)).tolist(), tests[name].bads_declined[1:], colour(at))
        )
        chance = probability(facts.log_odds("test", name))
        group, edges = equal_groups(chance, outcome, 10)
        groups = Groups.of(group, len(edges) + 1, chance, outcome)
        calibration.append(Series(name, groups.bad_rate.tolist(), groups.mean_pd.tolist(), colour(at), "marked"))
    precision.append(Series(say("Chance"), [outcome.bad_rate] * 2, [0, 1], GUIDE, "dashed"))
    calibration.append(diagonal(say("Perfect"), max(max(each.x or ()) for each in calibration)))
    return [
        Panel(
            [
                roc_chart(say("ROC on the test rows"), {name: tests[name].roc for name in compared}, say),
                Chart(
                    say("KS of the champion on the test rows"),
                    say("Riskiest share of loans declined"),
                    say("Share declined"),
                    ks,
                ),
            ]
        ),
        Panel(
            [
                Chart(say("Precision and recall on the test rows"), say("Recall"), say("Precision"), precision),
                Chart(
                    say("Calibration on the test rows, by tenth of PD"), say("Mean PD"), say("Bad rate"), calibration
                ),
            ]
        ),
    ]


def _findings(facts: Facts) -> list[Finding]:
    say, limits, champion = facts.words, facts.settings.limits, facts.results.models[facts.results.champion]
    train, test = (champion.samples[sample].metrics["auc"] for sample in ("train", "test"))
    findings = attention(
        limits.light("auc", test), say("The champion ranks risk weakly: its test AUC is {auc:.3f}.", auc=test)
    )
    as_validated = limits.light("auc_gap", champion.validation_auc - test)
    findings += attention(
        as_validated,
        say(
            "The champion does worse on the test rows (AUC {test:.3f}) than validation promised ({validation:.3f}).",
            test=test,
            validation=champion.validation_auc,
        ),
    )
    if as_validated == "green" and limits.light("auc_gap", train - test) != "green":
        text = say(
            "The champion's training AUC of {train:.3f} overstates it. Quote the test AUC of {test:.3f}, which "
            "validation bears out.",
            train=train,
            test=test,
        )
        findings.append(Finding("amber", text))
    return findings


def section(facts: Facts) -> Section:
    say = facts.words
    text = say(
        "The champion has the best AUC on training rows held out from its fitting; the test rows play no part "
        "in the choice. "
        "Bins are found again within each fold, so that validation does not flatter the models that use them."
    )
    measured = [sample for sample in facts.held_back if sample in facts.results.models[facts.results.champion].samples]
    blocks = [
        Text(text),
        *(_leaderboard(facts, sample) for sample in measured),
        *_curves(facts),
        _gaps(facts),
        _at_cutoffs(facts),
        _how_made(facts),
    ]
    return Section("models", say("Models"), blocks, _findings(facts))
