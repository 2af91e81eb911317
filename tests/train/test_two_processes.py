import json
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from torch.distributed import HashStore, TCPStore

from okey_eval import process_group
from okey_train.loop import train
from tiny_runs import ROOT, last_weights, tiny, tiny_file

# Each process has a folder of its own, as on two machines, and reports what it ends with.
SCRIPT = """
import json, os, sys
from pathlib import Path
from okey_train.config_files import read_config
from okey_train.learners.policy.ppo import PPO
from okey_train.loop import train

rank, update = os.environ["RANK"], PPO.update

def noting(learner, progress):
    result = update(learner, progress)
    weights = [tensor.tolist() for tensor in learner.net.parameters()]
    ended = {"weights": weights, "decisions": result.decisions, "seed": learner.setup.seed}
    Path(f"ended-{rank}.json").write_text(json.dumps(ended))
    return result

PPO.update = noting
status = train(read_config("tiny.toml"), Path(f"run-{rank}"), resume=True)
if status:
    print(status.decisions)
"""


# The first is slow for longer than the silence that is allowed, and then the second freezes.
SLOW_THEN_SILENT = """
import os, signal, time
from datetime import timedelta
from okey_eval import process_group
from torch import distributed

process_group._BEAT_SECONDS = process_group._GRACE_SECONDS = 0.1
with process_group.joined_group() as group:
    group.gather(None)
    distributed.distributed_c10d._set_pg_timeout(timedelta(seconds=3))
    time.sleep(4 * group.leads)
    print(group.gather(group.rank), os.environ["GLOO_SOCKET_IFNAME"], flush=True)
    if not group.leads:
        os.kill(os.getpid(), signal.SIGSTOP)
    group.gather(None)
"""


@pytest.fixture
def two_processes(tmp_path, warm_child):
    """Starts a script twice, as `torchrun` would."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Torch's own store would listen on every interface.
        port, handle = listener.getsockname()[1], listener.detach()
    store = TCPStore("127.0.0.1", port, is_master=True, master_listen_fd=handle)
    group = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(store.port),
        "WORLD_SIZE": "2",
        "TORCHELASTIC_USE_AGENT_STORE": "True",
    }
    with ExitStack() as running:

        def start(script):
            (tmp_path / "script.py").write_text(script)
            children = (warm_child("script", cwd=tmp_path, RANK=rank, **group) for rank in "01")
            return [*map(running.enter_context, children)]

        yield start


def test_a_slow_process_is_waited_for_and_a_silent_one_is_not(two_processes):
    status, out, err = two_processes(SLOW_THEN_SILENT)[0].wait()
    assert out.startswith("[0, 1] lo")
    assert status == 2 and "cannot be reached" in err and "Traceback" not in err


@pytest.mark.parametrize("first", ["10.0.0.1", "127.0.1.1"])
def test_the_first_machine_listens_where_the_others_can_reach_it(first, monkeypatch):
    addresses = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "10.0.0.1"}
    cards = {name: [SimpleNamespace(address=address)] for name, address in addresses.items()}
    routes = {"127.0.1.1": "127.0.0.1", "10.0.0.1": "10.0.0.1", "10.0.0.2": "10.0.0.1"}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: cards)
    monkeypatch.setattr(process_group, "_address_towards", routes.get)
    monkeypatch.setenv("MASTER_ADDR", first)
    store = HashStore()
    store.set("okey/address/1", "10.0.0.2")
    assert process_group._interface(store, 0, 2) == "eth0"


def test_world_size_without_torchrun_trains_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "4")
    with pytest.warns(UserWarning, match="RANK is not, so this process works alone"):
        assert train(tiny(steps=1), tmp_path).is_settled


def test_two_processes_resume_one_run_play_apart_and_keep_the_same_weights(tmp_path, two_processes):
    alone = train(tiny(steps=2), tmp_path / "run-0")
    before = last_weights(tmp_path / "run-0")
    tiny_file(tmp_path, steps=3)
    statuses, printed, errors = zip(*(child.wait() for child in two_processes(SCRIPT)), strict=True)
    assert statuses == (0, 0), errors
    first, second = (json.loads((tmp_path / f"ended-{rank}.json").read_text()) for rank in "01")
    assert first["weights"] == second["weights"] and first["seed"] != second["seed"]
    assert int(printed[0]) == alone.decisions + first["decisions"] + second["decisions"]
    assert last_weights(tmp_path / "run-0") != before
    assert not (tmp_path / "run-1").exists()


OWN_LEARNER = """
import sys
from pathlib import Path
from okey_train.config_files import config_of
from okey_train.loop import train

sys.path.append({examples!r})
import own_learner

update = own_learner.Reinforce.update

def noting(learner, progress):
    result = update(learner, progress)
    print(learner.out.observation.sum(), learner.net.end.weight.tolist())
    return result

own_learner.Reinforce.update = noting
options = dict(learner="own_learner:Reinforce", learner_options=dict(tables=8), steps=1)
train(config_of(options | dict(select=dict(hands=4, final_hands=4))), Path("run"))
"""


def test_a_learner_of_ones_own_shares_its_gradients_too(two_processes):
    children = two_processes(OWN_LEARNER.format(examples=str(ROOT / "examples")))
    first, second = (child.wait()[1].split(" ", 1) for child in children)
    assert first[0] != second[0] and first[1] == second[1]
