"""What `evaluate` publishes: models/, and the small results under reports/."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from itertools import count
from pathlib import Path

from woeflow._utils.files import replacing, write_csv, write_json
from woeflow.binning.public import public_bins
from woeflow.dataset.sample import Sample
from woeflow.models.additive import CARD_COLUMNS, Card
from woeflow.models.folder.storage import MANIFEST, save_model
from woeflow.models.model import Coefficient, Model
from woeflow.pipeline import paths
from woeflow.report.plots import write_plots
from woeflow.selection.verdict import Decision
from woeflow.validation.comparison import Results


def _is_users_own(path: Path) -> bool:
    """`evaluate` writes only folders that have their model's name."""
    try:
        return bool(json.loads((path / MANIFEST).read_bytes())["model"]["name"] != path.name)
    except (OSError, ValueError, KeyError, TypeError):
        return not path.name.startswith(".")


def write_models(models: Mapping[str, Model]) -> None:
    """All at once, so that no earlier model stays. What the user has saved there is moved aside first."""
    for own in filter(_is_users_own, sorted(path for path in paths.MODELS.glob("*") if path.name not in models)):
        places = (paths.KEPT_MODELS / f"{own.name}{f'-{number}' if number > 1 else ''}" for number in count(1))
        paths.KEPT_MODELS.mkdir(exist_ok=True)
        moved = own.rename(next(place for place in places if not place.exists()))
        print(f"models/ holds only the models of params.yaml, so {own.name} has moved to {moved.as_posix()}")
    with replacing(paths.MODELS, folder=True) as folder:
        for name, model in models.items():
            save_model(model, folder / name)


def write_reports(
    results: Results, models: Mapping[str, Model], decisions: Sequence[Decision], training: Sample
) -> None:
    with replacing(paths.REPORTS / "metrics", folder=True) as folder:
        for name, result in results.models.items():
            write_json(folder / f"{name}.json", {sample: each.metrics for sample, each in result.samples.items()})
    ranking = {name: result.validation_auc for name, result in results.models.items()}
    write_json(paths.CHAMPION, {"champion": results.champion, "validation_auc": ranking})
    cards = {name: model.predictor for name, model in models.items() if isinstance(model.predictor, Card)}
    points = (
        {"model": name} | row
        for name, card in cards.items()
        for row in card.rows(public_bins(card.bins, training, for_git=True))
    )
    write_csv(paths.REPORTS / "points.csv", ("model", *CARD_COLUMNS), points)
    coefficients = ({"model": name} | asdict(each) for name in models for each in models[name].training.coefficients)
    write_csv(paths.REPORTS / "coefficients.csv", ("model", *(each.name for each in fields(Coefficient))), coefficients)
    iv = {each.feature: each.iv for each in decisions if each.iv is not None}
    write_plots(results, iv, {each.feature for each in decisions if each.selected}, paths.REPORTS / "plots")
