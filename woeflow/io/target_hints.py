"""What an error may say of the target's values, without quoting a person's."""

import re
import shlex
from collections import Counter

from woeflow._utils.errors import listing
from woeflow.dataset.columns import Labels, key_of
from woeflow.dataset.identifiers import are_contacts
from woeflow.dataset.names import says_personal, words_of
from woeflow.io.settings import DataSettings

_MOST_OUTCOMES = 12
FEWEST_TO_NAME = 5
_SAYS_BAD = re.compile(r"(?i)\b(bad|default|charged?[- _]?off|writ(e|ten)[- _]?off|loss)|违约|坏")
_SAYS_GOOD = re.compile(r"(?i)\b(good|(re)?paid|settled)|结清|好")
_DENIES = re.compile(r"(?i)(no|not|non|never)\b|[未不]")
_NAMES_AN_OUTCOME = re.compile(
    r"\b(target|outcome|label|class|status|result|default(ed)?|bad|good|risk|y)( flag| ind)?$|(状态|标签|违约|逾期)$"
)
_OUTCOME_WORD = re.compile(
    r"bad|good|default(ed|er)?|charged?|charged?off|write|written|writeoff|off|loss|(re|un|pre)?paid|settled|fully"
    r"|current|late|delinquent|arrears|overdue|past|due|dpd|days?|in|grace|period|(non)?performing|issued|open|closed"
    r"|active|approved|accepted|declined|rejected|cancell?ed|pending|indeterminate|unknown|other|risk|high|low|medium"
    r"|yes|no|not|non|never|true|false|ok|ja|nein|oui|s[ií]|да|нет|\d{1,3}"
    r"|[未不已]?(违约|逾期|正常|结清|核销|坏账?|好|是|否)"
)


def _is_plain_outcome(value: str) -> bool:
    """Such as `Charged Off`, `N` or `2`, which no person is called."""
    if re.fullmatch(r"[A-Za-z]\d?", value):
        return True
    words = words_of(value).split()
    return sum(map(str.isdigit, value)) <= 6 and all(_OUTCOME_WORD.fullmatch(word) for word in words)


def _quotable(name: str, labels: Labels, data: DataSettings) -> list[tuple[str, int]]:
    """The values that an error may show, with their rows.

    A wrong target can hold people's names, however few and often repeated. So other values than plain outcomes are
    shown only if they are common, and the column's name or a label that the user gave says that it is the outcome.
    """
    if len(labels.names) > _MOST_OUTCOMES or says_personal(name) or are_contacts(labels.names):
        return []
    given = set(map(key_of, (*data.bad_label, *data.good_label)))
    is_outcome = bool(_NAMES_AN_OUTCOME.search(words_of(name))) or not given.isdisjoint(map(key_of, labels.names))
    commonest = Counter(dict(zip(labels.names, labels.counts()[:-1].tolist(), strict=True))).most_common()
    return [
        (value, rows)
        for value, rows in commonest
        if _is_plain_outcome(value) or (is_outcome and rows >= FEWEST_TO_NAME)
    ]


def what_it_holds(name: str, labels: Labels, data: DataSettings) -> str:
    shown = [f"'{value}' ({rows:,} rows)" for value, rows in _quotable(name, labels, data)]
    hidden = len(labels.names) - len(shown)
    if hidden and not shown:
        return (
            f"The target '{name}' holds {'one value' if hidden == 1 else f'{hidden:,} different values'}, not shown "
            "in case that is personal data. Check that data.target names the outcome."
        )
    more = f" and {hidden:,} more" if hidden else ""
    return f"The target '{name}' holds {listing(shown, _MOST_OUTCOMES) or 'only blanks'}{more}."


def example_options(name: str, labels: Labels, data: DataSettings, bad_keys: list[str], good_keys: list[str]) -> str:
    """Options to copy: the labels given, or those whose words say so."""
    values = [value for value, _ in _quotable(name, labels, data)]
    bad, good = ([value for value in values if key_of(value) in keys] for keys in (bad_keys, good_keys))
    bad = bad or [
        value for value in values if value not in good and _SAYS_BAD.search(value) and not _DENIES.match(value)
    ]
    others = [value for value in values if value not in bad]
    good = good or [value for value in others if _SAYS_GOOD.search(value) and not _DENIES.match(value)]
    if not bad or (len(values) > 2 and not good):  # A guess that is copied could turn the model upside down.
        return ""
    options = [("--bad-label", value) for value in bad] + [("--good-label", value) for value in good if len(values) > 2]
    return f" For example: {shlex.join(part for option in options for part in option)}"
