"""URLs that stand in for the token, for `<img>` tags."""

from __future__ import annotations

import hmac
import math
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit


def sign_url(url: str, token: str, expires: float, *, round_to: int = 1) -> str:
    """Makes a picture's URL good, without the token, until `expires` seconds after 1970.

    That time is rounded up to a multiple of `round_to` seconds. The URL then stays the same for
    so long, and browsers can cache it.
    A proxy's prefix in front of `/v1/` is not signed, since the daemon never sees it.
    """
    if round_to < 1:
        raise ValueError(f"round_to is {round_to}, but must be at least 1 second")
    end = math.ceil(int(expires) / round_to) * int(round_to)
    parts = urlsplit(url)
    given = parse_qsl(parts.query, keep_blank_values=True)
    pairs = [pair for pair in given if pair[0] not in ("sig", "expires")]
    query = urlencode(sorted([*pairs, ("expires", str(end))]), quote_via=quote)
    path = unquote(parts.path[max(parts.path.rfind("/v1/"), 0) :])
    signature = hmac.digest(token.encode(), f"{path}?{query}".encode(), "sha256").hex()
    return parts._replace(query=f"{query}&sig={signature}").geturl()
