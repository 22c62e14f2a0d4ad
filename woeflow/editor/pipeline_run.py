"""Running `dvc repro` for the page, and following its stages."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import Any

from woeflow.pipeline.params import load_params, parse_yaml

_STAGE = re.compile(r"(?:Running stage|Stage) '(.+?)'")
_ERROR = re.compile(r"error:|ERROR:|Traceback")


def _stage_count() -> int:
    stages = parse_yaml(Path("dvc.yaml").read_bytes())["stages"]
    return len(stages) - 1 + len(load_params().models)


class PipelineRun:
    """What the stages print is not passed on, since it holds figures of the test rows. Only their errors are."""

    def __init__(self, then: Callable[[bool], None]) -> None:
        """`then` is told whether the run has succeeded, and may raise an error for the page."""
        self._total, self._stages, self._errors, self.is_running = _stage_count(), list[str](), list[str](), True
        # DVC starts each stage with whichever `python` is first on the PATH.
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
        self._process = subprocess.Popen(
            [sys.executable, "-m", "dvc", "repro"],
            env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        Thread(target=self._follow, args=(then,)).start()

    def _follow(self, then: Callable[[bool], None]) -> None:
        try:
            with self._process as process:
                for line in process.stdout or ():
                    if self._errors or _ERROR.match(line):
                        self._errors.append(line.rstrip())
                    elif (stage := _STAGE.match(line)) and stage[1] not in self._stages:
                        self._stages.append(stage[1])
            if process.returncode:
                self._errors = self._errors or [f"`dvc repro` ended with status {process.returncode}."]
            else:
                self._errors = []
            then(not process.returncode)
        except (ValueError, OSError) as error:
            self._errors.append(str(error))
        finally:
            self.is_running = False

    def progress(self) -> dict[str, Any]:
        return {
            "is_running": self.is_running,
            "stages": list(self._stages),
            "total": max(self._total, len(self._stages)),
            "failure": "\n".join(self._errors).strip(),
        }
