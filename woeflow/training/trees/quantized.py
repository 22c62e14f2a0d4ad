"""Fitting scikit-learn's trees on a few quantile steps of each column, which they sort twice as fast."""

from dataclasses import dataclass

import numpy as np

from woeflow.models.nodes import Matrix, Nodes

_STEPS = 128
_ROWS_FOR_EDGES = 20_000


@dataclass(frozen=True)
class Quantized:
    matrix: Matrix
    """Each value as the number of its step."""
    edges: Matrix
    """For each column, the closed right edge of each step."""

    @classmethod
    def of(cls, matrix: Matrix) -> "Quantized":
        edges = np.full((matrix.shape[1], _STEPS + 1), 3e38, np.float32)
        for at, column in enumerate(matrix.T):
            values = np.sort(column[:: 1 + len(column) // _ROWS_FOR_EDGES])
            values = values[: values.searchsorted(np.nan)]
            own = np.unique(values)
            own = own if len(own) <= _STEPS else np.unique(values[np.arange(_STEPS) * len(values) // _STEPS])
            edges[at, : len(own)] = own
        return cls(cls.steps_of(matrix, edges), edges)

    @staticmethod
    def steps_of(matrix: Matrix, edges: Matrix) -> Matrix:
        steps = np.empty(matrix.shape, np.float32, "F")
        for at, column in enumerate(matrix.T):
            steps[:, at] = np.where(np.isnan(column), np.nan, edges[at].searchsorted(column))
        return steps

    def on_raw_values(self, nodes: Nodes) -> Nodes:
        """Trees that were grown on the steps, with thresholds that make the same splits of the values."""
        table = nodes.table.copy()
        table["threshold"] = self.edges[table["links"][:, 0], np.clip(table["threshold"], 0, _STEPS).astype(int)]
        return Nodes(table, nodes.roots, nodes.offset)
