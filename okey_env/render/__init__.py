"""Showing a table. All of it is drawn from one seat's view, so no hidden tile can appear."""

import warnings

from okey_env.formats.fields import one_of
from okey_env.game.view import View
from okey_env.jit.structs import Array
from okey_env.render.picture import picture_of
from okey_env.render.text import text_of

RENDER_MODES = ["ansi", "human", "rgb_array"]
FRAMES_A_SECOND = 2


def check_mode(mode: str | None) -> str | None:
    one_of("render_mode", mode, None, *RENDER_MODES)
    return mode


def render(view: View, mode: str | None) -> Array | str | None:
    if mode == "rgb_array":
        return picture_of(view)
    if mode == "ansi":
        return text_of(view)
    if mode == "human":
        print(text_of(view), end="\n\n")
    else:
        warnings.warn("render() shows nothing without a render_mode", stacklevel=3)
    return None
