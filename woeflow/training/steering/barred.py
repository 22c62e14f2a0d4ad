"""The columns that no card may be told to take."""

from collections.abc import Iterable, Mapping

from woeflow.dataset.columns import find_column
from woeflow.dataset.inference import ALWAYS_BLANK, CONSTANT
from woeflow.dataset.schema import Schema
from woeflow.selection.settings import MergeSettings
from woeflow.selection.verdict import Decision


def barred_columns(
    set_aside: Mapping[str, str], leaks: Mapping[str, str], excluded: Iterable[str] = ()
) -> dict[str, str]:
    """For each, why `features` and `points` may not name it, and the remedy."""
    barred = {
        name: f"is left out ({why}). Take it out or, if it is known when the applicant applies, add it to "
        "merge_features.include"
        for name, why in leaks.items()
    }
    barred |= dict.fromkeys(excluded, "is in merge_features.exclude. Keep it in one of the two")
    as_feature = " or, if it is a feature, list it in data.numeric or data.categorical and in no other role"
    for name, why in set_aside.items():
        barred[name] = f"was set aside ({why}). Take it out{'' if why in (CONSTANT, ALWAYS_BLANK) else as_feature}"
    return barred


def barred_after_selection(schema: Schema, decisions: Iterable[Decision], settings: MergeSettings) -> dict[str, str]:
    leaks = {each.feature: str(each.reasons[0]) for each in decisions if each.likely_leak and not each.selected}
    excluded = (find_column(name, schema.columns, "merge_features.exclude") for name in settings.exclude)
    return barred_columns(schema.set_aside, leaks, excluded)
