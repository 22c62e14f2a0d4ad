"""The project in the current folder: what its last run left, and its params.yaml."""

import hashlib
import json
from difflib import unified_diff
from functools import reduce
from operator import getitem
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import yaml

from woeflow._utils.errors import WoeflowError, listing
from woeflow._utils.files import load, replacing
from woeflow._utils.own_code import own_code
from woeflow.binning.table import Binning
from woeflow.dataset.schema import Schema, Summary
from woeflow.editor.draft import Draft
from woeflow.pipeline import paths
from woeflow.pipeline.fitted import load_discovered
from woeflow.pipeline.params import Params, load_params, parse_yaml
from woeflow.pipeline.staleness import why_stale
from woeflow.pipeline.yaml_splice import spliced, with_key
from woeflow.selection.verdict import Verdicts
from woeflow.training.families import CARD_FAMILIES, family_of, takes_discovered

PARAMS = Path("params.yaml")
_RELOAD = "Reload the page: your unsaved edits are then applied to the project as it is now."
_RESULTS = (paths.SCHEMA, paths.BINS, paths.FOREST_VERDICTS, paths.DISCOVERED, paths.TRAIN, paths.CHAMPION)


def _card_to_edit(params: Params, asked: str | None) -> str:
    """A card that takes discovered features cannot be edited, since each edit would call for a new search."""
    cards = [name for name, options in params.models.items() if family_of(name, options) in CARD_FAMILIES]
    editable = [name for name in cards if not takes_discovered(name, params.models[name])]
    if not editable:
        raise WoeflowError(
            "params.yaml has no card that can be edited. Add `scorecard: {}` to `models`, and run `dvc repro`."
        )
    if asked is None:
        champion = json.loads(paths.CHAMPION.read_bytes())["champion"]
        return min(editable, key=lambda name: (name != champion, family_of(name, params.models[name]) != "scorecard"))
    if (name := Path(asked).name) in editable:
        return name
    if name in cards:
        raise WoeflowError(
            f"{name} takes whatever the search discovers, so it cannot be edited. Edit {editable[0]}, and accept "
            "the discovered features that you want."
        )
    raise WoeflowError(f"--model is '{asked}', which is no card in params.yaml. The cards are: {listing(editable)}.")


def _refuse_other_code() -> None:
    """Another woeflow could fit another card than `dvc repro` will."""
    for wheel in filter(is_zipfile, Path("vendor").glob("woeflow-*.whl")):
        with ZipFile(wheel) as pinned:
            names = set(pinned.namelist())
            if any(name not in names or pinned.read(name) != code for name, code in own_code().items()):
                raise WoeflowError(
                    f"This project pins {wheel.as_posix()}, which is not the woeflow that is running. Run "
                    "`.venv/bin/woeflow edit` after `make repro`, or pin this one with `woeflow upgrade`."
                )


def _state_of_samples() -> tuple[int, int] | None:
    return (paths.SCHEMA.stat().st_ino, paths.SCHEMA.stat().st_mtime_ns) if paths.SCHEMA.exists() else None


class Project:
    def __init__(self, card: str | None) -> None:
        if not PARAMS.exists():
            raise WoeflowError("There is no params.yaml here. Run `woeflow edit` in a project's folder.")
        self._content, self.params = PARAMS.read_bytes(), load_params()
        _refuse_other_code()
        if not all(path.exists() for path in (*_RESULTS, paths.MODELS)):
            raise WoeflowError("The project has not been run here. Run `dvc repro` first, or `dvc pull` in a clone.")
        self.card = _card_to_edit(self.params, card)
        if reason := why_stale(paths.MODELS / self.card, inputs=(*_RESULTS[:-1], paths.FITTED / self.card)):
            raise WoeflowError(f"The project is out of date: {reason}.")
        self._samples, self.has_failed_run = _state_of_samples(), False
        self.schema, self.summary = load(paths.SCHEMA, Schema), load(paths.SUMMARY, Summary)
        self.binning, self.forest = load(paths.BINS, Binning), load(paths.FOREST_VERDICTS, Verdicts)
        self.discovered = load_discovered()
        self.as_run = self.saved = Draft.of(self.params, self.card, self.schema.columns)

    @property
    def version(self) -> str:
        """Of params.yaml, as the editor knows it."""
        return hashlib.sha256(self._content).hexdigest()

    @property
    def has_moved_on(self) -> bool:
        return not PARAMS.exists() or PARAMS.read_bytes() != self._content or _state_of_samples() != self._samples

    def keep_after_failed_run(self) -> None:
        """It may have prepared the rows anew, with other formulas. If they are the same rows, editing goes on."""
        if paths.SUMMARY.exists() and PARAMS.read_bytes() == self._content:
            summary = load(paths.SUMMARY, Summary)
            if (summary.sha256, summary.samples) == (self.summary.sha256, self.summary.samples):
                self._samples = _state_of_samples()
        self.has_failed_run = True

    def refuse_new_samples(self) -> None:
        if _state_of_samples() != self._samples:
            raise WoeflowError(f"The project's rows were prepared anew since this page was opened. {_RELOAD}")

    def _text_with(self, draft: Draft) -> str:
        text = self._content.decode()
        newline, text = "\r\n" if "\r\n" in text else "\n", text.replace("\r\n", "\n")
        before, meant = self.saved.in_params(self.params, self.card), parse_yaml(text)
        try:
            for path, value in draft.in_params(self.params, self.card).items():
                if value != before[path]:
                    text = spliced(text, path, before[path], value)
                    # Lists are checked below, as a draft: an entry that was not edited keeps its own spelling.
                    meant = with_key(meant, path, reduce(getitem, path, parse_yaml(text)))
            written = parse_yaml(text)
            read_back = Draft.of(Params.parse(written), self.card, self._names(draft))
            is_as_meant = written == meant and read_back.as_data() == draft.as_data()
        except (yaml.YAMLError, KeyError, TypeError):
            is_as_meant = False
        if not is_as_meant:
            raise WoeflowError(
                "params.yaml cannot take these edits without changing other settings, as where an anchor (&) shares "
                "one. Write the shared settings out, and reload the page."
            )
        return text.replace("\n", newline)

    def _names(self, draft: Draft) -> list[str]:
        named = [each.feature for each in draft.overrides] + [each.feature for each in draft.points]
        return list(dict.fromkeys([*named, *draft.features, *self.schema.columns]))

    def _refuse_other_params(self, version: str) -> None:
        if version != self.version or PARAMS.read_bytes() != self._content:
            raise WoeflowError(f"params.yaml has changed since this page was opened, so nothing was saved. {_RELOAD}")

    def diff(self, draft: Draft, version: str) -> list[str]:
        self._refuse_other_params(version)
        old, new = self._content.decode().splitlines(), self._text_with(draft).splitlines()
        return list(unified_diff(old, new, lineterm="", n=2))[2:]

    def save(self, draft: Draft, version: str) -> None:
        content = self._text_with(draft).encode()
        self._refuse_other_params(version)
        with replacing(PARAMS.resolve()) as scratch:
            scratch.write_bytes(content)
        self._content, self.params, self.saved = content, load_params(), draft
