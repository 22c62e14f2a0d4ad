"""The sample in a project.

People save their own loans over data/sample.csv, and git takes any change to a file that it tracks. So it tracks a
packed copy instead, which a stage unpacks in a fresh clone.
"""

import gzip
import re

from woeflow._utils.errors import WoeflowError
from woeflow.pipeline.template import ROOT, Files

STAGE = "sample"
TABLE = "data/sample.csv"
PACKED = "data/sample.original.gz"
SHA256 = "f6c131c25f5ea6716c1439d986550832a5ba1ed218fbbfc3013bb92bb78dcee2"
_ABOUT = "data/README.md"

# Not in DVC's cache, from which `dvc exp run` would put the sample back over the user's loans.
_STAGE = f"""
stages:
  {STAGE}:  # Unpacks the sample if there is no table at its path.
    cmd: python -c "import stages; stages.unpack_sample()"
    deps: [{PACKED}]
    outs: [{{{TABLE}: {{cache: false, persist: true}}}}]

"""


def table() -> bytes:
    if not (ROOT / TABLE).exists():
        raise WoeflowError(
            "This woeflow is a project's pinned one, which has no sample. Use a full one, or give `init` --data "
            "and --target."
        )
    return (ROOT / TABLE).read_bytes()


def packed() -> Files:
    return {PACKED: gzip.compress(table(), compresslevel=1, mtime=0)}


def about() -> bytes:
    """Its source, licence and columns, as a section for the project's README."""
    return b"\n" + re.sub(rb"(?m)^#", b"##", (ROOT / _ABOUT).read_bytes())


def with_stage(files: Files) -> Files:
    return files | {"dvc.yaml": files["dvc.yaml"].replace(b"\nstages:\n", _STAGE.encode(), 1)}
