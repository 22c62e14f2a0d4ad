"""Weight of evidence and information value."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np

from woeflow._utils.messages import Message, say
from woeflow.binning.bins import Bins
from woeflow.binning.settings import PureBins
from woeflow.dataset.columns import Floats

TABLE_COLUMNS = ("feature", "bin", "count", "bad", "good", "bad_rate", "bad_share", "good_share", "woe", "iv")
_STRENGTHS = ((0.02, say("no use")), (0.1, say("weak")), (0.3, say("medium")), (0.5, say("strong")))


@dataclass(frozen=True)
class WoeAndIv:
    """The WOE and the IV of each slot."""

    woe: Floats
    iv: Floats

    @property
    def total_iv(self) -> float:
        return float(self.iv.sum())


def woe_and_iv(bins: Bins, pure_bins: PureBins = "smooth") -> WoeAndIv:
    """With a bin's shares b of all bads and g of all goods, WOE = ln(b / g) and IV = (b - g) WOE."""
    goods, bads = sum(bins.good), sum(bins.bad)
    half_good, half_bad = 0.5 / bins.scales[0], 0.5 / bins.scales[1]
    woe, gaps, untrusted = [], [], []
    for slot, (good, bad) in enumerate(zip(bins.good, bins.bad, strict=True)):
        if slot in bins.thin or good + bad == 0:
            untrusted.append(slot)
        elif good * bad == 0 and pure_bins == "smooth":
            good, bad = good + half_good, bad + half_bad
        woe.append(log(bad / bads * goods / good) if good * bad and slot not in bins.thin else 0.0)
        gaps.append(bad / bads - good / goods)
    values = np.array(woe)
    if bins.unseen == "riskiest":
        values[untrusted] = values.max()
    return WoeAndIv(values, values * gaps + 0.0)


def strength(iv: float) -> Message:
    return next((name for limit, name in _STRENGTHS if iv <= limit), say("very strong"))


def table_rows(bins: Bins, evidence: WoeAndIv) -> Iterator[dict[str, Any]]:
    goods, bads = sum(bins.good), sum(bins.bad)
    for slot in bins.shown:
        good, bad = bins.good[slot], bins.bad[slot]
        rate, woe, iv = bad / (good + bad) if good + bad else np.nan, evidence.woe[slot], evidence.iv[slot]
        figures = (good + bad, bad, good, rate, bad / bads, good / goods, float(woe), float(iv))
        yield dict(zip(TABLE_COLUMNS, (bins.feature, str(bins.labels[slot]), *figures), strict=True))
