"""What the reader knows of a file's columns before it has read a row."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from woeflow.dataset.columns import loose_name, match_column
from woeflow.dataset.schema import Feature
from woeflow.io.settings import DataSettings, ReadSettings, Trained


@dataclass(frozen=True)
class Known:
    """By the file's own column names."""

    id: str | None = None
    outcome: str | None = None
    """Only in training, where a row without one is of no use."""
    features: dict[str, Feature] = field(default_factory=dict)
    scoring: bool = False

    @property
    def keeps_blank_rows(self) -> bool:
        """Without an id, a result is matched to its applicant by its place alone."""
        return self.scoring and self.id is None


def known_columns(columns: Sequence[str], settings: ReadSettings, trained: Trained | None) -> Known:
    def own(name: str | None) -> str | None:
        return None if name is None else match_column(name, columns)

    if trained:
        exact = {feature.name: feature for feature in trained.features}
        loose = {loose_name(name): exact[name] for name in exact.keys() - set(columns)}
        features = {name: found for name in columns if (found := exact.get(name) or loose.get(loose_name(name)))}
        return Known(own(trained.origin.id), features=features, scoring=True)
    if isinstance(settings, DataSettings):
        return Known(own(settings.id), own(settings.target))
    return Known()
