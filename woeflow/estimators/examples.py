"""A table to try things on."""

import pandas as pd


def example_loans() -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """1,000 made-up loans, as `X` and `y`. A tenth go bad without arrears, and 40% with; the branch tells nothing.

    Examples
    --------
    >>> from woeflow import example_loans
    >>> X, y = example_loans()
    >>> y.groupby(X["arrears"]).mean().to_dict()
    {0: 0.1, 1: 0.4}
    """
    X = pd.DataFrame({"arrears": [0] * 500 + [1] * 500, "branch": ["north", "south"] * 500})
    return X, pd.Series([1] * 50 + [0] * 450 + [1] * 200 + [0] * 300, name="default")
