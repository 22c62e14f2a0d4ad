"""Scoring a DataFrame from Python."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from woeflow.api.arguments import named_values
from woeflow.api.series import Values, to_labels, to_numbers
from woeflow.core.columns import Labels, match_column, require_columns
from woeflow.core.errors import WoeflowError
from woeflow.core.parallel import on_all_cores
from woeflow.core.schema import Feature
from woeflow.data.cells import Numbers, widened, without_blanks
from woeflow.models.additive import Card
from woeflow.models.model import Model
from woeflow.models.storage import read_model
from woeflow.scoring.scores import Scores, id_heading, score_typed

_ROWS_PER_TASK = 32_768
_TEXT = pd.StringDtype("pyarrow", np.nan)


def _typed(values: Values, feature: Feature) -> Numbers | Labels:
    if feature.kind == "category":
        return without_blanks(to_labels(values))
    if values.dtype.kind == "f" and values.dtype.itemsize == 4:
        return Numbers(widened(pd.Series(values).to_numpy(np.float32, na_value=np.nan)))
    return to_numbers(values, feature.decimal, feature.percent)


def _texts(labels: Labels) -> Any:
    names = labels.names
    few = len(labels) <= len(names)
    texts = pa.array([names[code] for code in labels.codes.tolist()] if few else names, pa.large_string())
    return pd.arrays.ArrowStringArray(texts if few else texts.take(labels.codes), dtype=_TEXT)


def _frame(scores: Scores) -> dict[str, Any]:
    return {name: _texts(column) if isinstance(column, Labels) else column for name, column in scores.columns.items()}


class Scorer:
    """A saved model, ready to score."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.features = [feature.name for feature in model.features]
        self.cutoff = model.cutoff

    def __repr__(self) -> str:
        return repr(self.model)

    def score(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A row for each row of `frame`, with its index: the id, pd, score, decision, four reasons and flags."""
        if not isinstance(frame, pd.DataFrame):
            raise WoeflowError("score takes a pandas DataFrame. For one applicant, pass pandas.DataFrame([applicant]).")
        present = [str(name) for name in frame.columns.tolist()]
        own_names = require_columns(self.features, present, "The table")
        own_id = self.model.origin.id and match_column(self.model.origin.id, present)
        values = named_values(frame, [*own_names.values(), *filter(None, [own_id])])

        def score_rows(start: int) -> pd.DataFrame:
            rows = slice(start, start + _ROWS_PER_TASK)
            whole = len(frame) <= _ROWS_PER_TASK
            cells = values if whole else {name: each[rows] for name, each in values.items()}
            scores = score_typed(
                self.model, {each.name: _typed(cells[own_names[each.name]], each) for each in self.model.features}
            )
            ids = {id_heading(str(self.model.origin.id), scores): cells[own_id].copy()} if own_id else {}
            return pd.DataFrame(ids | _frame(scores), frame.index if whole else frame.index[rows], copy=False)

        parts = on_all_cores(score_rows, range(0, max(len(frame), 1), _ROWS_PER_TASK))
        return parts[0] if len(parts) == 1 else pd.concat(parts)

    def card(self) -> pd.DataFrame:
        """The points of each bin, after a first row with the base points."""
        if not isinstance(self.model.predictor, Card):
            raise WoeflowError(f"The model '{self.model.name}' is no points card. Load `scorecard` or `logistic`.")
        return pd.DataFrame(self.model.predictor.rows())


def load_model(folder: str | PathLike[str]) -> Scorer:
    """Open a model's folder, such as models/scorecard. Nothing else is needed, and no code in it is run."""
    return Scorer(read_model(Path(folder)))
