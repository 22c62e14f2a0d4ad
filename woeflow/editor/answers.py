"""The answer to each of the page's requests, as plain data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from woeflow._utils.errors import WoeflowError
from woeflow._utils.settings import Settings
from woeflow.editor.card_view import Wall, card_view
from woeflow.editor.draft import Draft
from woeflow.editor.feature_view import feature_view
from woeflow.editor.pipeline_run import PipelineRun
from woeflow.editor.project import Project
from woeflow.editor.refitting import Refitter
from woeflow.io.inputs import barred_from_formulas
from woeflow.training.discovery.proposals import quoted

Answer = dict[str, Any]


class Question(Settings):
    draft: Draft
    name: str = ""
    """Of a feature."""
    version: str = ""
    """Of params.yaml, as the page knows it."""


class Answers:
    def __init__(self, card: str | None) -> None:
        self._run: PipelineRun | None = None
        self._open(card)

    def _open(self, card: str | None) -> None:
        self._refitter, self._wall = Refitter(Project(card)), Wall()
        self._wall.of(self._refitter.latest)  # Now, so that the page opens at once.

    @property
    def _project(self) -> Project:
        return self._refitter.project

    @property
    def card_name(self) -> str:
        return self._project.card

    @property
    def _is_running(self) -> bool:
        return self._run is not None and self._run.is_running

    def _asked(self, body: Mapping[str, Any]) -> Question:
        if self._is_running:
            raise WoeflowError("`dvc repro` is running. Go on once it has finished.")
        self._project.refuse_new_samples()
        return Question.parse(body)

    def project(self, _: Mapping[str, Any]) -> Answer:
        if self._is_running:
            return {"is_running": True}
        if self._project.has_moved_on:
            self._open(self.card_name)
        project = self._project
        unusable = {*barred_from_formulas(project.schema), *(each.name for each in project.as_run.derive)}
        return {
            "folder": str(Path.cwd()),
            "title": Path.cwd().name,
            "card_name": project.card,
            "file": project.summary.file,
            "rows": project.summary.samples["train"].rows,
            "version": project.version,
            "saved": project.saved.as_data(),
            "saved_card": card_view(self._refitter.fit(project.saved), project.saved, self._wall),
            "is_run": project.saved.as_data() == project.as_run.as_data() and not project.has_failed_run,
            "columns": {name: quoted(name) for name in project.schema.columns if name not in unusable},
            "discovered": [each.row() for each in project.discovered.found],
        }

    def feature(self, body: Mapping[str, Any]) -> Answer:
        asked = self._asked(body)
        return feature_view(self._refitter, asked.draft, asked.name)

    def card(self, body: Mapping[str, Any]) -> Answer:
        draft = self._asked(body).draft
        return card_view(self._refitter.fit(draft), draft, self._wall)

    def diff(self, body: Mapping[str, Any]) -> Answer:
        asked = self._asked(body)
        return {"lines": self._project.diff(asked.draft, asked.version)}

    def save(self, body: Mapping[str, Any]) -> Answer:
        """Only settings that give a card are saved."""
        asked = self._asked(body)
        self.card(body)
        self._project.save(asked.draft, asked.version)
        return self.project({})

    def _after_run(self, has_succeeded: bool) -> None:
        if has_succeeded:
            self._open(self.card_name)
        else:
            self._project.keep_after_failed_run()

    def run(self, _: Mapping[str, Any]) -> Answer:
        if not self._is_running:
            self._run = PipelineRun(then=self._after_run)
        return self.progress({})

    def progress(self, _: Mapping[str, Any]) -> Answer:
        if self._run is None:
            raise WoeflowError("No run has been started.")
        return self._run.progress()
