"""The web server around the pages: what it listens to, and its routes."""

import os
import tomllib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
)
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket
from streamlit import config

from clinic.core.errors import ClinicError, InputError
from clinic.exports.model_files import ALL_FILES, REPORT_FILE
from clinic.report.page import report
from clinic.system.files import STREAMLIT_SETTINGS
from clinic.ui.access import LOOPBACK, RequireSecret, link, read_secret
from clinic.ui.common import report_fault
from clinic.ui.launch import browser_opened, print_links
from clinic.ui.microphone import serve_microphone
from clinic.ui.middleware import HOST_VARIABLE, RequireOwnOrigin, SkipDownloadChecks
from clinic.workspace.models import Models
from clinic.workspace.queue import Supervisor
from clinic.workspace.store import Workspace
from clinic.workspace.views import changes_at, shown_analysis
from clinic.workspace.waveform import waveform

SCRIPT = Path(__file__).with_name("script.py")


@cache
def workspace() -> Workspace:
    """Open the app's workspace, once for the process."""
    return Workspace()


def _serve_sound(request: Request, respond: Callable[[Path], Response]) -> Response:
    try:
        path = workspace().playback(request.path_params["id"])
    except ClinicError:
        return Response(status_code=503)
    return respond(path) if path else Response(status_code=404)


def _serve_audio(request: Request) -> Response:
    return _serve_sound(request, partial(FileResponse, media_type="audio/wav"))


def _serve_waveform(request: Request) -> Response:
    return _serve_sound(request, lambda path: Response(waveform(path)))


def _serve_report(request: Request) -> Response:
    """Serve a recording's report as a page of its own, from which a browser can print it."""
    try:
        recording = workspace().recording(request.path_params["id"])
        stored = workspace().history.latest(recording.id) if recording else None
        if not (recording and stored):
            return PlainTextResponse("This recording was deleted, or is not analysed yet.", 404)
        analysis = shown_analysis(workspace(), recording, stored)
        changes = changes_at(workspace(), recording, analysis)
        return HTMLResponse(report(analysis, changes=changes))
    except ClinicError as error:
        return PlainTextResponse(error.for_app, 503)


def _serve_model_file(request: Request) -> Response:
    """Serve one of a cohort model's files as a download, or a page that says why it is gone."""
    key, name = request.path_params["key"], request.path_params["name"]
    models = Models(workspace())
    try:
        if key not in models.all():
            return PlainTextResponse("This model was deleted.", 404)
        if name not in ALL_FILES or not (models.folder_of(key) / name).exists():
            return PlainTextResponse("This model has no such file.", 404)
        content = models.download(key, name)
    except ClinicError as error:
        return PlainTextResponse(error.for_app, 503)
    saved_as = "validation.html" if name == REPORT_FILE else name
    headers = {"content-disposition": f'attachment; filename="{saved_as}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


class _TypedComment(msgspec.Struct):
    text: str
    seen: str


async def _serve_comment(request: Request) -> Response:
    """Give comment.js a recording's typed comment, or store the one that it sends."""
    key, comment = request.path_params["id"], None
    try:
        if request.method == "POST":
            typed = msgspec.json.decode(await request.body(), type=_TypedComment)
            comment = await run_in_threadpool(workspace().save_comment, key, typed.text, typed.seen)
        elif recording := await run_in_threadpool(workspace().recording, key):
            comment = recording.comment
    except msgspec.DecodeError:
        return Response(status_code=400)
    except ClinicError as error:
        return JSONResponse({"error": f"The comment is not saved: {error.for_app}."}, 409)
    return JSONResponse({"comment": comment})


async def _microphone(socket: WebSocket) -> None:
    await serve_microphone(socket, workspace())


def _local_origin() -> str:
    """Return the address at which the server listens. Its port is known once it is bound."""
    address, port = config.get_option("server.address"), config.get_option("server.port")
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


@asynccontextmanager
async def _lifespan(_: object, *, secret: str, open_browser: bool) -> AsyncIterator[None]:
    if config.get_option("server.address") not in LOOPBACK:
        raise InputError(
            "the app doesn't encrypt its traffic, so it listens on 127.0.0.1 only; "
            "see docs/administrator/privacy.md"
        )
    config.set_option("browser.gatherUsageStats", False)
    links = [link(_local_origin(), secret)]
    if host := os.environ.get(HOST_VARIABLE):
        config.set_option("server.corsAllowedOrigins", [f"https://{host}"])
        links.append(link(f"https://{host}", secret))
    os.umask(0o077)
    supervisor = Supervisor(workspace())
    supervisor.start()
    print_links(links)
    with browser_opened(links[0]) if open_browser else nullcontext():
        yield
    supervisor.stop()


def parts(*, open_browser: bool = False) -> dict[str, Any]:
    """Return the routes, middleware and hooks that `st.App` takes beside the script."""
    secret = read_secret(workspace().folder)
    return {
        "routes": [
            Route("/audio/{id}", _serve_audio),
            Route("/comment/{id}", _serve_comment, methods=["GET", "POST"]),
            Route("/model/{key}/{name}", _serve_model_file),
            Route("/report/{id}", _serve_report),
            Route("/waveform/{id}", _serve_waveform),
            WebSocketRoute("/microphone", _microphone),
        ],
        # These run before Streamlit's own, so they cover its media, uploads and WebSocket too.
        "middleware": [
            Middleware(RequireOwnOrigin),
            Middleware(RequireSecret, secret),
            Middleware(SkipDownloadChecks),
        ],
        "lifespan": partial(_lifespan, secret=secret, open_browser=open_browser),
        "on_script_error": report_fault,
    }


def serve(port: int | None, *, open_browser: bool) -> None:
    """Run the app until it is stopped."""
    settings = _flatten(tomllib.loads(STREAMLIT_SETTINGS.read_text("utf-8")))
    if port:
        settings["server.port"] = port
    st.App(SCRIPT, **parts(open_browser=open_browser)).run(config=settings)


def _flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Turn nested settings into dotted names, such as `server.port`."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= _flatten(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
