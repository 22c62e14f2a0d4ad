"""Synthetic loan tables."""

import numpy as np
import pandas as pd


def loans(
    rows: int,
    columns: int,
    seed: int = 0,
    *,
    bad_rate: float = 0.1,
    text_share: float = 0.1,
    blank_rate: float = 0.15,
    levels: int = 200,
) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Amounts, counts, zero-heavy, U-shaped and noise columns, a third with blanks, and text of 5 to `levels` levels.

    The columns' meanings do not depend on `seed`, so tables of different seeds come from one population.
    """
    design, rng = np.random.default_rng(12345), np.random.default_rng(seed)
    risk = np.zeros(rows)
    table = {}
    for at in range(columns):
        effect = design.choice([-1, 1]) * design.uniform(0.1, 0.5) * min(1, (30 / columns) ** 0.5)
        latent = rng.standard_normal(rows)
        if int((at + 1) * text_share) > int(at * text_share):
            count = int(design.integers(5, levels + 1))
            popularity = 1 / np.arange(1, count + 1)
            codes = rng.choice(count, rows, p=popularity / popularity.sum())
            signal = design.standard_normal(count)[codes]
            values = pd.Series(pd.Categorical.from_codes(codes, [f"L{level}" for level in range(count)])).astype("str")
        else:
            numbers, signal = (
                (np.round(np.exp(8 + latent), 2), latent),
                (np.floor(np.exp(0.8 + 0.7 * latent)), latent),
                (np.round(np.maximum(latent - 0.6, 0) * 900, 2), 2 * np.maximum(latent - 0.6, 0)),
                (np.round(latent, 4), np.abs(latent) * 1.5),
                (np.round(latent, 6), 0 * latent),
            )[at % 5]
            values = pd.Series(numbers)
        risk += effect * (signal - signal.mean())
        table[f"x{at}"] = (
            values.mask(rng.random(rows) < blank_rate) if at % 3 == 0 or (blank_rate > 0.5 and at > 2) else values
        )
    risk += rng.logistic(size=rows)
    return pd.DataFrame(table), pd.Series((risk > np.quantile(risk, 1 - bad_rate)).astype(int), name="bad")
