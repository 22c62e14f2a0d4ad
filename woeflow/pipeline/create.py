"""`woeflow init`.

The project is built whole in a hidden folder, and only then moved into place. So a run that was killed has either
touched nothing of the user's folder, or has only moves left, which the next run makes.
"""

import hashlib
import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from woeflow._utils.errors import WoeflowError, listing
from woeflow._utils.files import remove
from woeflow.io.settings import DataSettings
from woeflow.io.split import SplitSettings
from woeflow.pipeline import sample
from woeflow.pipeline.dvc_file import outputs_of
from woeflow.pipeline.first_look import look_at
from woeflow.pipeline.obstacles import in_the_way
from woeflow.pipeline.template import NOTES, STARTING_POINTS, Files, run, template, write_files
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
_BUILDING = ".woeflow-building-"
_BUILT = ".woeflow-built-"
_WHOLE = (".git", ".dvc", "dvc.lock", "woeflow", "vendor", "stages", "models", "reports")
"""What a project shares with no file that was there before."""


def _written_by_stages(files: Files) -> list[str]:
    """The first run deletes what is at these paths."""
    return [str(path) for _, path in outputs_of(files["dvc.yaml"])]


def _stored_as(table: Path, files: Files) -> str:
    """The table's path in the project: under its own name, unless DVC or woeflow has a use for that."""
    name = re.sub(r"[^\w.-]+", "_", table.resolve().name)
    used = [PurePosixPath(each.lower()) for each in (*files, *_written_by_stages(files), sample.TABLE, sample.PACKED)]
    if name.startswith(".") or any(path.parts[:2] == ("data", name.lower()) for path in used):
        name = f"loans_{name}"
    return f"data/{name}.csv" if name.lower().endswith((".json", ".dvc")) else f"data/{name}"


def _refuse_taken(folder: Path, wanted: list[str]) -> None:
    if folder.is_file() or (taken := in_the_way(folder, wanted)):
        holds = "is a file" if folder.is_file() else f"already has {listing(taken, 4)}"
        raise WoeflowError(
            f"{folder} {holds}, and nothing is overwritten. Move that away, choose a new folder, or run `woeflow "
            "upgrade` in a project."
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


def _build(built: Path, files: Files, table: Path | None, stored: str, in_place: bool) -> None:
    """Make the project as `built`, which exists only once it is whole."""
    for abandoned in built.parent.glob(f"{_BUILDING}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    built.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(mkdtemp(prefix=_BUILDING, dir=built.parent))
    try:
        write_files(scratch, files)
        run(scratch, "git", "init", "--quiet")
        if table is None:
            write_files(scratch, {stored: sample.table()})
        else:
            if table.is_dir():
                shutil.copytree(table, scratch / stored, ignore=shutil.ignore_patterns(f"{_BUILDING}*"))
            else:
                shutil.copyfile(table, scratch / stored)
            run(scratch, sys.executable, "-m", "dvc", "add", "--quiet", stored)
        _commit(scratch, [*files, f"{stored}.dvc"] if table else list(files))
        if in_place:
            remove(scratch / stored)
        scratch.rename(built)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _move_into(source: Path, target: Path) -> None:
    for entry in sorted(source.iterdir()):
        place = target / entry.name
        if not os.path.lexists(place):
            shutil.move(entry, place)
        elif entry.is_dir() and place.is_dir() and entry.name != ".git":
            _move_into(entry, place)
        else:
            raise WoeflowError(f"{place} is in the way, and nothing is overwritten. Move it, and run this again.")
    source.rmdir()


def _starting_files(folder: Path, with_sample: bool) -> Files:
    originals = template()
    files = pinned_files(originals) | {name: originals[name] for name in STARTING_POINTS}
    files["README.md"] = _README.format(name=folder.resolve().name).encode(errors="replace")
    if with_sample:
        files = sample.with_stage(files) | sample.packed()
        files["README.md"] += sample.about()
    return files


def create_project(folder: Path, data: DataSettings | None, split: SplitSettings) -> str:
    """Nothing is written until the table has been read, and nothing stays if building fails."""
    files = _starting_files(folder, with_sample=data is None)
    if has_notes := (folder / NOTES).is_file():
        del files[NOTES]
    table = Path(data.path) if data else None
    stored = _stored_as(table, files) if table else sample.TABLE
    request = (data.model_copy(update={"path": stored}), split) if data else None
    built = folder / f"{_BUILT}{hashlib.sha256(ascii(request).encode()).hexdigest()[:8]}"
    if any(each != built for each in folder.glob(f"{_BUILT}*")):
        raise WoeflowError(
            f"A `woeflow init` with other options was cut short in {folder}. Run that one again to finish it, or "
            "choose a new folder."
        )
    account = "The project holds the sample: 30,000 credit-card accounts (see README.md)."
    if built.exists():
        account = "Finished the project that an earlier `woeflow init` began."
        _refuse_taken(folder, [name for name in _written_by_stages(files) if name != stored])
    else:
        in_place = bool(table and table.exists() and (folder / stored).exists() and table.samefile(folder / stored))
        # Notes under another letter case are the user's other file, or else `has_notes` has found them.
        own = [name for name in files if name != NOTES or os.path.lexists(folder / name)]
        wanted = [*_WHOLE, *own, *_written_by_stages(files), f"{stored}.dvc"]
        _refuse_taken(folder, wanted if in_place else [*wanted, stored])
        if data is not None:
            values, account = look_at(data, split)
            params = load_document("params.yaml", files["params.yaml"])
            set_values(params["data"], values | {"path": stored})
            if split.oot_from:
                set_values(params["split"], {"oot_from": split.oot_from})
            files["params.yaml"] = dump_document(params)
        if has_notes:
            account += f"\nYour {NOTES} stays, and will open the report. report.notes can name another file."
        is_new = not folder.exists()
        try:
            _build(built, files, table, stored, in_place)
        finally:
            if is_new:
                with suppress(OSError):  # It is empty only if building failed.
                    folder.rmdir()
    _move_into(built, folder)
    return f"{account}\nMade {folder}. Next: cd into it, look over params.yaml, and run `dvc repro`."
