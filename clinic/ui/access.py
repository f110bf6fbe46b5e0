"""Who may use the app: whoever shows the workspace's secret, or the cookie given for it.

Loopback keeps out other machines, but not the other users of this one.
"""

import hmac
import os
import re
import secrets
from pathlib import Path
from urllib.parse import quote, urlencode

from filelock import FileLock
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from clinic.core.errors import InputError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
SECRET_FILE = "app.secret"
_SECRET_BYTES = 32
_PARAMETER = "token"
_PROXY_HEADER = "x-clinic-secret"
_COOKIE_SECONDS = 30 * 24 * 3600  # As Jupyter's. Each use of the link starts them anew.
_NOT_STORED = {"cache-control": "no-store"}
_REFUSAL = """<!doctype html>
<html lang="en">
<meta name="color-scheme" content="light dark">
<title>clinic</title>
<body style="font: 1rem/1.5 sans-serif; max-width: 36rem; margin: 4rem auto; padding: 0 1rem">
<h1>Open clinic with its link</h1>
<p>This app holds patient data, so it opens only with the link that it printed when it started.
After that, this address works in the same browser.</p>
<p>If you no longer have the link, run <code>clinic app</code> again. If someone else runs the app
for you, ask them for it.</p>
</body>
</html>
"""


def read_secret(folder: Path) -> str:
    """Return the secret of the workspace in `folder`, making one if it is missing or damaged.

    It outlasts the server, so that open tabs and bookmarks still work after a restart.
    """
    path = folder / SECRET_FILE
    try:
        # Two apps that start together must end up with the same secret.
        with FileLock(folder / "secret.lock", mode=0o600):
            stored = path.read_text("ascii", "replace").strip() if path.exists() else ""
            if re.fullmatch(f"[0-9a-f]{{{2 * _SECRET_BYTES}}}", stored):
                return stored
            secret = secrets.token_hex(_SECRET_BYTES)
            path.unlink(missing_ok=True)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(f"{secret}\n")
            return secret
    except OSError as error:
        raise InputError(f"{path}: can't keep the app's secret there: {error.strerror}") from error


def link(origin: str, secret: str) -> str:
    """Return the address that lets a browser in, for an `origin` like `http://127.0.0.1:8501`."""
    return f"{origin}/?{_PARAMETER}={secret}"


class RequireSecret:
    """Middleware that trades the link for a cookie, and refuses all else that lacks the cookie.

    A login proxy may send the secret in a header instead, so that its users need no link.
    """

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app = app
        self._secret = secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        token = request.query_params.get(_PARAMETER) if scope.get("method") == "GET" else None
        if _matches(token, self._secret):
            response = _redirect_without_token(request)
            self._set_cookie(response, request)
            await response(scope, receive, send)
        elif not self._is_admitted(request):
            await _refuse(scope, receive, send)
        elif token is not None:  # An outdated link, in a browser that has used a newer one.
            await _redirect_without_token(request)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _is_admitted(self, request: HTTPConnection) -> bool:
        name, value = self._cookie(request)
        has_cookie = _matches(request.cookies.get(name), value)
        return has_cookie or _matches(request.headers.get(_PROXY_HEADER), self._secret)

    def _cookie(self, request: HTTPConnection) -> tuple[str, str]:
        """Return the cookie's name and value.

        Browsers share a host's cookies among its ports. So the name has the port, or two apps would
        log each other out; and the value doesn't give the secret away.
        """
        _, port = request.scope["server"]
        name = f"clinic-{port}"
        return name, hmac.new(self._secret.encode(), name.encode(), "sha256").hexdigest()

    def _set_cookie(self, response: Response, request: HTTPConnection) -> None:
        response.set_cookie(
            *self._cookie(request),
            max_age=_COOKIE_SECONDS,
            httponly=True,
            secure=request.url.hostname not in LOOPBACK,  # Any other name is the TLS proxy's.
            # "strict" would withhold it on the way from the file that opens the browser.
            samesite="lax",
        )


def _matches(given: str | None, expected: str) -> bool:
    """Compare in constant time, and as bytes, since `compare_digest` rejects non-ASCII text."""
    return given is not None and hmac.compare_digest(given.encode(), expected.encode())


def _redirect_without_token(request: HTTPConnection) -> Response:
    """Redirect to the same page, so that the secret leaves the address bar."""
    path = "/" + quote(request.scope["path"].lstrip("/"))  # "//name" would be another host.
    query = urlencode([(k, v) for k, v in request.query_params.multi_items() if k != _PARAMETER])
    return RedirectResponse(f"{path}?{query}" if query else path, 303, _NOT_STORED)


async def _refuse(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
    else:
        # Not 401, at which a browser would forget its login to the proxy.
        await HTMLResponse(_REFUSAL, 403, _NOT_STORED)(scope, receive, send)
