"""Exports of both games, made once, since each takes a minute or two."""

from functools import cache

import pytest

from exchanges import AGENTS, OWN_NET
from okey_app.cli import main


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "exported" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("101" if "101" in item.name else "classic"))


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """`exported(game, target, *platforms)` gives the folder."""

    @cache
    def export(game, target, *platforms):
        out = tmp_path_factory.mktemp("export") / "bots"
        options = ["--rules", game, "--target", target, "--out", str(out)]
        options += [f"--platform={name}" for name in platforms]
        with pytest.raises(SystemExit, match="0"):
            main(["export", *AGENTS, f"house={OWN_NET[game]}", *options])
        return out

    return export
