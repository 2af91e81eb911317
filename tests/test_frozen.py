"""A failure here is a break of a released promise. Mend the code, never the stored files."""

import json
import pkgutil
import re

import pytest

import frozen
import okey_agents
import okey_env
import okey_eval
import okey_train
from okey_app import coach
from okey_app.server.app import build_app
from okey_app.server.roster import Roster

DIGESTS = json.loads(frozen.DIGESTS.read_text())


@pytest.mark.parametrize("key", DIGESTS)
def test_observations_and_baselines_are_as_released(key):
    assert frozen.digest(key) == DIGESTS[key]


def test_every_public_name_parameter_flag_and_route_is_still_there():
    stored = frozen.stored_names()
    paths = build_app(Roster({})).openapi()["paths"]
    present = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    present.update(frozen.command_line())
    for name in (name for name in stored if re.fullmatch(r"[\w.]+:[\w.]+", name)):
        assert pkgutil.resolve_name(name) is not None
        present.update([name, *frozen.parameters(name)])
    assert [name for name in stored if name not in present] == []


def test_all_that_the_packages_export_is_on_the_list():
    packages = (okey_env, okey_agents, okey_eval, okey_train, coach)
    exported = [f"{package.__name__}:{name}" for package in packages for name in package.__all__]
    assert set(exported + frozen.command_line()) - set(frozen.stored_names()) == set()


def test_the_results_keep_their_fields():
    game = okey_env.Game.deal("classic", seed=1)
    results = {
        "analyse": okey_env.analyse(game.view(0).rack, game.record()["indicator"], "classic"),
        "evaluate": okey_eval.evaluate("easy", "easy", "classic", hands=8),
        "score": okey_eval.score("easy", "classic-v1", hands=8),
        "Game": game,
        "View": game.view(0),
        "Match": okey_env.Match("classic", seed=1),
        "Encoding": okey_env.Encoding("classic"),
        "Encoding.layout": okey_env.Encoding("classic").layout["rack"],
        "BatchEnv.reset": okey_env.BatchEnv("classic", tables=1).reset(),
        "env": okey_env.env("classic").unwrapped,
        "load": okey_agents.load("medium", "classic"),
        "advise": coach.advise(game.view(game.seat)),
    }
    fields = json.loads((frozen.FORMATS / "public-fields.json").read_text())
    assert fields.keys() == results.keys()
    for name, result in results.items():
        assert set(fields[name].split()) - set(dir(result)) == set(), name
