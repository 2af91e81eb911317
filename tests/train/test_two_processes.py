import json
import socket
import subprocess
import sys

from torch.distributed import TCPStore

from okey_train.loop import train
from tiny_runs import child_environment, last_weights, tiny, tiny_file

# Each process has a folder of its own, as on two machines, and reports what it ends with.
SCRIPT = """
import json, os, sys
from pathlib import Path
from okey_train.config_files import read_config
from okey_train.learners.ppo import PPO
from okey_train.loop import train

rank, update = os.environ["RANK"], PPO.update

def noting(learner, progress):
    result = update(learner, progress)
    weights = [tensor.tolist() for tensor in learner.net.parameters()]
    ended = {"weights": weights, "decisions": result.decisions, "seed": learner.setup.seed}
    Path(f"ended-{rank}.json").write_text(json.dumps(ended))
    return result

PPO.update = noting
standing = train(read_config("tiny.toml"), Path(f"run-{rank}"), resume=True)
if standing:
    print(standing.decisions)
"""


def test_two_processes_resume_one_run_play_apart_and_keep_the_same_weights(tmp_path):
    alone = train(tiny(steps=2), tmp_path / "run-0")
    before = last_weights(tmp_path / "run-0")
    tiny_file(tmp_path, steps=3)
    (tmp_path / "script.py").write_text(SCRIPT)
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
    children = [
        subprocess.Popen(
            [sys.executable, "script.py"],
            cwd=tmp_path,
            env=child_environment(RANK=rank, **group),
            stdout=subprocess.PIPE,
        )
        for rank in "01"
    ]
    try:
        printed = [child.communicate(timeout=300)[0] for child in children]
    finally:
        for child in children:
            child.kill()
    assert [child.returncode for child in children] == [0, 0]
    first, second = (json.loads((tmp_path / f"ended-{rank}.json").read_text()) for rank in "01")
    assert first["weights"] == second["weights"] and first["seed"] != second["seed"]
    assert int(printed[0]) == alone.decisions + first["decisions"] + second["decisions"]
    assert last_weights(tmp_path / "run-0") != before
    assert not (tmp_path / "run-1").exists()
