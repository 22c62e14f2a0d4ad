"""The model that a command uses: the one named, or else the champion of the project that it runs in."""

import json
import sys
from pathlib import Path

from woeflow._utils.errors import WoeflowError
from woeflow.models.additive import Card
from woeflow.models.folder.storage import MANIFEST, read_model
from woeflow.models.model import Model
from woeflow.pipeline import paths
from woeflow.pipeline.staleness import why_stale


def _ranking() -> tuple[Path, list[Path]]:
    """The champion's folder, and every model's from the best down."""
    try:
        results = json.loads(paths.CHAMPION.read_bytes())
        return paths.MODELS / results["champion"], [paths.MODELS / name for name in results["validation_auc"]]
    except (OSError, ValueError, KeyError, TypeError):
        raise WoeflowError(
            f"No champion is named in {paths.CHAMPION}. Run `dvc repro` in the project, or name a folder with --model."
        ) from None


def model_in_use(folder: Path | None) -> Model:
    """A model that is out of date is used only if it was asked for by name."""
    if folder is not None:
        model = read_model(folder)
        if reason := why_stale(folder):
            print(f"warning: {folder} is out of date: {reason}.", file=sys.stderr)
        return model
    champion = _ranking()[0]
    if not (champion / MANIFEST).exists():
        raise WoeflowError(
            f"The champion, {champion.as_posix()}, is not here. Run `dvc checkout models` after a `git checkout`, "
            "`dvc pull models` in a clone, or `dvc repro`."
        )
    if reason := why_stale(champion, as_champion=True):
        raise WoeflowError(
            f"The champion is out of date: {reason}. To use it as it is, add --model {champion.as_posix()}"
        )
    return read_model(champion)


def _is_card(model: Model) -> bool:
    return isinstance(model.predictor, Card)


def card_in_use(folder: Path | None) -> Model:
    """No card stands in for a champion that is none, since it would decide otherwise than `score` does."""
    model = model_in_use(folder)
    if folder is not None or _is_card(model):
        return model
    saved = (each for each in _ranking()[1] if (each / MANIFEST).exists())
    best = next((each for each in saved if _is_card(read_model(each))), None)
    remedy = (
        f"To export the best card, and to score with it too, add --model {best.as_posix()}"
        if best
        else "Add `scorecard: {}` to `models` in params.yaml, run `dvc repro`, and add --model models/scorecard"
    )
    raise WoeflowError(f"The champion, {model.name}, is no points card, and only a card can be exported. {remedy}")
