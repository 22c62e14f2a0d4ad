"""What the page shows of one feature. It needs no refit, so it can answer while the card is still being fitted."""

from typing import Any

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message
from woeflow.binning.bins import Bins
from woeflow.binning.search.fit import fit_bins
from woeflow.binning.settings import FeatureSettings, Override
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Floats, Labels, key_of, label_of, match_column
from woeflow.editor.alerts import alerts_of
from woeflow.editor.card_view import figures, follows_strictly, glance, why_off_the_card
from woeflow.editor.draft import Draft
from woeflow.editor.refitting import Fitted, Refitter
from woeflow.editor.rows import Rows
from woeflow.models.additive import Term
from woeflow.report.counted_bins import CountedBins, Tally, count_bins
from woeflow.report.ranges import range_labels
from woeflow.selection.leaks import why_a_leak
from woeflow.selection.settings import MergeSettings
from woeflow.training.joint.fine_bins import FINE_BINS, fine_cuts, least_share
from woeflow.training.steering.by_hand import slot_of

_FINEST_SHARE = 0.005
_MOST_CATEGORIES = 400
_FEWEST_ROWS_FOR_A_TREND = 20
_UNMERGED: dict[str, Any] = {"missing_with": None, "specials_with": ()}


def _tally(rows: Rows, slots: Any, size: int) -> Tally:
    return Tally.of(slots, size, rows.sample.outcome, rows.stored.borrowers)


def _groups(tally: Tally) -> list[dict[str, Any]]:
    each = zip(tally.rows.tolist(), figures(tally.shares), figures(tally.bad_rates), strict=True)
    return [{"rows": count, "share": share, "bad_rate": rate} for count, share, rate in each]


def _places_to_cut(rows: Rows, column: Floats, bins: Bins) -> list[float]:
    """The card's own narrow bins, about as many more between them, and the cuts that there are."""
    outcome = rows.sample.outcome
    own = fine_cuts(column, outcome, bins.specials, FINE_BINS, least_share(len(outcome), 0.01))
    more = fine_cuts(column, outcome, bins.specials, 2 * FINE_BINS, least_share(2 * len(outcome), _FINEST_SHARE))
    # A cut that would leave a sliver beside another is of no use.
    values, taken = np.sort(column), sorted({*own, *bins.cuts})
    ranks, least = values.searchsorted(taken, "right"), 0.25 * np.count_nonzero(values == values) / (2 * FINE_BINS)
    apart = (cut for cut in more if np.abs(ranks - values.searchsorted(cut, "right")).min(initial=len(values)) > least)
    return sorted({*taken, *apart})


def _of_number(rows: Rows, column: Floats, bins: Bins, settings: FeatureSettings) -> tuple[dict[str, Any], list[Any]]:
    """The fine bins, and the rows of each special value and of blanks."""
    feature, cuts = rows.features[bins.feature], _places_to_cut(rows, column, bins)
    fine = fit_bins(column, rows.sample.outcome, settings.model_copy(update=_UNMERGED | {"cuts": tuple(cuts)}))
    groups, labels = _groups(_tally(rows, fine.locate(column), fine.size)), range_labels(cuts, feature.whole)[0]
    narrow = [group | {"label": str(label)} for group, label in zip(groups, labels, strict=False)]
    return {"cuts": bins.cuts, "places": cuts, "fine": narrow}, groups[fine.ordinary : fine.unseen_slot]


def _of_category(rows: Rows, column: Labels, bins: Bins, settings: FeatureSettings) -> tuple[dict[str, Any], list[Any]]:
    """Categories of a few borrowers are not named, unless the analyst has named them. They move as one pool."""
    tally = _tally(rows, column.codes + 1, len(column.names) + 1)
    blanks, *groups = _groups(tally)
    level_of = {name.lower(): level for level, name in enumerate(column.names)}
    nobody = {"rows": 0, "share": 0, "bad_rate": None}

    def group_of(name: str) -> dict[str, Any]:
        return groups[level_of[name.lower()]] if name.lower() in level_of else nobody

    written = [label_of(name) for group in settings.as_spelt_in(column).groups or () for name in group]
    largest = (column.names[level] for level in np.argsort(-tally.rows[1:], kind="stable")[:_MOST_CATEGORIES])
    named = {
        name.lower(): name for name in (*written, *(each for each in largest if group_of(each)["bad_rate"] is not None))
    }
    for code in bins.specials:
        named.pop(key_of(code), None)
    categories = [group_of(name) | {"label": name, "slot": bins.vocabulary.get(name, 0)} for name in named.values()]
    categories.sort(key=lambda each: (each["slot"], each["bad_rate"] or 0))
    apart = {*named, *map(key_of, bins.specials)}
    in_pool = [key not in apart and bool(groups[level]["rows"]) for key, level in level_of.items()]
    if any(in_pool):
        pool = _groups(_tally(rows, column.spread(in_pool, 0, np.uint8), 2))[1]
        label = f"{sum(in_pool):,} small {'category' if sum(in_pool) == 1 else 'categories'}"
        categories.append(pool | {"label": label, "slot": bins.rare_bin, "is_pool": True})
        categories.sort(key=lambda each: each["slot"])
    return {"fine": categories}, [*(group_of(label_of(code)) for code in bins.specials), blanks]


