"""Opening a file for Arrow."""

import os
from pathlib import Path
from typing import Literal

import pyarrow as pa


def arrow_file(path: Path, mode: Literal["r", "w"] = "r") -> pa.NativeFile:
    """Given a path as text, Arrow would spell it in UTF-8 whatever the system's encoding."""
    return pa.OSFile(os.fsencode(path), mode)
