"""Training XGBoost and LightGBM through their own Dask support."""

import contextlib
import io
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any

import dask.array as da
import numpy as np

from woeflow._utils import cluster
from woeflow._utils.errors import WoeflowError
from woeflow.dataset.outcome import Outcome
from woeflow.models.nodes import Matrix


def _spread(client: Any, workers: list[str], array: np.ndarray) -> Any:
    """An equal share of the rows on each worker."""
    shares = np.array_split(array, len(workers))
    placed = (
        client.scatter(share, workers=[worker], hash=False) for share, worker in zip(shares, workers, strict=True)
    )
    return da.concatenate(
        [da.from_delayed(future, share.shape, share.dtype) for future, share in zip(placed, shares, strict=True)]
    )


def _train(matrix: Matrix, outcome: Outcome, fit: Callable[..., Any]) -> Any:
    """The workers train in lockstep, so losing one ends the fit; the libraries can hang then, so it is watched."""
    client = cluster.connect()
    with cluster.plain_faults():
        workers, result = sorted(client.nthreads()), Future[Any]()

        def work() -> None:
            try:
                arrays = (
                    _spread(client, workers, each)
                    for each in (matrix, outcome.bad.astype(np.float32), outcome.effective_weights)
                )
                result.set_result(fit(client, *arrays))
            except BaseException as error:
                result.set_exception(error)

        with contextlib.redirect_stdout(io.StringIO()):
            Thread(target=work, daemon=True).start()
            while (
                not wait([result], timeout=0.5).done
                and client.status == "running"
                and set(workers) <= set(client.nthreads())
            ):
                pass
        if result.done() and not result.exception():
            return result.result()
    # The settings have already been tried here, in the search, so the fault is the cluster's.
    cause = f" ({type(result.exception()).__name__})" if result.done() else ""
    raise WoeflowError(
        f"Training on the cluster failed{cause}: a Dask worker was lost, or the workers cannot reach each "
        f"other. {cluster.CARRY_ON}"
    )


def train_xgboost(matrix: Matrix, outcome: Outcome, params: dict[str, Any], rounds: int) -> Any:
    from xgboost import dask as on_dask

    def fit(client: Any, inputs: Any, labels: Any, weights: Any) -> Any:
        return on_dask.train(client, params, on_dask.DaskDMatrix(client, inputs, labels, weight=weights), rounds)[
            "booster"
        ]

    return _train(matrix, outcome, fit)


def train_lightgbm(matrix: Matrix, outcome: Outcome, params: dict[str, Any], rounds: int) -> Any:
    from lightgbm import DaskLGBMClassifier

    def fit(client: Any, inputs: Any, labels: Any, weights: Any) -> Any:
        model = DaskLGBMClassifier(client=client, n_estimators=rounds, time_out=2, **params)
        return model.fit(inputs, labels, sample_weight=weights).booster_

    return _train(matrix, outcome, fit)
