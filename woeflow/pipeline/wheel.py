"""The wheel that pins a project's woeflow. It is packed from the running code, however that was installed."""

import hashlib
import io
import tomllib
from base64 import urlsafe_b64encode
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from woeflow import __version__
from woeflow._utils.errors import WoeflowError
from woeflow._utils.own_code import fingerprint, own_code
from woeflow.pipeline.template import Files, managed_files

_TEMPLATE = "woeflow/_template/"


def _metadata(template: Files, version: str) -> Files:
    project = tomllib.loads(template["pyproject.toml"].decode())["project"]
    lines = [
        "Metadata-Version: 2.1",
        "Name: woeflow",
        f"Version: {version}",
        f"Requires-Python: {project['requires-python']}",
    ]
    lines += [f"Requires-Dist: {library}" for library in project["dependencies"]]
    for extra, libraries in project["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f"Requires-Dist: {each}; extra == '{extra}'" for each in libraries)]
    return {
        "METADATA": "\n".join([*lines, ""]).encode(),
        "WHEEL": b"Wheel-Version: 1.0\nGenerator: woeflow\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": f"[console_scripts]\nwoeflow = {project['scripts']['woeflow']}\n".encode(),
        "LICENSE": template["LICENSE"],
    }


def _record_line(name: str, content: bytes) -> str:
    return f"{name},sha256={urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},{len(content)}\n"


def pinned_files(template: Files) -> Files:
    """The wheel, and the other files that an upgrade manages. The same code always gives the same wheel."""
    files = own_code() | {_TEMPLATE + name: content for name, content in template.items()}
    version = f"{__version__}+h{fingerprint(files)}"  # So that pip tells it from other code of the same version.
    info = f"woeflow-{version}.dist-info/"
    files = dict(sorted(files.items())) | {
        info + name: content for name, content in _metadata(template, version).items()
    }
    files[info + "RECORD"] = "".join([*map(_record_line, files, files.values()), f"{info}RECORD,,\n"]).encode()
    with ZipFile(packed := io.BytesIO(), "w") as wheel:
        for name, content in files.items():
            wheel.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return managed_files(template, f"vendor/woeflow-{version}-py3-none-any.whl", packed.getvalue())


def as_pinned_by(wheel: Path) -> Files:
    """What `pinned_files` gave when it made this wheel."""
    try:
        with ZipFile(wheel) as files:
            template = {
                name.removeprefix(_TEMPLATE): files.read(name)
                for name in files.namelist()
                if name.startswith(_TEMPLATE)
            }
    except BadZipFile:
        raise WoeflowError(f"{wheel} is damaged. Restore it with git.") from None
    return managed_files(template, f"vendor/{wheel.name}", wheel.read_bytes())
