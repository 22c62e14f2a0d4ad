"""Which values of the outcome column mean bad, and which good."""

from dataclasses import replace

import numpy as np

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.categories import Vocabulary
from woeflow.dataset.columns import Ints, Labels, Mask, key_of
from woeflow.dataset.schema import Target
from woeflow.io.settings import DataSettings
from woeflow.io.target_hints import FEWEST_TO_NAME, example_options, what_it_holds

GOOD, BAD, OTHER, BLANK = 0, 1, 2, 3


def choose_target(name: str, labels: Labels, data: DataSettings) -> Target:
    keys = [key_of(label) for label in labels.names]
    holds = what_it_holds(name, labels, data)
    if len(keys) < 2:
        raise WoeflowError(f"{holds} A model needs two classes, goods and bads: check data.target and the export.")
    bad, good = [key_of(value) for value in data.bad_label], [key_of(value) for value in data.good_label]
    if not bad and set(keys) == {"0", "1"}:
        bad = ["0" if good == ["1"] else "1"]
    faults = [
        f"data.{key} names {listing(absent)}, which {'are' if len(absent) > 1 else 'is'} not among them. Correct it."
        for key, given in (("bad_label", bad), ("good_label", good))
        if (absent := [f"'{value}'" for value in given if value not in keys])
    ]
    if not good and len(keys) - max(len(set(bad)), 1) != 1:
        faults.append(
            "Set data.good_label (--good-label) to those that mean good, and data.bad_label (--bad-label) to those "
            "that mean default. Rows with any other outcome are left out."
        )
    elif not bad:
        faults.append("Set data.bad_label (--bad-label) to the value or values that mean default.")
    if faults:
        raise WoeflowError(" ".join([holds, *faults]) + example_options(name, labels, data, bad, good))
    if set(bad) & set(good):
        raise WoeflowError("data.bad_label and data.good_label share a value. Keep it in one of them.")
    good = good or [key for key in keys if key not in bad]
    spelling = dict(zip(keys, labels.names, strict=True))
    return Target(name, *(tuple(spelling[key] for key in own) for own in (bad, good)))


def with_others(target: Target, labels: Labels) -> Target:
    """`labels` are of the whole table: an outcome that a rule left out will be in later files too."""
    known = set(map(key_of, (*target.bad, *target.good)))
    common = (name for name, rows in zip(labels.names, labels.counts(), strict=False) if rows >= FEWEST_TO_NAME)
    return replace(target, others=tuple(name for name in common if key_of(name) not in known))


def check_minority(target: Target, labels: Labels, training_bad: Mask, data: DataSettings) -> None:
    if not data.bad_label and not data.good_label and training_bad.mean() > 0.5:
        raise WoeflowError(
            f"{what_it_holds(target.name, labels, data)} 1 is the majority, so it may mean good. "
            "Set data.bad_label (--bad-label) to the value that means default, 0 or 1."
        )


def classify(target: Target, labels: Labels) -> Ints:
    """GOOD, BAD, OTHER or BLANK for each row."""
    meaning = {
        "": BLANK,
        **dict.fromkeys(map(key_of, target.good), GOOD),
        **dict.fromkeys(map(key_of, target.bad), BAD),
    }
    outcomes = Vocabulary(meaning)
    return labels.spread((outcomes.get(name, OTHER) for name in labels.names), BLANK, np.int8)
