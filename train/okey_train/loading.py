"""A run as an agent, where its net is the user's own and so no checkpoint can build it."""

import os
from pathlib import Path

import torch

from okey_agents.nets import policy
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.protocol import Agent
from okey_agents.spec import path_spec
from okey_env.errors import OkeyError
from okey_env.rules import RulesLike, as_rules
from okey_train.config_files import changed
from okey_train.loop import built_learner
from okey_train.run_folder import RunFolder


def load_run(rules: RulesLike, seed: int, path: str | os.PathLike[str]) -> Agent:
    """The agent of a run's folder, or of a checkpoint in it.

    This imports the modules that the run's config names, as training it would.
    """
    checkpoint, rules = Checkpoint.read(path), as_rules(rules)
    checkpoint.require(checkpoint.kind, rules, [checkpoint.input_version])
    folders = [Path(path)] if Path(path).is_dir() else Path(path).absolute().parents[:2]
    config = next(filter(None, (RunFolder(each).stored_config() for each in folders)), None)
    if config is None:
        raise OkeyError(f"{path} is in no run's folder: there is no config.toml")
    config = changed(config, seed=seed, league={})
    # Unchecked, since an agent may play under other rules than those of its task.
    config = config.model_copy(update={"rules": rules, "start_from": None})
    with (
        torch.random.fork_rng([]),
        built_learner(config) as learner,
    ):
        return learner.agent(checkpoint)


def spec_of(run: Path) -> str:
    """What to type for this run where an agent is asked for."""
    checkpoint = Checkpoint.read(run)
    is_own = checkpoint.kind == policy.KIND and checkpoint.net.get("name") not in policy.NETS
    return policy.own_net_spec(run) if is_own else path_spec(run)
