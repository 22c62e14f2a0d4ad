import numpy as np

from tests.support import make_loans, run_in


def test_a_leak_that_only_trees_can_use_is_found_though_a_card_is_champion(tmp_path, capsys):
    loans, rng = make_loans(1500), np.random.default_rng(0)
    settled = rng.random(len(loans)) < 0.3
    loans = loans.assign(
        letter=np.where(settled, "sent", "not"), reply=np.where(settled ^ (loans["bad"] == 1), "a", "b")
    )
    models = {"scorecard": {}, "lightgbm": {"n_estimators": 40}}
    changes = {"models": models, "evaluate.champion": "scorecard", "evaluate.blend": False}
    run_in(tmp_path, loans, changes | {"merge_features.include": ["letter", "reply"]}, "report")
    for text in (capsys.readouterr().out, (tmp_path / "reports/report.html").read_text()):
        finding = text[text.index("The validation AUC of lightgbm, ") :].split("and exclude any")[0]
        assert "too good to be true" in finding and "reply" in finding
