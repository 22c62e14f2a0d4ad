"""Serving the page to the analyst's own browser, and to nobody else."""

import asyncio
import errno
import json
import secrets
import socket
import webbrowser
import zlib
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from woeflow._utils.errors import WoeflowError
from woeflow.editor.answers import Answer, Answers
from woeflow.pipeline import paths

_LOOPBACK = "127.0.0.1"
_PAGE = Path(__file__).with_name("page")
_LARGEST_REQUEST = 20 * 2**20
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}
_NOTHING_FROM_OUTSIDE = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


def _html(text: str, allowed: str = "") -> web.Response:
    policy = "; ".join(filter(None, [_NOTHING_FROM_OUTSIDE, allowed]))
    return web.Response(text=text, content_type="text/html", headers={"Content-Security-Policy": policy})


async def _page(_: web.Request) -> web.Response:
    """As one file, so that no part of it needs an address without the token. main.js starts it, and so comes last."""
    scripts = sorted(_PAGE.glob("*.js"), key=lambda file: (file.name == "main.js", file.name))
    nonce, script = secrets.token_urlsafe(), "\n".join(file.read_text("utf-8") for file in scripts)
    style = (_PAGE / "page.css").read_text("utf-8")
    head = f'<style>{style}</style><script type="module" nonce="{nonce}">{script}</script></head>'
    page = (_PAGE / "page.html").read_text("utf-8").replace("</head>", head)
    return _html(page, f"script-src 'nonce-{nonce}'; connect-src 'self'")


async def _report(_: web.Request) -> web.Response:
    if not (report := paths.REPORTS / "report.html").exists():
        raise web.HTTPNotFound(text="There is no report yet. Run `dvc repro`.")
    return _html(report.read_text("utf-8"))


def _guard(port: int, token: str) -> Any:
    hosts = {f"{name}:{port}" for name in (_LOOPBACK, "localhost")}

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Another site's page can send requests here, and can have its own name point here.
        host = request.headers.get("Host")
        if host not in hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="The editor answers only its own page.")
        if not secrets.compare_digest(request.query.get("token", "").encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `woeflow edit` printed, with its token.")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    return guard


def _as_json(answer: Callable[[Mapping[str, Any]], Answer], body: bytes) -> str:
    """A fault that the analyst can mend is an answer like any other."""
    try:
        found = answer(json.loads(body or "{}"))
    except (WoeflowError, json.JSONDecodeError, UnicodeError) as error:
        found = {"error": str(error)}
    except OSError as error:
        found = {"error": f"{error.filename}: {error.strerror}. Check the path, its permissions and the free space."}
    return json.dumps(found, allow_nan=False)


def _answering(
    answer: Callable[[Mapping[str, Any]], Answer], queue: ThreadPoolExecutor
) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handler(request: web.Request) -> web.Response:
        work = partial(_as_json, answer, await request.read())
        return web.json_response(text=await asyncio.get_running_loop().run_in_executor(queue, work))

    return handler


def _application(answers: Answers, port: int, token: str) -> web.Application:
    """Fits take their turn in one queue, and a feature's table never waits for them."""
    app = web.Application(middlewares=[_guard(port, token)], client_max_size=_LARGEST_REQUEST)
    app.add_routes([web.get("/", _page), web.get("/report", _report)])
    slow, quick = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    for queue, names in ((slow, ("project", "card", "save", "run")), (quick, ("feature", "diff", "progress"))):
        app.add_routes(web.post(f"/api/{name}", _answering(getattr(answers, name), queue)) for name in names)
    return app


def _listen(port: int | None) -> socket.socket:
    """A project keeps its port where it can, since the browser keeps unsaved work by address."""
    if port is None:
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, 20_000 + zlib.crc32(bytes(Path.cwd())) % 10_000))
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        fault = "is taken" if error.errno == errno.EADDRINUSE else "may not be used"
        raise WoeflowError(f"Port {port} {fault}. Give another with --port, or leave that out.") from None


def serve(card: str | None, port: int | None, *, open_browser: bool) -> None:
    with _listen(port) as listener:
        answers, port, token = Answers(card), listener.getsockname()[1], secrets.token_urlsafe(24)
        address = f"http://{_LOOPBACK}:{port}/?token={token}"

        def announce(_: str) -> None:
            print(f"Editing {answers.card_name} at {address}\nPress Ctrl+C to stop.", flush=True)
            if open_browser:
                asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)

        # A request that the page has given up on leaves its queue, so a run of quick edits costs one fit more.
        app = _application(answers, port, token)
        web.run_app(app, sock=listener, print=announce, access_log=None, handler_cancellation=True, shutdown_timeout=1)
