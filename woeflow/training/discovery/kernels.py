"""The compiled loop over every candidate's rows."""

from numba import uint64

from woeflow._utils.compiled import compiled
from woeflow.dataset.columns import Floats, Ints


@compiled
def sum_by_band(bands: Ints, gradients: Floats, hessians: Floats, sums: Floats) -> None:
    """`bands[candidate, row]` says where a row's two numbers go in `sums[candidate, band]`."""
    for candidate in range(bands.shape[0]):
        own = sums[candidate]
        for row in range(bands.shape[1]):
            band = bands[candidate, uint64(row)]
            own[band, 0] += gradients[uint64(row)]
            own[band, 1] += hessians[uint64(row)]
