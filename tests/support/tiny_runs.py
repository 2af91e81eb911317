"""Training runs that take a fraction of a second."""

import os
from pathlib import Path

from okey_agents.nets.checkpoint import Checkpoint
from okey_train.config_files import config_of, config_text
from okey_train.run_folder import RunFolder
from okey_train.state import State

ROOT = Path(__file__).parents[2]


def tiny(**changes):
    options = {
        "steps": 3,
        "select": {"times": 1, "hands": 16, "final_hands": 16},
        "league": {"agents_share": 0.25, "past_share": 0.25, "past_every": 1},
        "ppo": {"tables": 16, "horizon": 32, "minibatches": 2, "width": 4},
    }
    for key, value in changes.items():
        is_section = key in options and isinstance(value, dict)
        options[key] = options[key] | value if is_section else value
    return config_of(options)


def tiny_file(folder, **changes):
    path = folder / "tiny.toml"
    path.write_text(config_text(tiny(**changes)))
    return path


def state_of(run):
    return State(RunFolder(run).state.read_bytes(), run)


def last_weights(run):
    last = RunFolder(run).checkpoint(state_of(run).status.step)
    return {name: tensor.tobytes() for name, tensor in Checkpoint.read(last).weights.items()}


def child_environment(**more):
    """For a process that must import this checkout, whatever is installed."""
    folders = (ROOT / name for name in (".", "agents", "eval", "train", "app"))
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))} | more
