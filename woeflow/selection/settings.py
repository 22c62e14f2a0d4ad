"""The `rf_select` and `merge_features` sections of params.yaml."""

from typing import Literal

from pydantic import Field

from woeflow._utils.settings import Many, Settings

FOREST_FOLDS = 4
LEAK_AUC = 0.9


class ForestSettings(Settings):
    top_k: int = Field(20, ge=0)
    beat_chance: bool = True
    trees: int = Field(200, ge=FOREST_FOLDS)
    max_rows: int = Field(100_000, ge=1000)


class MergeSettings(Settings):
    how: Literal["union", "intersection", "iv", "rf", "all"] = "union"
    include: Many[str] = ()
    exclude: Many[str] = ()
    max_missing: float | None = Field(None, ge=0, le=1)
    max_psi: float | None = Field(None, ge=0)
    max_correlation: float | None = Field(None, gt=0, le=1)
    max_vif: float | None = Field(None, ge=1)
    leak_auc: float = Field(LEAK_AUC, gt=0.5, le=1)
