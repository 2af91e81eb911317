"""The web origins that may call the server, written as a browser sends them."""

import re

from okey_env.errors import OkeyError
from okey_env.words import quote

_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?/?")
_UNSAID_PORTS = {"http": ":80", "https": ":443"}


def read_origin(text: str) -> str:
    """A browser's origin must match to the letter, so a near miss would fail only there."""
    if text.strip() == "*":
        return "*"
    if not (found := _ORIGIN.fullmatch(text.strip().lower())):
        raise OkeyError(
            "--cors needs * or an origin in ASCII with no path, such as https://example.com or "
            f"http://localhost:5173, not {quote(text)}"
        )
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{'' if port == _UNSAID_PORTS.get(scheme) else port}"
