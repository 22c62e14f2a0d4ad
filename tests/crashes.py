"""What a command would leave if it were killed, with no chance to clean up, before each of its steps."""

import os
import shutil
import subprocess
from itertools import count
from pathlib import Path

import pytest

from tests.support import woeflow

STEPS = [(os, name) for name in ("rename", "replace", "unlink", "rmdir")] + [(Path, "write_bytes"), (subprocess, "run")]


def crashes_of(command, folder, *options, is_alike=lambda path: False):
    """Run the command; return a copy of the folder from before each step, but only some of those that are alike."""
    copies, alike = [], count()

    def copying_first(step):
        def take(what, *arguments, **keywords):
            if not is_alike(str(what)) or next(alike) % 25 == 1:
                copies.append(folder.parent / f"crash-{len(copies)}" / folder.name)
                shutil.copytree(folder, copies[-1], symlinks=True)
            return step(what, *arguments, **keywords)

        return take

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in STEPS:
            patch.setattr(owner, name, copying_first(getattr(owner, name)))
        assert woeflow(command, folder, *options)[0] == 0
    return copies
