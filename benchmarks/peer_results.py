"""The peers' test predictions, which take long and never change, and so are kept between runs."""

from collections.abc import Iterator
from importlib.metadata import version
from inspect import getsource

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.model_selection import train_test_split

from benchmarks import peer_models
from benchmarks.timing import ROOT

SPLITS = 3
PEERS = {
    "optbinning": peer_models.optbinning_card,
    "tuned LightGBM": peer_models.tuned_lightgbm,
    "CatBoost": peer_models.catboost,
    "EBM": peer_models.explainable_boosting,
} | {f"default {name}": peer for name, peer in peer_models.LIBRARY_DEFAULTS.items()}
_LIBRARIES = ("optbinning", "lightgbm", "catboost", "interpret-core", "scikit-learn")


def splits(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for seed in range(SPLITS):
        test, _ = train_test_split(table.index, train_size=0.3, stratify=table["bad"], random_state=seed)
        yield table.assign(sample=np.where(table.index.isin(test), "test", "train"))


@Memory(ROOT / ".venv-bench/peer_results", verbose=0).cache(ignore=["table"])
def _predictions(name: str, table: pd.DataFrame, depends_on: tuple[str, ...]) -> np.ndarray:
    X, test = table.drop(columns=["bad", "sample"]), table["sample"] == "test"
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    X = X.set_axis([f"x{at}" for at in range(X.shape[1])], axis=1)
    return PEERS[name](X[~test], table["bad"][~test].to_numpy(), X[test])


def peer_predictions(name: str, table: pd.DataFrame) -> np.ndarray:
    """They are worked out again if the rows, the peer's code or a library has changed."""
    return _predictions(name, table, (table.to_csv(), getsource(PEERS[name]), *map(version, _LIBRARIES)))
