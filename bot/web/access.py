"""Who may use the dashboard: whoever has the token, from its own page, under a name that is this machine's."""

from collections.abc import Collection
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bot.web.token import admits

LOOPBACK = ("localhost", "127.0.0.1", "::1")
PRIVATE = ("/api/", "/metrics")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(home: Path, names: Collection[str]) -> Middleware:
    """The token comes in a header and never in a cookie, so no other page can borrow it."""
    known = {name.casefold() for name in (*LOOPBACK, *names)}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if _name(f"//{request.headers.get('Host', '')}") not in known:
            raise web.HTTPForbidden(text="That is not this dashboard's name. `names` under [dashboard] can add it.")
        if _is_cross_site(request, names):
            raise web.HTTPForbidden(text="Requests from other sites are refused.")
        resource = request.match_info.route.resource
        if resource and resource.canonical.startswith(PRIVATE) and not _has_token(request, home):
            refusal = "This needs the token. `fairline dashboard` prints a link with it."
            raise web.HTTPUnauthorized(text=refusal, headers={"WWW-Authenticate": "Bearer"})
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


def _name(url: str) -> str | None:
    try:
        return None if "@" in url else urlsplit(url).hostname
    except ValueError:
        return None


def _is_cross_site(request: web.Request, names: Collection[str]) -> bool:
    """A link may lead to the page itself, which holds no data. Another port of this machine is another site."""
    headers = request.headers
    if (request.method, request.path, headers.get("Sec-Fetch-Mode")) == ("GET", "/", "navigate"):
        return False
    if (site := headers.get("Sec-Fetch-Site")) and site not in ("same-origin", "none"):
        return True
    if (origin := headers.get("Origin")) is None:
        return False
    # A proxy may have rewritten the host.
    proxied = site == "same-origin" and _name(origin) in {name.casefold() for name in names}
    return not proxied and origin.partition("://")[2].casefold() != request.host.casefold()


def _has_token(request: web.Request, home: Path) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    return scheme.casefold() == "bearer" and admits(home, given.strip())
