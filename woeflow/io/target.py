"""Which values of the outcome column mean bad, and which good."""

from collections import Counter

import numpy as np

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.categories import Vocabulary
from woeflow.dataset.columns import Ints, Labels, Mask, key_of
from woeflow.dataset.identifiers import are_contacts
from woeflow.dataset.schema import Target
from woeflow.io.settings import DataSettings

GOOD, BAD, OTHER, BLANK = 0, 1, 2, 3
_MOST_OUTCOMES = 12
_FEWEST_TO_NAME = 5


def _found(labels: Labels) -> str:
    rows = labels.counts()[:-1]
    # Probably not an outcome, and then its values are borrowers' data.
    if (
        len(rows) > _MOST_OUTCOMES
        or (len(rows) > 3 and np.median(rows) < _FEWEST_TO_NAME)
        or are_contacts(labels.names)
    ):
        return f"{len(rows):,} different values"
    commonest = Counter(dict(zip(labels.names, rows.tolist(), strict=True))).most_common()
    return listing((f"'{name}' ({count:,} rows)" for name, count in commonest), _MOST_OUTCOMES)


def choose_target(name: str, labels: Labels, data: DataSettings) -> Target:
    keys = [key_of(label) for label in labels.names]
    holds = f"The target '{name}' holds {_found(labels) or 'only blanks'}."
    if len(keys) < 2:
        raise WoeflowError(f"{holds} A model needs two classes, goods and bads: check data.target and the export.")
    bad, good = [key_of(value) for value in data.bad_label], [key_of(value) for value in data.good_label]
    if not bad:
        if set(keys) != {"0", "1"}:
            raise WoeflowError(f"{holds} Set data.bad_label (--bad-label) to the value or values that mean default.")
        bad = ["0" if good == ["1"] else "1"]
    for key, given in (("bad_label", bad), ("good_label", good)):
        if absent := [value for value in given if value not in keys]:
            raise WoeflowError(f"{holds} data.{key} names '{absent[0]}', which is not among them. Correct it.")
    if set(bad) & set(good):
        raise WoeflowError("data.bad_label and data.good_label share a value. Keep it in one of them.")
    good = good or [key for key in keys if key not in bad]
    if not data.good_label and len(good) != 1:
        raise WoeflowError(
            f"{holds} Set data.good_label (--good-label) to those that mean good, and data.bad_label to those "
            "that mean default. Rows with any other outcome are left out."
        )
    spelling = dict(zip(keys, labels.names, strict=True))
    others = [key for key, rows in zip(keys, labels.counts(), strict=False) if rows >= _FEWEST_TO_NAME]
    others = [key for key in others if key not in bad and key not in good]
    return Target(name, *(tuple(spelling[key] for key in own) for own in (bad, good, others)))


def check_minority(target: Target, labels: Labels, training_bad: Mask, data: DataSettings) -> None:
    if not data.bad_label and not data.good_label and training_bad.mean() > 0.5:
        raise WoeflowError(
            f"The target '{target.name}' holds {_found(labels)}. 1 is the majority, so it may mean good. "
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
