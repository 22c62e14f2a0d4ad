"""Machines with another encoding, or with nowhere to keep compiled code."""

import os
import shutil
import subprocess

import pytest

from tests.support import ROOT, environment, make_loans, shell

LOOP = "from woeflow._utils.compiled import compiled\n\n@compiled\ndef twice(x):\n    return 2 * x\n\nprint(twice(21))"


def test_a_tree_model_scores_where_no_cache_can_be_written(project, tmp_path):
    make_loans(20).to_csv(tmp_path / "new.csv", index=False)
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "new.csv/home"))
    score = ["score", "new.csv", "-o", "out.csv", "--model", project / "models/lightgbm"]
    assert "Scored 20" in shell(tmp_path, "python", "-m", "woeflow", *score, env=nowhere | {"PYTHONPATH": str(ROOT)})


def test_a_damaged_cache_is_done_without(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    env = {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    shell(tmp_path, "python", "loop.py", env=env)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert shell(tmp_path, "python", "loop.py", env=env) == "42\n"


def test_init_under_a_gbk_locale_with_chinese_names(tmp_path):
    define = ["localedef", "-i", "zh_CN", "-f", "GBK", tmp_path / "zh_CN.GBK"]
    if not shutil.which("localedef") or subprocess.run(define, capture_output=True).returncode:
        pytest.skip("needs localedef and its sources")
    (tmp_path / "gitconfig").write_bytes("[user]\nname = 张三丰\nemail = z@example.cn\n".encode("gbk"))
    table, folder, target = (name.encode("gbk") for name in ("贷款.csv", "项目", "违约"))
    make_loans(400).rename(columns={"bad": "违约", "purpose": "用途😀"}).to_csv(tmp_path / os.fsdecode(table))
    locale = {"LOCPATH": str(tmp_path), "LC_ALL": "zh_CN.GBK", "PYTHONUTF8": "0"}
    env = environment(locale | {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"), "PYTHONPATH": str(ROOT)})
    init = ["python", "-m", "woeflow", "init", folder, "--data", table, "--target", target]
    done = subprocess.run(init, cwd=tmp_path, env=env, capture_output=True, encoding="gbk")
    assert done.returncode == 0 and "用途\\U0001f600" in done.stdout and "Made 项目" in done.stdout
    assert 'target: "违约"' in (tmp_path / os.fsdecode(folder) / "params.yaml").read_text("utf-8")
    for stage in ("prepare", "bin"):
        subprocess.run(["python", "-m", f"stages.{stage}"], cwd=tmp_path / os.fsdecode(folder), env=env, check=True)


@pytest.mark.parametrize("arguments", [["--help"], ["score", "贷款.csv"], ["export", "pmml", "--model", "模型"]])
def test_help_and_errors_print_on_an_ascii_console(tmp_path, arguments):
    env = {"PYTHONIOENCODING": "ascii", "PYTHONPATH": str(ROOT)}
    output = shell(tmp_path, "python", "-m", "woeflow", *arguments, env=env, check=arguments == ["--help"])
    assert output and "Traceback" not in output
