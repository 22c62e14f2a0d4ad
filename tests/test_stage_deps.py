import pytest

from tests.stage_deps import ROOT, files_under, imported_files
from woeflow.core.params import parse_yaml

STAGES = parse_yaml((ROOT / "dvc.yaml").read_bytes())["stages"]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stages_code_deps_are_exactly_its_imports(stage):
    deps = STAGES[stage].get("do", STAGES[stage])["deps"]
    listed = {file for dep in deps if dep.startswith(("woeflow", "stages")) for file in files_under(dep)}
    assert listed == imported_files(stage), "`python -m tests.stage_deps` prints the right lists"
    assert "requirements.txt" in deps
