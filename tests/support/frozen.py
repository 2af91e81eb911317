"""What a release promises: its public names, and digests of all that is frozen.

`python tests/support/frozen.py` adds what is new to the stored files, and changes no old entry.
"""

import hashlib
import inspect
import json
import pkgutil
import re
from pathlib import Path

import numpy as np
import torch
from typer.main import get_command

import okey_agents
from crowded import crowded_views
from okey_app.cli import build_app
from okey_env import TASKS, BatchEnv, Game
from okey_env.tasks import task_named
from okey_eval import evaluate, score

FORMATS = Path(__file__).parents[1] / "formats"
NAMES, DIGESTS = FORMATS / "public-names.txt", FORMATS / "digests-1.json"
PRESETS = ("classic", "team", "short", "counted", "101", "team101", "katlamali", "masabasi")
BASELINES = ("random", "easy", "medium", "hard")


def stored(name):
    return json.loads((FORMATS / name).read_text())


def stored_names():
    return NAMES.read_text("utf-8").splitlines()


def parameters(name):
    """A function's parameters as lines of the stored list, with their places and defaults."""
    thing = pkgutil.resolve_name(name)
    if not callable(thing) or (isinstance(thing, type) and issubclass(thing, Exception)):
        return []
    lines = []
    for place, each in enumerate(inspect.signature(thing).parameters.values()):
        if each.name != "self" and not each.name.startswith("_"):
            position = f"{place}: " if each.kind is each.POSITIONAL_OR_KEYWORD else ""
            lines.append(f"{name}({position}{each.replace(annotation=each.empty)})")
    return lines


def command_line():
    commands = get_command(build_app()).commands
    flags = (
        f"okey {name} {flag}"
        for name, command in commands.items()
        for option in command.params
        for flag in option.opts
        if flag.startswith("--")
    )
    return sorted([*(f"okey {name}" for name in commands), *flags])


def _digest(parts):
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _rounded(floats):
    """The last bit of a float may differ between processors."""
    if floats.dtype == np.uint8:
        return floats.tobytes()
    return np.rint(floats * 997).astype("<i4").tobytes()


def baseline_digest(spec, preset):
    agent, records = okey_agents.load(spec, preset, seed=1), []
    for seed in range(6):
        game = Game.deal(preset, seed=seed)
        while not game.over:
            game.play(agent.act(game.view(game.seat)))
        record = game.record()
        records.append(json.dumps([record[key] for key in ("racks", "moves", "scores")]).encode())
    return _digest(records)


def observation_digest(preset, actions, hints, encoding=1):
    options = {"actions": actions, "hints": hints == "hints", "encoding": int(encoding)}
    return _played(BatchEnv(preset, tables=16, seed=1, **options))


def task_digest(name):
    """Its rules and options, and what its environment shows, allows and pays."""
    task, played = task_named(name), _played(BatchEnv(task=name, tables=16, seed=1))
    return _digest([json.dumps([task.rules.to_dict(), task.options, played]).encode()])


def scoring_digest(name):
    """Its unit, its default hands, and the deals that it is scored on."""
    task, played = task_named(name), score("easy", name, hands=4, workers=1)
    numbers = [task.champion_edge, task.hands, round(played.edge_champion, 3)]
    return _digest([json.dumps(numbers).encode()])


def _played(batch):
    medium, out, parts = okey_agents.load("medium", batch.rules), batch.reset(), []
    for _ in range(120):
        parts += map(_rounded, (out.observation, batch.state(), out.rewards))
        parts.append(out.action_mask.tobytes())
        # The last legal atomic action is a table move whenever there is one.
        last = out.action_mask.shape[1] - 1 - out.action_mask[:, ::-1].argmax(axis=1)
        out = batch.step(last if batch.encoding.actions == "atomic" else medium.actions(batch))
    return _digest(parts)


def weighed(preset, net=None):
    """The candidates and values of a net, at each step of some hands of `hard`'s play.

    `net` is a stored checkpoint, with any modifiers. Without it, the net is `champion-1`.
    """
    spec = str(FORMATS / net) if net else "champion-1"
    batch = BatchEnv(
        preset, tables=24, seed=1, episode="match" if spec.endswith(":match") else "hand"
    )
    hard, champion = okey_agents.load("hard", preset), okey_agents.load(spec, preset)
    batch.reset()
    for _ in range(120):
        yield champion.weigh(batch.knowledge())
        batch.step(hard.actions(batch))