def _over_time(rows: Rows, column: Column, bins: Bins) -> dict[str, Any] | None:
    """For each slot, its bad rate in each period."""
    periods = rows.stored.periods
    if periods is None:
        return None
    count = len(periods.names) + 1
    tally = _tally(rows, bins.locate(column).astype(np.intp) * count + periods.of_row["train"], bins.size * count)
    rates = np.where(tally.rows >= _FEWEST_ROWS_FOR_A_TREND, tally.bad_rates, np.nan).reshape(-1, count)[:, :-1]
    told = np.flatnonzero(~np.isnan(rates).all(axis=0))
    if len(told) < 2:
        return None
    span = slice(told[0], told[-1] + 1)
    return {"periods": periods.names[span], "rates": list(map(figures, rates[:, span]))}


def _slots(counted: CountedBins, term: Term | None, rows: Rows, draft: Draft, apart: list[Any]) -> list[dict[str, Any]]:
    """The ordinary bins, and then each special value and the blanks, with their own rows even if they have joined."""
    bins, groups = counted.bins, _groups(counted.tallies["train"])
    woe = figures(woe_and_iv(counted.observed, rows.pure_bins).woe)
    by_hand = {slot_of(bins, each.value): each.model_dump() for each in draft.points if each.feature == bins.feature}
    slots = [
        group
        | {
            "label": str(counted.labels[slot]),
            "woe": None if group["bad_rate"] is None else woe[slot],
            "points": None if term is None else int(term.values[slot]),
            "by_hand": by_hand.get(slot),
        }
        for slot, group in enumerate(groups[: bins.unseen_slot])
    ]
    for slot, (code, route, own) in enumerate(
        zip([*bins.specials, None], bins.routes, apart, strict=True), bins.ordinary
    ):
        slots[slot] |= {"code": code, "route": route} | (own if route != slot else {})
    return slots


def _is_same_column(fitted: Fitted, rows: Rows, name: str) -> bool:
    return fitted.rows.features.get(name) == rows.features[name]


def _is_binned_alike(fitted: Fitted, rows: Rows, name: str, settings: FeatureSettings) -> bool:
    return _is_same_column(fitted, rows, name) and bool(fitted.binning.fitted_with({name: settings}))


def _is_news(remark: Message, override: Override | None) -> bool:
    """Remarks on the screening bins are not, nor that bins by hand break a trend that nobody chose."""
    return bool(
        override and override.is_manual and ("trend" in override.model_fields_set or "trend" not in remark.code)
    )


def _leak(refitter: Refitter, rows: Rows, bins: Bins) -> str:
    """So that a formula's preview can tell what selection will."""
    merging = refitter.project.params.section("merge_features", MergeSettings)
    if not rows.features[bins.feature].formula or match_column(bins.feature, merging.include):
        return ""
    return str(why_a_leak(rows.sample.column(bins.feature), rows.sample.outcome, bins, merging.leak_auc) or "")


def feature_view(refitter: Refitter, draft: Draft, asked: str) -> dict[str, Any]:
    """Until the draft's card is fitted, the points are those of the last card, or none if the bins have changed."""
    rows, exact = refitter.rows_for(draft.derive), refitter.known(draft)
    name = match_column(asked, rows.schema.feature_names)
    if name is None:
        is_date = match_column(asked, rows.schema.set_aside) is not None
        raise WoeflowError(f"'{asked}' is no feature." + " It gives a date: count the months from it." * is_date)
    override, fitted = draft.override_of(name), exact or refitter.latest
    binning = rows.binning([rows.features[name]], [override] if override else [])
    settings, column = binning.settings[name], rows.sample.column(name)
    term = next((each for each in fitted.card.terms if each.bins.feature == name), None)
    is_on_card, bins = term is not None, binning.bins[name]
    # The fit has yet to choose its bins. Until then the card's last ones stay, rather than the screening bins.
    is_provisional = not (exact or settings.is_manual) and (is_on_card or name in draft.features)
    if term and (exact or _is_binned_alike(fitted, rows, name, settings)):
        bins, is_provisional = term.bins, False
    elif term:
        bins, term = term.bins if is_provisional and _is_same_column(fitted, rows, name) else bins, None
    counted = count_bins({name: bins}, rows.features, {"train": rows.sample})[name]
    view = glance(rows, counted) | {
        "is_fitted": exact is not None,
        "is_provisional": is_provisional,
        "is_on_card": is_on_card,
        "leak": _leak(refitter, rows, binning.bins[name]),
        "why_off": "" if is_on_card else why_off_the_card(fitted, name),
        "barred": name in fitted.barred,
        "bad_rate": rows.sample.outcome.bad_rate,
        "remarks": [str(each) for each in binning.bins[name].remarks if _is_news(each, override)],
    }
    if not counted.labels:
        return view | {"slots": [], "alerts": [], "fine": []}
    if isinstance(column, Labels):
        fine, apart = _of_category(rows, column, bins, settings)
    else:
        fine, apart = _of_number(rows, column, bins, settings)
    return (view | fine) | {
        "slots": _slots(counted, term, rows, draft, apart),
        "alerts": alerts_of(counted, term.by_slot if term else None, strictly=follows_strictly(fitted.model)),
        "over_time": _over_time(rows, column, bins),
    }
