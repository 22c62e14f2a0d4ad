"""One value changes, and no other character."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from tests.in_process import ROOT
from woeflow.pipeline.params import parse_yaml
from woeflow.pipeline.yaml_splice import spliced

A, B, C = ({"feature": name} for name in "abc")
LIST = """bin:
    overrides:   # Mine
    # About a
    -   feature: a   # No #1
        note: 'x # y'
    - {feature:   b}  # Second

# The next part
other: 1e-05
"""
BEFORE = [A | {"note": "x # y"}, B]


@pytest.mark.parametrize(
    ("after", "old", "new"),
    [
        ([*BEFORE, C], "# Second\n", '# Second\n    - {feature: "c"}\n'),
        ([C, *BEFORE], "# About a\n", '# About a\n    - {feature: "c"}\n'),
        ([A, B], "\n        note: 'x # y'", ""),
        ([C, B], "-   feature: a   # No #1\n        note: 'x # y'", '- {feature: "c"}  # No #1'),
        ([BEFORE[0] | {"cuts": [1]}, B], "y'\n", "y'\n        cuts: [1]\n"),
        ([A | {"note": "z"}, B], "'x # y'", '"z"'),
        ([BEFORE[0], B | {"cuts": [1]}], "b}", "b, cuts: [1]}"),
        (BEFORE[:1], "    - {feature:   b}  # Second\n", ""),
        ([], LIST[LIST.index("   # Mine") : LIST.index("\n\n")], " []  # Mine  # About a  # No #1  # Second"),
    ],
)
def test_entries_that_are_not_edited_keep_their_lines(after, old, new):
    assert spliced(LIST, ("bin", "overrides"), BEFORE, after) == LIST.replace(old, new)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("m:\n  card:  # Empty\nz: 1\n", 'm:\n  card: {features: ["a"]}  # Empty\nz: 1\n'),
        ("m:\n  card: {C: 1}\n", 'm:\n  card: {C: 1, features: ["a"]}\n'),
        (
            "m:\n  card:\n    C: 1  # One\n  # Next\n  x: 2",
            'm:\n  card:\n    C: 1  # One\n    features: ["a"]\n  # Next\n  x: 2',
        ),
        ("m:\n  card:\n    features: [b,  # Why\n      c]\n", 'm:\n  card:\n    features: ["a"]  # Why\n'),
        (
            "m:\n  card:\n    note: |\n      # Text\n\nz: 1",
            'm:\n  card:\n    note: |\n      # Text\n    features: ["a"]\n\nz: 1',
        ),
        ("z: 1", 'z: 1\nm: {card: {features: ["a"]}}'),
    ],
)
def test_a_key_is_set_however_its_section_is_written(text, expected):
    assert spliced(text, ("m", "card", "features"), [], ["a"]) == expected


ENTRIES = st.lists(
    st.fixed_dictionaries(
        {"feature": st.text(max_size=8) | st.sampled_from(["no", "001", "1e3", "a: b", "# c", "- d", "月收入"])},
        optional={"cuts": st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.integers(), max_size=3)},
    ),
    max_size=4,
)


@given(st.lists(ENTRIES, min_size=1, max_size=3), st.booleans())
def test_dvc_reads_what_was_set_and_all_else_stays(versions, is_dumped):
    original = (ROOT / "params.yaml").read_text()
    text, before = yaml.safe_dump(parse_yaml(original)) if is_dumped else original, []
    for after in versions:
        text, before = spliced(text, ("bin", "overrides"), before, after), after
        expected = parse_yaml(original)
        expected["bin"]["overrides"] = after
        assert YAML(typ="safe", pure=True).load(text) == parse_yaml(text) == expected
    others = [line for line in original.splitlines() if not line.startswith("  overrides:")]
    assert is_dumped or ("# Settings for single" in text and set(others) <= set(text.splitlines()))