def feature_digest(preset, net=None):
    parts = []
    for rows, _ in weighed(preset, net):
        parts += map(
            _rounded, (rows.features, rows.turns["certain"], rows.turns["action"], rows.sizes)
        )
    return _digest(parts)


def value_digest(preset):
    return _digest(_rounded(values / 10) for _, values in weighed(preset))


def policy_digest(game):
    """A shipped policy's weights and its inputs. Its scores' last bits differ by processor."""
    net, medium = okey_agents.load("policy-1", game).policy.net, okey_agents.load("medium", game)
    parts = [weights.numpy().tobytes() for _, weights in sorted(net.state_dict().items())]
    (batch := BatchEnv(game, tables=16, seed=1, encoding=2)).reset()
    for _ in range(60):
        inputs = net.inputs(torch.from_numpy(batch.step(medium.actions(batch)).observation))
        parts += (_rounded(each.numpy()) for each in inputs)
    return _digest(parts)


def crowded_digest(spec):
    agent = okey_agents.load(spec, "101")
    return _digest("; ".join(agent.turn(view)).encode() for view in crowded_views(150))


def extreme_digest(spec):
    """Under the options that version 3 of the features treats otherwise."""
    edges = (
        evaluate(spec, "medium", rules, 80, workers=1).edge
        for rules in (
            {"game": "classic", "max_turns": 30},
            {"game": "101", "max_turns": 12, "threshold": 161},
        )
    )
    return _digest(repr(round(edge, 6)).encode() for edge in edges)


DIGESTERS = {
    "extreme": extreme_digest,
    "crowded": crowded_digest,
    "policy": policy_digest,
    "baseline": baseline_digest,
    "observations": observation_digest,
    "task": task_digest,
    "scoring": scoring_digest,
    "features": feature_digest,
    "values": value_digest,
}


def digest(key):
    kind, *arguments = key.split()
    return DIGESTERS[kind](*arguments)


def digest_keys():
    for preset in PRESETS:
        yield from (f"baseline {spec} {preset}" for spec in BASELINES)
        yield from (f"observations {preset} planned {hints}" for hints in ("hints", "bare"))
        yield from (f"{kind} {preset}" for kind in ("features", "values"))
        yield f"baseline champion-1 {preset}"
    yield from (f"baseline {spec} cezali" for spec in (*BASELINES, "champion-1"))
    yield "observations 101 atomic hints"
    yield from (f"observations {preset} planned hints 2" for preset in ("counted", "cezali"))
    yield "observations team101 atomic bare 2"
    yield from ("crowded hard", "crowded champion-1")
    for game, presets in (("classic", ("team", "counted")), ("101", ("cezali", "masabasi"))):
        net = f"value-{game}-features-2.safetensors"
        for preset in (game, *presets):
            yield from (f"features {preset} {net}{words}" for words in ("", ":match"))
    yield from (f"baseline champion-1@0.5 {preset}" for preset in ("classic", "101"))
    yield from (f"baseline champion-2 {preset}" for preset in ("classic", "team101", "cezali"))
    yield from (f"baseline champion-3 {preset}" for preset in ("classic", "cezali"))
    yield from (f"extreme champion-{number}" for number in (2, 3))
    for preset in ("classic", "101"):
        yield f"features {preset} value-{preset}-features-3.safetensors"
    yield from ("policy classic", "policy 101")
    yield from (f"{kind} {name}" for kind in ("task", "scoring") for name in TASKS)


def add_what_is_new():
    names = stored_names()
    in_python = [name for name in names if re.fullmatch(r"[\w.]+:[\w.]+", name)]
    lines = {*names, *command_line(), *(line for name in in_python for line in parameters(name))}
    NAMES.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")
    old = stored(DIGESTS.name)
    new = {key: digest(key) for key in digest_keys() if key not in old}
    DIGESTS.write_text(json.dumps(old | new, indent=1) + "\n")


if __name__ == "__main__":
    add_what_is_new()
