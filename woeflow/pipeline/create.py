"""`woeflow init`."""

import os
import re
import shutil
import sys
from pathlib import Path

from woeflow._utils.errors import WoeflowError, listing
from woeflow._utils.files import remove
from woeflow.io.settings import DataSettings
from woeflow.pipeline.dvc_file import outputs_of
from woeflow.pipeline.first_look import look_at
from woeflow.pipeline.template import STARTING_POINTS, Files, run, sample_files, template, write_files
from woeflow.pipeline.wheel import pinned_files
from woeflow.pipeline.yaml_edit import dump_document, load_document, set_values

_README = """\
# {name}

A credit-default model, made with woeflow. The settings are in `params.yaml`, and the results in `reports/`.

```sh
dvc repro          # or `make repro`, which first installs the pinned woeflow and libraries into .venv
dvc metrics diff   # what changed since the last commit
woeflow score applicants.csv -o scored.csv
```

Git holds the settings, the summaries and, in `vendor/`, the exact woeflow that made them. DVC holds the loans and the
models: set a store with `dvc remote add -d NAME URL`, then share them with `dvc push` and `dvc pull`. In a fresh clone,
run `make pull repro`.
"""
_TAKEN_IN_DATA = re.compile(
    r"sample\.csv|samples|declined|model_inputs|fitted|predictions|evaluation|readme\.md|.*\.(json|dvc)|\..*",
    re.IGNORECASE,
)


def _commit(folder: Path, names: list[str]) -> None:
    run(folder, "git", "add", "--force", "--", *(f":(literal){name}" for name in names))
    known = run(folder, "git", "config", "--list").lower()
    stand_ins = {"user.name": "woeflow", "user.email": "woeflow@localhost"}
    identity = [
        part
        for key, value in stand_ins.items()
        if not re.search(rf"(?m)^{key}=.", known)
        for part in ("-c", f"{key}={value}")
    ]
    run(folder, "git", *identity, "commit", "--quiet", "--message", "Start a woeflow project")


def _build(folder: Path, files: Files, table: Path | None, stored: str) -> None:
    write_files(folder, files)
    run(folder, "git", "init", "--quiet")
    names = list(files)
    if table is not None:
        if not (folder / stored).exists():
            (shutil.copytree if table.is_dir() else shutil.copyfile)(table, folder / stored)
        run(folder, sys.executable, "-m", "dvc", "add", "--quiet", stored)
        names.append(f"{stored}.dvc")
    _commit(folder, names)


def create_project(folder: Path, data: DataSettings | None) -> str:
    """Nothing is written until the table has been read, and nothing stays if a step fails."""
    originals = template()
    files = pinned_files(originals) | {name: originals[name] for name in STARTING_POINTS}
    files["README.md"] = _README.format(name=folder.resolve().name).encode()
    table, stored, account = None, "", "The project holds the sample: 30,000 credit-card accounts (see data/README.md)."
    if data is None:
        files |= sample_files()
    else:
        table = Path(data.path)
        name = re.sub(r"[^\w.-]+", "_", table.resolve().name)
        stored = (
            f"data/{'loans_' * bool(_TAKEN_IN_DATA.fullmatch(name))}{name}{'.csv' * name.endswith(('.json', '.dvc'))}"
        )
    in_place = table is not None and table.exists() and (folder / stored).exists() and table.samefile(folder / stored)
    wanted = [".git", ".dvc", "woeflow", "vendor", "stages", "models", "reports", "dvc.lock", *files]
    wanted += [str(path) for _, path in outputs_of(files["dvc.yaml"])]  # The first run would delete what is there.
    wanted += [f"{stored}.dvc"] + [stored] * (not in_place) if table else []
    if folder.is_file() or (taken := [name for name in wanted if os.path.lexists(folder / name)]):
        holds = "is a file" if folder.is_file() else f"already has {listing(dict.fromkeys(taken), 4)}"
        raise WoeflowError(
            f"{folder} {holds}, and nothing is overwritten. Choose a new folder, or run `woeflow upgrade` in a project."
        )
    if data is not None:
        values, account = look_at(data)
        params = load_document("params.yaml", files["params.yaml"])
        set_values(params["data"], values | {"path": stored})
        files["params.yaml"] = dump_document(params)
    new = [
        path
        for path in (folder, folder / "data", folder / "data/declined", *(folder / name for name in wanted))
        if not path.exists()
    ]
    try:
        _build(folder, files, table, stored)
    except BaseException:
        for path in new:
            remove(path)
        raise
    return f"{account}\nMade {folder}. Next: cd into it, look over params.yaml, and run `dvc repro`."
