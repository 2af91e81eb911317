"""Train, rank, load each champion, serve and play, with whatever `okey` this Python has."""

import importlib.util
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import okey_env

OKEY = Path(sys.executable).absolute().with_name("okey")
PRESETS = ("classic", "team", "101", "team101")


def okey(folder, *arguments, command=(OKEY,)):
    done = subprocess.run(
        [*command, *arguments, "--json"], cwd=folder, stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)


@contextmanager
def serving(folder, *arguments):
    """Gives the address that the command prints."""
    with subprocess.Popen(
        [OKEY, *arguments, "--port", "0"],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        try:
            for line in server.stdout:
                if address := re.search(r"http://127\.0\.0\.1:\d+", line):
                    yield address[0]
                    return
                print(line, end="")
            raise AssertionError(f"okey {arguments[0]} ended without an address")
        finally:
            server.terminate()


def fetch(address, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = Request(address, data, {"Content-Type": "application/json", "X-Okey-Table": "1"})
    with build_opener(ProxyHandler({})).open(request, timeout=600) as answer:
        return answer.read().decode()


def main(folder, has_torch):
    assert Path(okey_env.__file__).is_relative_to(Path(sys.prefix).resolve()), okey_env.__file__
    folder.mkdir()
    for name in ("train", "eval", "agents", "app", "configs"):
        (folder / f"{name}.py").write_text("raise SystemExit('a file of the user was imported')\n")

    # Only `python -m` puts the working folder on the path.
    as_module = (OKEY.with_name("python"), "-m", "okey_app")
    training = ("train", "classic", "--out", "run", "--steps", "8")
    assert bool(importlib.util.find_spec("torch")) == has_torch
    if has_torch:
        assert okey(folder, *training, command=as_module)["complete"]
    else:
        refused = subprocess.run([OKEY, *training], cwd=folder, capture_output=True, text=True)
        assert refused.returncode == 2 and "needs torch" in refused.stderr, refused.stderr
        (folder / "run").mkdir()
        net = Path(__file__).parents[1] / "formats/value-classic-1.safetensors"
        (folder / "run/best.safetensors").write_bytes(net.read_bytes())
    ranking = okey(folder, "rank", "run", "random", "medium", "--hands", "200", "--out", "ranking")
    assert ranking["agents"][-1]["name"] != "medium"
    assert "medium" in (folder / "ranking" / "report.html").read_text("utf-8")
    for preset in PRESETS:
        result = okey(folder, "eval", "champion", "easy", "--rules", preset, "--hands", "400")
        assert result["edge_ci95"][0] > 0, preset

    game = okey_env.Game.deal("classic", seed=1)
    with serving(folder, "serve", "--agent", "mine=run") as address:
        for agent in ("champion", "mine"):
            wish = {"agent": agent, "view": game.view(game.seat).to_dict()}
            assert json.loads(fetch(f"{address}/v1/move", wish))["moves"][0] in game.legal_moves()
    with serving(folder, "play", "--no-browser") as address:
        for file in re.findall(r'(?:src|href)="([^"]+)"', fetch(f"{address}/")):
            assert fetch(f"{address}/{file}")
        assert json.loads(fetch(f"{address}/strings/tr.json"))
        assert fetch(f"{address}/api/match", {"table": "101", "opponents": ["champion"] * 3})
    print(f"The install in {sys.prefix} works.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), "--without-torch" not in sys.argv)
