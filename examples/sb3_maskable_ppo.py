"""Stable-Baselines3's MaskablePPO learns Classic Okey in one seat, against three random players."""

import argparse
import time

import gymnasium
import torch
from sb3_contrib import MaskablePPO

import okey_env
import okey_eval
from okey_agents.sb3 import as_vec_env

RULES = "classic"
ROUND = 4096


def make_envs(tables):
    # Random play almost never finishes, so shaping gives the first thing to learn from.
    options = {"rules": RULES, "opponents": "random", "flat": True, "shaping": 8}
    return as_vec_env(gymnasium.make_vec("okey_env:OkeyVector-v0", tables, **options))


class Learned:
    """The trained model as an agent."""

    def __init__(self, model):
        self.model, self.code = model, okey_env.Encoding(RULES)

    def act(self, view):
        seen = self.code.observe(view)
        action, _ = self.model.predict(
            seen["observation"], action_masks=seen["action_mask"], deterministic=True
        )
        # In Classic every action is one move.
        return self.code.moves(view, action)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=4, help="of processor time")
    parser.add_argument("--hands", type=int, default=400, help="to measure the result on")
    args = parser.parse_args()
    torch.set_num_threads(1)

    model = MaskablePPO(
        "MlpPolicy",
        make_envs(32),
        n_steps=ROUND // 32,
        batch_size=512,
        n_epochs=2,
        learning_rate=2e-3,
        # A short horizon: the bonus for one discard says nearly all there is to say about it.
        gamma=0.7,
        gae_lambda=0.5,
        ent_coef=0.003,
        policy_kwargs={"net_arch": {"pi": [], "vf": [32]}},
        seed=0,
    )
    began = time.process_time()
    while time.process_time() - began < 60 * args.minutes:
        model.learn(ROUND, reset_num_timesteps=False)

    result = okey_eval.evaluate(Learned(model), "random", RULES, args.hands, seed=1, workers=1)
    low, high = result.edge_ci95
    print(
        f"{model.num_timesteps:,} decisions; finishes {result.win_rate:.0%} of {result.hands} hands"
    )
    print(f"edge against random {result.edge:+.2f} (95% interval {low:+.2f} to {high:+.2f})")


if __name__ == "__main__":
    main()
