"""Carrying edits from one woeflow's files to another's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from woeflow.pipeline.merging import Conflict, merged

PINS = st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 3), min_size=1)


@given(PINS, PINS, PINS)
def test_each_pin_is_that_of_the_side_that_changed_it(old, own, new):
    files = ["".join(f"{name}=={version}\n" for name, version in pins.items()).encode() for pins in (old, own, new)]
    sides = {name: (old.get(name), own.get(name), new.get(name)) for name in "abcdef"}
    if any(len(set(versions)) == 3 for versions in sides.values()):
        with pytest.raises(Conflict, match="has an edit at"):
            merged("requirements.txt", *files)
        return
    expected = {name: ours if theirs == before else theirs for name, (before, theirs, ours) in sides.items()}
    lines = merged("requirements.txt", *files).decode().split()
    assert sorted(lines) == [f"{name}=={version}" for name, version in expected.items() if version]


def test_the_users_ignore_rules_neither_lose_their_force_nor_gain_any():
    old, new = b"/*\n!/docs/\n*.csv\n!/sample.csv\n", b"/*\n!/docs/\n/*/**/*\n!*.py\n"
    own = b"/*\n!/docs/\n!/notes/**\n*.csv\nsecret.py\n!/sample.csv\n!/limits.csv\n"
    assert merged(".gitignore", old, own, new) == b"/*\n!/docs/\n!/notes/**\n/*/**/*\n!*.py\nsecret.py\n!/limits.csv\n"
