"""What is done to each request on its way to the pages, apart from checking the secret."""

import os
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clinic.ui.access import LOOPBACK

HOST_VARIABLE = "CLINIC_ALLOW_HOST"
_PATIENT_DATA = ("/audio/", "/comment/", "/media/", "/model/", "/report/", "/waveform/")
# With this the browser itself refuses any request to another host, whatever a page may hold.
_POLICY = (
    "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'; "
    "form-action 'self'"
)


class RequireOwnOrigin:
    """Middleware that refuses other sites' requests, and adds the security headers.

    Streamlit checks the host of its WebSocket only, and to judge a foreign origin it would look up
    this machine's public address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._hosts = {*LOOPBACK, os.environ.get(HOST_VARIABLE, "localhost").lower()}

    def _is_ours(self, headers: Headers) -> bool:
        host = headers.get("host", "").lower()
        name = re.sub(r":\d+$", "", host).strip("[]")
        origin = headers.get("origin", f"//{host}").lower().partition("//")[2]
        return name in self._hosts and origin == host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["content-security-policy"] = _POLICY
                headers["cross-origin-resource-policy"] = "same-origin"
                if scope["path"].startswith(_PATIENT_DATA):
                    # Or the browser's cache would outlive a deletion.
                    headers["cache-control"] = "no-store"
            await send(message)

        if scope["type"] == "lifespan" or self._is_ours(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("This app answers only on its own address.", 403)(
                scope, receive, send
            )


class SkipDownloadChecks:
    """Middleware that answers Streamlit's check of a download's address with an empty response.

    Before each download the page fetches the file once more, and never reads it. A large one then
    keeps its connection, and once the browser's six are taken, the page can load nothing.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_file = scope["type"] == "http" and scope["path"].startswith("/media/")
        # Only a script's request has this mode. The download itself has "navigate".
        if is_file and Headers(scope=scope).get("sec-fetch-mode") == "cors":
            await Response(status_code=204)(scope, receive, send)
        else:
            await self._app(scope, receive, send)
