"""Exports of both games, made once, since each takes a minute or two."""

from functools import cache

import pytest

from exchanges import AGENTS
from match_nets import stirred_champion
from okey_app.cli import main
from packages import HOUSE_RULES


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "exported" in item.fixturenames:
            is_101 = "101" in item.name or "small_package" in item.fixturenames
            item.add_marker(pytest.mark.xdist_group("101" if is_101 else "classic"))


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """`exported(game, target, *platforms)` gives the folder. By default it has every agent."""

    @cache
    def export(game, target, *platforms, agents=(), options=()):
        out = tmp_path_factory.mktemp("export") / "bots"
        options = [*options, "--rules", game, "--target", target, "--out", str(out)]
        options += [f"--platform={name}" for name in platforms]
        own = stirred_champion(game, out.with_name("house.safetensors"))
        with pytest.raises(SystemExit, match="0"):
            main(["export", *(agents or [*AGENTS, f"house={own}"]), *options])
        return out

    return export


@pytest.fixture
def small_package(exported):
    """What a studio would ship: 101 under its own rules and name, with the champion."""
    options = ("--name=@studio/okey", f"--set=threshold={HOUSE_RULES['threshold']}")
    return exported("101", "js", agents=("champion", "master"), options=options)
