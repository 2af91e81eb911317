"""Processor time of the last commit beside that of an earlier commit, in one run.

python scripts/against_release.py COMMIT [starts] [steps] [aec] [vector] [--wheel okey-*.whl]

`starts` needs an empty cache for both, and so takes some minutes. The others use the usual one:
`steps` times BatchEnv and the champion, `aec` the AEC loop, and `vector` OkeyVector-v0.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
ROUNDS = 7
GAMES = ("classic", "101")
FIRST_STEP = """
import okey_env
env = okey_env.env("{}")
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""
FIRST_MOVE = """
import okey_agents, okey_env
game = okey_env.Game.deal("101", seed=0)
okey_agents.load("{}", "101").act(game.view(game.seat))
"""
ADVISE = """
from okey_app.cli import main
main(["advise", "--indicator", "Y5", "--rack", "R1 R2 R3 R7 Y9 Y10 B4 B5 B6 B12 K2 K8 K9 O", "--left", "K10"])
"""  # noqa: E501
# These print the time of the part that they measure.
BATCH = """
import time, numpy, okey_agents, okey_env
batch, spent = okey_env.BatchEnv("{0}", 256, 0, encoding=2), {{"step": 0, "decide": 0}}
agent = okey_agents.load("{1}", "{0}")
batch.reset(), batch.step(agent.actions(batch))
for _ in range({2}):
    began = time.process_time()
    actions, decided = agent.actions(batch), time.process_time()
    batch.step(actions)
    spent["decide"] += decided - began
    spent["step"] += time.process_time() - decided
print(spent["{3}"])
"""
AEC = """
import time, numpy, okey_env
env, random = okey_env.env("{0}"), numpy.random.default_rng(0)
for hand in range(2 * {1}):
    if hand == {1}:  # by now the texts of most moves are cached
        began = time.process_time()
    env.reset(seed=hand)
    for _ in env.agent_iter():
        seen, _, over, cut, _ = env.last()
        legal = seen["action_mask"].nonzero()[0]
        env.step(None if over or cut else legal[int(random.random() * len(legal))])
print(time.process_time() - began)
"""
VECTOR = """
import time, gymnasium, numpy
envs = gymnasium.make_vec("okey_env:OkeyVector-v0", 256, rules="{0}", flat=True, encoding=2)
random, spent = numpy.random.default_rng(0), 0
envs.reset(seed=0)
for step in range(170):
    masks = envs.action_masks()
    actions = (masks * (1 + random.random(masks.shape))).argmax(axis=1)
    began = time.process_time()
    envs.step(actions)
    spent += (time.process_time() - began) * (step >= 20)  # by then all kernels are loaded
print(spent)
"""


class Tree:
    """A copy of the source, which may be edited, with a cache of its own."""

    def __init__(self, folder, cache):
        self.folder, self.cache = folder, cache

    def seconds(self, program, prints=False):
        path = (self.folder / name for name in (".", "agents", "eval", "train", "app"))
        variables = {"PYTHONPATH": os.pathsep.join(map(str, path)), "OMP_NUM_THREADS": "1"}
        variables |= {"OKEY_CACHE_DIR": str(self.cache)} if self.cache else {}
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [sys.executable, "-c", program],
            env=os.environ | variables,
            cwd=self.folder,
            capture_output=True,
            check=True,
        )
        spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return float(done.stdout) if prints else spent

    def from_empty(self, program):
        shutil.rmtree(self.cache, ignore_errors=True)
        return self.seconds(program)

    def after_edit(self, old, new, program):
        """Of `size`, which nearly every kernel reaches."""
        file = self.folder / "okey_env/core/tiles.py"
        head, name, rest = file.read_text("utf-8").partition("\ndef size(")
        assert old in rest.partition("\n\n\n")[0]
        file.write_text(head + name + rest.replace(old, new, 1), "utf-8")
        return self.seconds(program)


def show(name, old, new, ratio=None):
    print(f"| {name} | {old:.2f} s | {new:.2f} s | {ratio or new / old:.3f} |", flush=True)


def show_medians(name, trees, program, prints=False):
    """The two take turns, after a round that fills their caches."""
    rounds = [[tree.seconds(program, prints) for tree in trees] for _ in range(1 + ROUNDS)]
    columns = zip(*((old, new, new / old) for old, new in rounds[1:]), strict=True)
    show(name, *map(statistics.median, columns))


def starts(trees, wheel):
    classic, champion = FIRST_STEP.format("classic"), FIRST_MOVE.format("champion")
    show("empty cache, a step of Classic", *(tree.from_empty(classic) for tree in trees))
    show_medians("full cache, a step of Classic", trees, classic)
    show_medians("full cache, okey advise", trees, ADVISE)
    show("empty cache, champion in 101", *(tree.from_empty(champion) for tree in trees))
    for name, new in (("a kernel", "return 0 + "), ("a comment", "# Edited.\n    return ")):
        show(
            f"the same after editing {name}",
            *(t.after_edit("return ", new, champion) for t in trees),
        )
    if wheel:
        installed = Tree(trees[1].folder.with_name("wheel"), trees[1].cache)
        shutil.unpack_archive(wheel, installed.folder, "zip")
        subprocess.run([sys.executable, "-m", "compileall", "-q", installed.folder], check=True)
        times = (tree.from_empty(FIRST_MOVE.format("master")) for tree in (trees[0], installed))
        show("empty cache, master in 101, from the wheel", *times)


def steps(trees):
    for game in GAMES:
        show_medians(f"BatchEnv, {game}", trees, BATCH.format(game, "medium", 400, "step"), True)
        program = BATCH.format(game, "champion", 40, "decide")
        show_medians(f"champion's decisions, {game}", trees, program, True)


def aec(trees):
    for game, hands in zip(GAMES, (150, 600), strict=True):
        show_medians(f"the AEC loop, {game}", trees, AEC.format(game, hands), True)


def vector(trees):
    for game in GAMES:
        show_medians(f"OkeyVector-v0 against medium, {game}", trees, VECTOR.format(game), True)


WITH_FULL_CACHE = {part.__name__: part for part in (steps, aec, vector)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("commit")
    parser.add_argument("parts", nargs="*", choices=("starts", *WITH_FULL_CACHE), default="starts")
    parser.add_argument("--wheel")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trees = [
            Tree(Path(scratch, name), Path(scratch, f"{name}-cache")) for name in ("old", "new")
        ]
        for tree, commit in zip(trees, (given.commit, "HEAD"), strict=True):
            subprocess.run(
                ["git", "archive", "-o", f"{tree.folder}.tar", commit], cwd=ROOT, check=True
            )
            shutil.unpack_archive(f"{tree.folder}.tar", tree.folder)
        if "starts" in given.parts:
            starts(trees, given.wheel)
        for name, part in WITH_FULL_CACHE.items():
            if name in given.parts:
                part([Tree(tree.folder, None) for tree in trees])


if __name__ == "__main__":
    main()
