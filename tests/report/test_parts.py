"""Labels, lines, groups and notes."""

import numpy as np
import pytest

from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Labels
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.schema import Feature
from woeflow.report.chart import rates_by_bin
from woeflow.report.counted_bins import Tally
from woeflow.report.document import Items, Paragraph
from woeflow.report.groups import groups_of
from woeflow.report.notes import note_blocks
from woeflow.report.ranges import range_labels


@pytest.mark.parametrize(
    ("cuts", "whole", "labels"),
    [
        ([0, 2, 3.5], True, ["0 or less", "1 to 2", "3", "4 or more"]),
        ([-1.5, 1000], True, ["−2 or less", "−1 to 1,000", "1,001 or more"]),
        ([1.2, 1.7], True, ["up to 1.2", "over 1.2, up to 1.7", "over 1.7"]),
        ([0.011, 0.014], False, ["up to 0.011", "over 0.011, up to 0.014", "over 0.014"]),
        ([], False, ["any number"]),
    ],
)
def test_ranges_in_words(cuts, whole, labels):
    assert list(map(str, range_labels(cuts, whole)[0])) == labels


def test_no_line_joins_missing_to_a_range():
    line, dots = rates_by_bin("", [0.1, 0.2, 0.5], "", Bins("x", "number", (9, 8, 5, 0), (1, 2, 5, 0), (3.0,)))
    np.testing.assert_array_equal([line.y, dots.y], [[0.1, 0.2, np.nan], [np.nan, np.nan, 0.5]])
    assert dots.style == "dots"


def sizes(counts, borrowers=None):
    column = Labels(np.repeat(np.arange(len(counts)), list(counts.values())).astype(np.int32), list(counts))
    groups = groups_of(Feature("x", "category"), column, column, borrowers)
    return {str(name): members.sum() for name, members in groups}


def test_no_segment_points_to_a_borrower():
    assert sizes({"a": 50, "b": 20, "c": 20}) == {"a": 50, "Smaller groups": 40}
    assert sizes({"a": 50, "b": 40, "c": 2}) == {"a": 52, "b": 40}
    assert sizes({"a": 50, "b": 40}, np.minimum(np.arange(90), 53)) == {"a": 90}


def test_a_bin_of_many_rows_but_few_borrowers_has_no_rate():
    slots, outcome = np.repeat([0, 1], 10), Outcome(np.arange(20) % 2 == 0)
    rates = Tally.of(slots, 2, outcome, np.minimum(np.arange(20), 13)).bad_rates
    np.testing.assert_array_equal(rates, [0.5, np.nan])


def test_notes_have_headings_paragraphs_and_lists():
    text = "<!-- a hint -->\nPurpose\n===\nTwo\nlines, *stressed*, of a_b_c and 2 * 3 * 4.\n\n1. One\n   more\n2. Two\n"
    assert note_blocks(text) == [
        Paragraph("Purpose", is_heading=True),
        Paragraph("Two lines, stressed, of a_b_c and 2 * 3 * 4."),
        Items(["One more", "Two"], are_numbered=True),
    ]
