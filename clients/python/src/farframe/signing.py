"""URLs that stand in for the token, for `<img>` tags."""

from __future__ import annotations

import hmac
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit


def sign_url(url: str, token: str, expires: float) -> str:
    """Makes a picture's URL good, without the token, until `expires` seconds after 1970.

    A proxy's prefix in front of `/v1/` is not signed, since the daemon never sees it.
    """
    parts = urlsplit(url)
    given = parse_qsl(parts.query, keep_blank_values=True)
    pairs = [pair for pair in given if pair[0] not in ("sig", "expires")]
    query = urlencode(sorted([*pairs, ("expires", str(int(expires)))]), quote_via=quote)
    path = unquote(parts.path[max(parts.path.rfind("/v1/"), 0) :])
    signature = hmac.digest(token.encode(), f"{path}?{query}".encode(), "sha256").hex()
    return parts._replace(query=f"{query}&sig={signature}").geturl()
