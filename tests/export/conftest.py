"""Exports of both games, made once, since each takes a minute or two."""

from functools import cache

import pytest

from exchanges import AGENTS
from match_nets import stirred_champion
from okey_app.cli import main


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "exported" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("101" if "101" in item.name else "classic"))


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """`exported(game, target, *platforms)` gives the folder. By default it has every agent."""

    @cache
    def export(game, target, *platforms, agents=()):
        out = tmp_path_factory.mktemp("export") / "bots"
        options = ["--rules", game, "--target", target, "--out", str(out)]
        options += [f"--platform={name}" for name in platforms]
        own = stirred_champion(game, out.with_name("house.safetensors"))
        with pytest.raises(SystemExit, match="0"):
            main(["export", *(agents or [*AGENTS, f"house={own}"]), *options])
        return out

    return export
