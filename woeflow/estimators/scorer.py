"""A fitted model from Python: scoring a DataFrame, saving and exporting."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd

from woeflow._utils.errors import WoeflowError
from woeflow._utils.parallel import on_all_cores
from woeflow.dataset.columns import Labels, match_column, require_columns
from woeflow.dataset.typed import Typed, type_table
from woeflow.estimators.frames import Values, cells_of, named_values, text_array
from woeflow.export.rules import card_of
from woeflow.models.additive import Card
from woeflow.models.folder.storage import model_id, read_model, save_model
from woeflow.models.model import Model
from woeflow.scoring.column_faults import ColumnCounts, column_counts, refuse_faulty_columns
from woeflow.scoring.scores import id_heading, score_typed

_ROWS_PER_TASK = 32_768


class Scorer:
    """A fitted model, as `load_model` returns it and `Scorecard.model_` holds it.

    Examples
    --------
    >>> from woeflow import Scorecard, example_loans
    >>> model = Scorecard().fit(*example_loans()).model_
    >>> model.score(example_loans()[0])["decision"].value_counts().to_dict()
    {'approve': 500, 'decline': 500}
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    def features(self) -> list[str]:
        """What it scores by: columns, and derived features.

        >>> from woeflow import Scorecard, example_loans
        >>> Scorecard().fit(*example_loans()).model_.features
        ['arrears']
        """
        return [feature.name for feature in self.model.features]

    @property
    def inputs(self) -> list[str]:
        """The columns that it needs, for its features and its rules.

        >>> from woeflow import Scorecard, example_loans
        >>> Scorecard().fit(*example_loans()).model_.inputs
        ['arrears']
        """
        return [each.name for each in self.model.inputs]

    @property
    def cutoff(self) -> float:
        """The PD from which it declines. It is set when the model is fitted.

        >>> from woeflow import Scorecard, example_loans
        >>> Scorecard(cutoff=0.25).fit(*example_loans()).model_.cutoff
        0.25
        """
        return self.model.cutoff

    def __repr__(self) -> str:
        return repr(self.model)

    def _repr_html_(self) -> str | None:
        from woeflow.report.notebook import card_html

        return card_html(self.model, self.model.predictor) if isinstance(self.model.predictor, Card) else None

    @cached_property
    def id(self) -> str:
        """Twelve characters that follow from the model's contents, and change whenever they do.

        >>> from woeflow import Scorecard, example_loans
        >>> model = Scorecard().fit(*example_loans()).model_
        >>> model.id == Scorecard().fit(*example_loans()).model_.id != Scorecard(pdo=40).fit(*example_loans()).model_.id
        True
        """
        return model_id(self.model)

    def _values(self, frame: pd.DataFrame) -> dict[str, Values]:
        """The features' columns, and the id's if the frame has it, by the names that they had in training."""
        present, id_name = [str(name) for name in frame.columns.tolist()], self.model.origin.id
        own_names = require_columns(self.inputs, present, "The table")
        if id_name and (own_id := match_column(id_name, present)):
            own_names[id_name] = own_id
        values = named_values(frame, own_names.values())
        return {name: values[own] for name, own in own_names.items()}

    def _typed(self, values: dict[str, Values]) -> Typed:
        cells = {each.name: cells_of(values[each.name], each.decimal) for each in self.model.inputs}
        return type_table(cells, list(self.model.needed.values()))

    def score(self, frame: pd.DataFrame, allow_blank: Sequence[str] = ()) -> pd.DataFrame:
        """A row for each row of `frame`, with its index: the id, pd, score, decision, four reasons and flags.

        A column with far more blanks, zeros or fractions than in training is refused unless it is in `allow_blank`.

        >>> import pandas as pd
        >>> from woeflow import Scorecard, example_loans
        >>> model = Scorecard().fit(*example_loans()).model_
        >>> model.score(pd.DataFrame({"arrears": [0, 1]}))[["decision", "reason_1"]].to_dict("list")
        {'decision': ['approve', 'decline'], 'reason_1': ['', 'arrears']}
        """
        if not isinstance(frame, pd.DataFrame):
            raise WoeflowError("score takes a pandas DataFrame. For one applicant, pass pandas.DataFrame([applicant]).")
        values, id_name, whole = self._values(frame), self.model.origin.id, len(frame) <= _ROWS_PER_TASK

        def score_rows(start: int) -> tuple[pd.DataFrame, ColumnCounts]:
            rows = slice(start, start + _ROWS_PER_TASK)
            cells = values if whole else {name: each[rows] for name, each in values.items()}
            scores = score_typed(self.model, typed := self._typed(cells))
            ids = {id_heading(id_name, scores): cells[id_name].copy()} if id_name and id_name in cells else {}
            results = {
                name: text_array(each) if isinstance(each, Labels) else each for name, each in scores.columns.items()
            }
            scored = pd.DataFrame(ids | results, frame.index if whole else frame.index[rows], copy=False)
            return scored, column_counts(self.model, typed) if len(frame) > 1 else ColumnCounts()

        parts, counts = zip(*on_all_cores(score_rows, range(0, max(len(frame), 1), _ROWS_PER_TASK)), strict=True)
        allowed = [allow_blank] if isinstance(allow_blank, str) else allow_blank
        refuse_faulty_columns(self.model, sum(counts, ColumnCounts()), len(frame), "The table", allowed, "allow_blank")
        return parts[0] if len(parts) == 1 else pd.concat(parts)

    def card(self) -> pd.DataFrame:
        """The points of each bin, after a first row with the base points.

        >>> from woeflow import Scorecard, example_loans
        >>> model = Scorecard().fit(*example_loans()).model_
        >>> model.card()[["bin", "share", "bad_rate"]][1:3]
                 bin  share  bad_rate
        1  (-inf, 0]    0.5       0.1
        2   (0, inf)    0.5       0.4
        """
        return pd.DataFrame(card_of(self.model).rows())

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder for `load_model` and the commands' `--model`. It may replace a model, and nothing else.

        >>> from tempfile import mkdtemp
        >>> from woeflow import Scorecard, example_loans, load_model
        >>> model = Scorecard().fit(*example_loans()).model_
        >>> model.save(folder := mkdtemp())
        >>> load_model(folder).card().equals(model.card())
        True
        """
        save_model(self.model, Path(folder).expanduser())

    def to_sql(
        self, dialect: str, table: str, keep: Sequence[str] = (), case: Literal["lower", "upper"] | None = None
    ) -> str:
        """A card as one SELECT from `table`, as `woeflow export sql` prints it. `keep` passes columns through.

        `case` spells the columns' names as a database has them that were made without quotes.

        >>> import pandas as pd
        >>> from woeflow import Scorecard, example_loans
        >>> model = Scorecard().fit(*example_loans()).model_
        >>> import sqlite3
        >>> database = sqlite3.connect(":memory:")
        >>> _ = pd.DataFrame({"arrears": [0, 1]}).to_sql("applicants", database)
        >>> pd.read_sql(model.to_sql("sqlite", "applicants"), database)["decision"].tolist()
        ['approve', 'decline']
        """
        from woeflow.export.sql import to_sql

        return to_sql(self.model, dialect, table, [keep] if isinstance(keep, str) else keep, case)

    def to_pmml(self) -> str:
        """A card as a PMML 4.4 Scorecard, as `woeflow export pmml` prints it.

        >>> from woeflow import Scorecard, example_loans
        >>> model = Scorecard().fit(*example_loans()).model_
        >>> '<Characteristic name="arrears"' in model.to_pmml()
        True
        """
        from woeflow.export.pmml import to_pmml

        return to_pmml(self.model)


def load_model(folder: str | PathLike[str]) -> Scorer:
    """Open a model's folder, such as models/scorecard. Nothing else is needed, and no code in it is run.

    Examples
    --------
    >>> from tempfile import mkdtemp
    >>> import pandas as pd
    >>> from woeflow import Scorecard, example_loans, load_model
    >>> model = Scorecard().fit(*example_loans()).model_
    >>> model.save(folder := mkdtemp())
    >>> load_model(folder).score(pd.DataFrame({"arrears": [1]}))["decision"].tolist()
    ['decline']
    """
    return Scorer(read_model(Path(folder).expanduser()))
