"""`small_stack.py GAME FOLDER` plays, measures and trains on threads with 256 KB of stack."""

import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium

import okey_agents
import okey_env
from command_line import okey
from okey_agents.spec import BUILT_IN
from tiny_runs import tiny_file


def agents(game):
    for spec in BUILT_IN:
        hand, agent = okey_env.Game.deal(game, seed=1), okey_agents.load(spec, game)
        while not hand.over:
            hand.play(agent.act(okey_env.View.from_dict(hand.view(hand.seat).to_dict())))


def environments(game):
    for actions in ("planned", "atomic"):
        batch = okey_env.BatchEnv(game, 8, threads=2, actions=actions, shaping=1)
        batch.reset()
        for _ in range(80):
            batch.step(okey_agents.load("medium", game).actions(batch))
            batch.state()
    env = gymnasium.make("Okey-v0", rules=game, opponents="hard").unwrapped
    env.reset(seed=1)
    while not env.step(env.action_masks().argmax())[2]:
        pass


def commands(game, folder):
    records = folder / "hands.jsonl"
    rack = "R1 R2 R3 R7 Y9 Y10 B4 B5 B6 B12 K2 K8 K9 O" + " O K10 R8 B8 Y8 R9 B7" * (game == "101")
    for arguments in (
        [
            "eval",
            "champion",
            "hard",
            "--rules",
            game,
            "--hands",
            40,
            "--adjust",
            "--records",
            records,
        ],
        ["replay", records],
        ["review", records, "--hand", 1, "--seat", 0],
        ["advise", "--rules", game, "--indicator", "Y5", "--rack", rack, "--left", "K11"],
        ["rank", "easy", "medium", "--rules", game, "--hands", 40, "--out", folder / "ranking"],
        ["train", tiny_file(folder, rules=game), "--out", folder / "run"],
    ):
        outcome = okey(*arguments)
        assert outcome.status == 0, outcome.err


def everything(game, folder):
    agents(game)
    environments(game)
    commands(game, folder)


if __name__ == "__main__":
    game, folder = sys.argv[1:]
    threading.stack_size(256 * 1024)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(everything, game, Path(folder)).result()
    gc.collect()
