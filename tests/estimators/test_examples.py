"""Every public name has an example in its docstring, which runs on its own."""

import doctest
from functools import cached_property

import pytest

import woeflow
from woeflow.estimators.scorer import Scorer

PUBLIC = {name: getattr(woeflow, name) for name in woeflow.__all__} | {"Scorer": Scorer}
PUBLIC |= {
    f"{owner.__name__}.{name}": member
    for owner in (woeflow.Scorecard, woeflow.WoeEncoder, Scorer)
    for name, member in vars(owner).items()
    # scikit-learn adds the set_..._request methods.
    if not name.startswith(("_", "set_")) and (callable(member) or isinstance(member, property | cached_property))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_example(name):
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, None)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert tried and not failed
