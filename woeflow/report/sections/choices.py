"""What the analyst set by hand: formulas, overrides of bins, and points."""

import json
from typing import Any

from woeflow._utils.messages import Text, say
from woeflow.binning.bins import MISSING
from woeflow.dataset.columns import label_of, match_column
from woeflow.dataset.schema import Feature
from woeflow.report.document import Block, Table, by_row
from woeflow.report.facts import Facts


def _entries(setting: Any) -> list[dict[str, Any]]:
    """params.yaml takes one entry in place of a list of them."""
    return [setting] if isinstance(setting, dict) else list(setting or ())


def _in_champion(facts: Facts, name: str) -> Text:
    champion = facts.champion
    return say("Yes") if name in champion.bins else say("As an input") if name in champion.needed else say("No")


def formula_text(feature: Feature) -> Text:
    return say("{name} = {formula}.", name=feature.name, formula=feature.formula.text) if feature.formula else ""


def formulas(facts: Facts) -> list[Block]:
    of_models = (each for model in facts.models.values() for each in model.derived)
    known = (*facts.schema.sources, *facts.schema.features, *of_models)
    texts = {each.name: each.formula.text for each in known if each.formula}
    rows = [
        (name, text, _in_champion(facts, name))
        for name, text in texts.items()
        if name not in facts.discovered.binning.bins
    ]
    columns = by_row([(say("Feature"), "text"), (say("Formula"), "text"), (say("In the champion"), "text")], rows)
    note = say("A blank, a special value or a zero divisor gives a blank.")
    return [Table(say("Formulas"), columns, note)] if rows else []


def overrides(facts: Facts) -> list[Block]:
    def row(override: dict[str, Any]) -> tuple[Text, ...]:
        name = match_column(label_of(override["feature"]), facts.schema.feature_names) or str(override["feature"])
        keys = (key for key in override if key not in ("feature", "note"))
        settings = "; ".join(f"{key}: {json.dumps(override[key], ensure_ascii=False, default=str)}" for key in keys)
        return name, settings, str(override.get("note") or ""), _in_champion(facts, name)

    rows = list(map(row, _entries((facts.params.get("bin") or {}).get("overrides"))))
    headings = (say("Feature"), say("Settings"), say("Note"), say("In the champion"))
    return [Table(say("Overrides of bins"), by_row([(each, "text") for each in headings], rows))] if rows else []


def points_by_hand(facts: Facts, model: str) -> list[Block]:
    entries = _entries((facts.params["models"].get(model) or {}).get("points"))
    rows = [
        (str(each["feature"]), MISSING if each.get("value") is None else label_of(each["value"]), each["points"])
        for each in entries
    ]
    columns = by_row([(say("Feature"), "text"), (say("The bin that holds"), "text"), (say("Points"), "whole")], rows)
    note = say("The card's other points were fitted around these.")
    return [Table(say("Points set by hand: {model}", model=model), columns, note)] if rows else []
