"""Steps that bring the `model` of an older model.json up to the next format."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _bins_from_1(bins: Json) -> Json:
    """Remarks were English sentences, which become messages without fields."""
    codes = (remark.replace("{", "{{").replace("}", "}}") for remark in bins["remarks"])
    return bins | {
        "remarks": [{"code": code, "values": {}} for code in codes],
        "are_unlisted": False,
        "new_are_rare": False,
    }


def _predictor_from_1(predictor: Json) -> Json:
    predictor["predicts_by"] = kind = predictor.pop("kind")
    if kind == "blend":
        predictor["members"] = {name: _predictor_from_1(each) for name, each in predictor["members"].items()}
    for each in predictor.get("terms", []) + predictor.get("inputs", []):
        each["bins"] = _bins_from_1(each["bins"])
    for each in predictor.get("terms", []):
        each["by_hand"] = []
    if kind == "trees":
        for each in predictor["inputs"]:
            each["categories"] = each.pop("levels")
            each["merges"] = []
        for each in predictor["members"]:
            each["category_risk"] = each.pop("level_risk")
    return predictor


def _from_1(model: Json) -> Json:
    """It kept neither training's ranges nor its blanks by row, so those flags are never raised."""
    unknown = dict.fromkeys(("usual", "date_layout", "formula", "blank_share", "fraction_share", "zero_share"))
    model = model | {
        "origin": model["origin"]
        | {"target": model["origin"]["target"] | {"others": []}, "separator": None, "weight_kind": "sampling"},
        "features": [each | {"words": [], "whole": False} | unknown for each in model["features"]],
        "sources": [],
        "bin_wording": [],
        "policy": {"refer_within": 0, "rules": []},
        "most_blanks": None,
    }
    training = model["training"] | {key: model["training"][key] or {} for key in ("left_out", "shapes")}
    baseline = model["baseline"] | {"band_bad_rates": []}
    return model | {"baseline": baseline, "training": training, "predictor": _predictor_from_1(model["predictor"])}


FROM_FORMAT: dict[int, Callable[[Json], Json]] = {1: _from_1}
