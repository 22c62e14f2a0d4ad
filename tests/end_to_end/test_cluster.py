"""The same stages on a real Dask scheduler and two workers, on loopback."""

import contextlib
import os
import shutil
import signal
import subprocess

import pandas as pd
import pytest
from distributed import Client

from tests.support import ROOT, environment, files_of, free_port, make_loans, run_in, shell, wait_for

WORKER_MEMORY = 700_000_000
STAGES = "from stages import prepare, bin, woe_iv, rf_select, merge_features, discover, train_models as t"


@contextlib.contextmanager
def cluster(folder):
    """Yields the scheduler's address, a client, and the workers' processes."""
    address = f"tcp://127.0.0.1:{free_port()}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [
        "dask",
        "worker",
        address,
        *local,
        "--nthreads",
        "1",
        "--memory-limit",
        str(WORKER_MEMORY),
        "--local-directory",
        folder,
    ]
    commands = [["dask", "scheduler", *local, "--port", address.rpartition(":")[2]], worker, worker]
    processes = [
        subprocess.Popen(
            each,
            cwd=folder,
            env=environment(),
            start_new_session=True,
            stderr=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        for each in commands
    ]
    try:
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def on_cluster(address):
    return {"DASK_SCHEDULER_ADDRESS": address, "PYTHONPATH": str(ROOT)}


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A folder of Parquet files that is larger, once read, than a worker's memory; and its results on one machine."""
    folder = tmp_path_factory.mktemp("local")
    (folder / "loans").mkdir()
    size = 0
    for part in range(12):
        loans = make_loans(50_000, part).assign(**{f"note {at}": "lorem ipsum " * 10 for at in range(10)})
        loans.to_parquet(folder / f"loans/{part:02}.parquet")
        size += loans.memory_usage(deep=True).sum()
    assert size > WORKER_MEMORY
    boosters = {name: {"n_estimators": 60, "search": {}} for name in ("xgboost", "lightgbm")}
    changes = {
        "data.path": str(folder / "loans"),
        "data.id": "loan_id",
        "train.max_rows": 20_000,
        "train.folds": 2,
        "rf_select.max_rows": 5000,
    }
    return folder, run_in(folder, None, changes | {"models": {"scorecard": {}} | boosters})


def test_a_cluster_gives_the_same_bins_and_scores_even_when_a_worker_is_killed(local, tmp_path):
    folder, metrics = local
    (tmp_path / "params.yaml").write_bytes((folder / "params.yaml").read_bytes())
    same = (
        "data/samples/**/*",
        "data/*.json",
        "reports/bins.csv",
        "data/fitted/scorecard/**/*",
        "data/predictions/scorecard.npz",
    )
    with cluster(tmp_path) as (address, client, workers):
        run = (
            "[each.main() for each in (prepare, bin, woe_iv, rf_select, merge_features, discover)]; "
            "[t.main(name) for name "
            "in ('scorecard', 'xgboost', 'lightgbm')]"
        )
        shell(
            tmp_path, "python", "-c", f"{STAGES}; {run}; import stages.evaluate as e; e.main()", env=on_cluster(address)
        )
        assert files_of(tmp_path, *same) == files_of(folder, *same)
        assert all(count > 20 for count in client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        assert all(client.run(lambda: {"xgboost", "lightgbm"} <= set(__import__("sys").modules)).values())
        for name in ("xgboost", "lightgbm"):
            assert pd.read_json(tmp_path / f"reports/metrics/{name}.json")["test"]["auc"] == pytest.approx(
                metrics[name]["test"]["auc"], abs=0.003
            )

        score = ["python", "-m", "woeflow", "score", str(folder / "loans"), "--model", "models/scorecard", "-o"]
        shell(tmp_path, *score, "here.parquet", env={"PYTHONPATH": str(ROOT)})
        with subprocess.Popen(
            [*score, "there.parquet"], cwd=tmp_path, env=environment(on_cluster(address)), stdout=subprocess.DEVNULL
        ) as scoring:
            wait_for(lambda: all(client.processing().values()))
            os.killpg(workers[0].pid, signal.SIGKILL)
            assert scoring.poll() is None
        assert scoring.returncode == 0
        pd.testing.assert_frame_equal(
            *(pd.read_parquet(tmp_path / name) for name in ("here.parquet", "there.parquet")), check_exact=True
        )


def test_losing_a_worker_while_a_booster_trains_is_one_clear_error(tmp_path):
    train = (
        "from woeflow.pipeline.stage import run; from tests.support import make_loans; loans = make_loans(2000);"
        "from woeflow.dataset.outcome import Outcome; from woeflow.training.trees.on_cluster import train_xgboost;"
        "run(lambda: train_xgboost(loans[['age']].to_numpy('f4'), Outcome(loans['bad'].to_numpy(bool)), {}, 10**7))"
    )
    with cluster(tmp_path) as (address, client, workers):
        options = {"cwd": tmp_path, "env": environment(on_cluster(address)), "stderr": subprocess.PIPE, "text": True}
        training = subprocess.Popen(["python", "-c", train], **options)
        try:
            wait_for(
                lambda: all(
                    any("dispatched_train" in key or "fn" in key for key in map(str, keys))
                    for keys in client.processing().values()
                )
            )
            os.killpg(workers[0].pid, signal.SIGKILL)
            message = training.communicate(timeout=60)[1]
        finally:
            training.kill()
    assert training.returncode == 1
    assert "a Dask worker was lost" in message and "Traceback" not in message


def test_workers_with_another_woeflow_are_refused(local, tmp_path):
    shutil.copytree(ROOT / "woeflow", tmp_path / "other/woeflow")
    with (tmp_path / "other/woeflow/binning/woe.py").open("a") as file:
        file.write("# A change\n")
    with cluster(tmp_path) as (address, _, _):
        connect = "from woeflow._utils import cluster; from woeflow.pipeline.stage import run; run(cluster.connect)"
        output = shell(tmp_path / "other", "python", "-c", connect, env=on_cluster(address), check=False)
    assert output.startswith("error: The Dask workers have no woeflow, or another") and output.count("\n") == 1


def test_a_worker_that_joins_later_with_another_woeflow_is_refused(tmp_path):
    shutil.copytree(ROOT / "woeflow", tmp_path / "other/woeflow")
    with (tmp_path / "other/woeflow/binning/woe.py").open("a") as file:
        file.write("# A change\n")
    script = (
        "from woeflow._utils import cluster; from woeflow.pipeline.stage import run;"
        "print(*cluster.run(abs, [-1]), flush=True); input(); run(lambda: list(cluster.run(abs, range(50))))"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with cluster(tmp_path) as (address, client, workers):
        env = environment(on_cluster(address))
        with subprocess.Popen(["python", "-c", script], cwd=tmp_path, env=env, text=True, **pipes) as project:
            assert project.stdout.readline() == "1\n"
            other = environment({"PYTHONPATH": str(tmp_path / "other")})
            workers.append(subprocess.Popen(workers[0].args, cwd=tmp_path, env=other, start_new_session=True))
            try:
                client.wait_for_workers(3, timeout=60)
                message = project.communicate("\n", timeout=60)[1]
            finally:
                os.killpg(workers[-1].pid, signal.SIGKILL)
                workers[-1].wait()
    assert message.startswith("error: The Dask workers have no woeflow, or another") and message.count("\n") == 1


def test_an_unreachable_scheduler_is_one_clear_error(local):
    output = shell(
        local[0], "python", "-m", "stages.bin", env=on_cluster(f"tcp://127.0.0.1:{free_port()}"), check=False
    )
    assert output.startswith("error: No Dask scheduler answers") and output.count("\n") == 1


def test_without_a_cluster_nothing_imports_dask(tmp_path):
    run_in(tmp_path, make_loans(600), {"models": {"lightgbm": {}, "xgboost": {}}}, "prepare")
    run = (
        "[each.main() for each in (prepare, bin, woe_iv, rf_select, merge_features, discover)]; t.main('lightgbm'); "
        "t.main('xgboost')"
    )
    output = shell(
        tmp_path, "python", "-c", f"{STAGES}; {run}; import sys; print(*sys.modules)", env={"PYTHONPATH": str(ROOT)}
    )
    assert not {"dask", "distributed"} & set(output.split())
