"""What labels a row, a day or a person is no feature, nor is what is protected. All else is."""

import json

import numpy as np
import pytest

from tests.support import make_loans, run_in
from woeflow.dataset.identifiers import may_be_names
from woeflow.dataset.special_codes import likely_codes

ROWS, RNG = 1200, np.random.default_rng(0)


def among(*values):
    return RNG.choice(values, ROWS)


def with_some(value, others, share=0.03):
    return np.where(RNG.random(ROWS) < share, value, others)


LABELS = {
    "systemloanid": RNG.permutation(301_965_204 + np.cumsum(RNG.integers(1, 30, ROWS))),
    "x1": np.cumsum(RNG.integers(1, 900, ROWS)),
    "x2": RNG.integers(43_000, 44_500, ROWS),
    "x3": RNG.integers(21_000, 22_400, ROWS),
    "birth_dt": RNG.integers(18_000, 37_000, ROWS),
    "x4": among(*(f"p{at}@example.org" for at in range(12))),
    "x5": among(*(f"+1 (555) 010-{at:04}" for at in range(12))),
    "x6": among(*(13_800_138_003 + 7 * np.arange(40))),
    "x7": among(*(f"DE89 3704 0044 0532 0130 {at:02}" for at in range(12))),
    "y1": RNG.uniform(43_000, 44_500, ROWS),
    "y2": with_some(0, RNG.integers(43_000, 44_500, ROWS)),
    "y3": RNG.integers(500_000_000, 899_999_999, ROWS),
    "y4": RNG.integers(10_000_000, 99_999_999, ROWS),
    "y5": with_some(0, RNG.integers(254_700_000_000, 254_799_999_999, ROWS)),
    "obligor": among(*(f"Given{letter} Surname{letter}" for letter in "abcdef")),
}
PROTECTED = {
    **{name: among(1, 2) for name in ("GENDERCODE", "пол", "race1", "sex2", "BORRSEX", "MARSTAT")},
    **{name: among(0, 1) for name in ("has_disability", "black", "White", "afam", "ismale", "hispan", "minority")},
    **{name: among("yes", "no") for name in ("nationality", "citizen", "divorced", "is_disabled")},
    "z1": among("Male", "female", "Unknown"),
    "z2": among("M", "F", "Not disclosed"),
    "z3": among("1-Male", "2-Female"),
    "z4": among("Black", "White", "Coloured", "Indian"),
    "z5": among("Hispanic or Latino", "Not Hispanic or Latino"),
    "z6": among("Mr", "Miss", "Dr"),
    "z7": np.where(np.arange(ROWS) % 400 == 7, "Male", among("M", "F")),
    "z8": among("Black", "White", "Mixed", "Other"),
    "z9": with_some(among(*(f"slip {at}" for at in range(99))), among("M", "F")),
}
FEATURES = {
    "grace_days": among(0, 5, 9),
    "black_list_hits": among(0, 1, 2),
    "colour": among("black", "white", "red"),
    "size": among("S", "M", "L", "F"),
    "band": among("0-9999", "10000-19999", "20000-49999", "50000-99999", "100000-199999"),
    "pay_band": among("1250-2500", "2500-3750", "3750-5000", "5000-6250", "6250-7500"),
    "x9": RNG.integers(150, 250, ROWS) * 100,
    "limit": np.sort(RNG.choice(10**6, ROWS, replace=False)),
    "employment_time": RNG.integers(1, 15_000, ROWS),
    "avg_spent_per_day": RNG.uniform(100, 20_000, ROWS).round(2),
    "area_median_hh_inc": RNG.integers(38_000, 48_000, ROWS),
    "car_msrp": RNG.integers(15_000, 27_000, ROWS),
    "house_cost_idr": RNG.integers(10**9, 5 * 10**9, ROWS),
    "x10": np.exp(RNG.normal(17.3, 0.3, ROWS)).round(),
    "id_verification_score": RNG.integers(0, 1000, ROWS),
    "customer_segment_name": among("retail", "affluent", "private", "student", "trade"),
    "user_os_name": among("Android", "iOS", "Windows", "macOS"),
    "customer": among("new", "returning", "staff", "referred"),
    "pay_frequency": among("M", "F"),
    "autopay_disabled": among(0, 1),
    "exposure": np.sort(RNG.lognormal(10, 0.8, ROWS)).round(),
    "principal": np.sort(RNG.lognormal(11, 0.3, ROWS)).round()[::-1],
    "x11": among(*(f"{at}0.000 - {at}9.999" for at in range(1, 8))),
    "x12": among(*(f"EUR {at}0 001-{at + 1}0 000" for at in range(1, 8))),
}


def test_each_column_gets_its_kind_unless_the_analyst_lists_it(tmp_path):
    def schema(**changes):
        table = make_loans(ROWS).drop(columns=["loan_id", "sex"]).assign(**LABELS, **PROTECTED, **FEATURES)
        run_in(tmp_path, table, {f"data.{key}": value for key, value in changes.items()}, "prepare")
        return json.loads((tmp_path / "data/schema.json").read_bytes())

    found = schema()
    assert set(found["set_aside"]) == {*LABELS, *PROTECTED} and found["protected"] == list(PROTECTED)
    listed = schema(categorical=["nationality"], numeric=["x2"])
    assert set(found["set_aside"]) - set(listed["set_aside"]) == {"nationality", "x2"}


def test_chinese_names_are_told_from_places_and_trades():
    assert may_be_names(["王伟", "李娜", "张秀英", "刘洋", "陳志明", "杨静", "欧阳明", "黄磊", "赵敏", "单小雨"])
    assert not may_be_names(["北京", "上海", "江苏", "江西", "广东", "黑龙江", "四川", "河南", "湖北", "山东"])
    assert not may_be_names(["高管", "白领", "工人", "教师", "医生", "公务员", "司机", "个体户", "农民", "程序员"])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (with_some(0, RNG.integers(300, 851, ROWS)), (0,)),
        (with_some(-1, RNG.poisson(0.5, ROWS)), (-1,)),
        (with_some(99, RNG.integers(18, 76, ROWS)), (99,)),
        (with_some(999, RNG.integers(0, 28, ROWS)), (999,)),
        (among(50, 60, 70, 75, 80, 95), ()),
        (among(12, 24, 36, 48, 60, 72, 96), ()),
        (among(0, 25, 49, 75, 99), ()),
        (among(199, 299, 499, 699, 999), ()),
        (RNG.integers(-3, 30, ROWS), ()),
        (RNG.integers(-1, 5, ROWS), ()),
    ],
)
def test_a_code_is_told_from_the_end_of_a_scale(values, codes):
    assert likely_codes(values.astype(float), ()) == codes
