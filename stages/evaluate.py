"""Blend the models, measure each on every sample, and name the champion."""

from dataclasses import asdict

from stages import run
from woeflow.core import paths
from woeflow.core.errors import WoeflowError
from woeflow.core.files import load, replacing, save, write_csv, write_json, write_text
from woeflow.core.params import load_params
from woeflow.core.samples import Sample, scored_samples
from woeflow.core.settings import Settings
from woeflow.evaluation.blending import blend_models
from woeflow.evaluation.predictions import Predictions
from woeflow.evaluation.results import Results, evaluate, leaderboard
from woeflow.models.additive import CARD_COLUMNS, Card
from woeflow.models.model import Model
from woeflow.models.storage import read_model, save_model
from woeflow.report.plots import write_plots
from woeflow.selection.verdict import Decision
from woeflow.training.settings import BLEND, TrainSettings


class EvaluateSettings(Settings):
    blend: bool = True


def write_reports(results: Results, models: dict[str, Model]) -> None:
    with replacing(paths.REPORTS / "metrics", folder=True) as folder:
        for name, result in results.models.items():
            write_json(folder / f"{name}.json", {sample: each.metrics for sample, each in result.samples.items()})
    ranking = {name: result.validation_auc for name, result in results.models.items()}
    write_json(paths.CHAMPION, {"champion": results.champion, "validation_auc": ranking})
    cards = {name: model.predictor for name, model in models.items() if isinstance(model.predictor, Card)}
    points = ({"model": name} | row for name, card in cards.items() for row in card.rows(public=True))
    write_csv(paths.REPORTS / "points.csv", ("model", *CARD_COLUMNS), points)
    coefficients = (
        {"model": name} | asdict(each) for name, model in models.items() for each in model.training.coefficients
    )
    write_csv(
        paths.REPORTS / "coefficients.csv",
        ("model", "feature", "estimate", "standard_error", "p_value", "vif"),
        coefficients,
    )
    decisions = load(paths.DECISIONS, list[Decision])
    with replacing(paths.REPORTS / "plots", folder=True) as folder:
        iv = {each.feature: each.iv for each in decisions if each.iv is not None}
        write_plots(results, iv, {each.feature for each in decisions if each.selected}, folder)


def main() -> None:
    params = load_params()
    if not params.models:
        raise WoeflowError("params.yaml: `models` is empty. Add a model, such as `logistic: {}`.")
    for file in paths.PREDICTIONS.iterdir():  # A removed model's would make this stage's hash differ between clones.
        if file.suffix == ".npz" and file.stem not in params.models:
            file.unlink()
    models = {name: read_model(paths.MODELS / name) for name in params.models}
    predictions = {name: Predictions.load(paths.PREDICTIONS / f"{name}.npz") for name in params.models}
    outcomes = {name: sample.outcome for name, sample in scored_samples(paths.SAMPLES).items()}
    if params.section("evaluate", EvaluateSettings).blend and len(models) > 1:
        settings, draws = params.section("train", TrainSettings), Sample(paths.TRAIN).draws()
        models[BLEND], predictions[BLEND] = blend_models(
            models, predictions, outcomes["train"], draws, settings, params.seed
        )
        predictions[BLEND].save(paths.EVALUATION / f"{BLEND}.npz", save_model(models[BLEND], paths.MODELS / BLEND))
    else:  # DVC needs every output to exist.
        write_text(
            paths.MODELS / BLEND / "none.txt",
            "There is no blend: evaluate.blend is false, or there is only one model.\n",
        )
    results = evaluate(models, predictions, outcomes)
    save(paths.EVALUATION / "results.json", results)
    write_reports(results, models)
    print(leaderboard(results))


if __name__ == "__main__":
    run(main)
