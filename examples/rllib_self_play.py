"""RLlib's PPO plays all four seats of the PettingZoo environment with one masked policy."""

import argparse

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from torch import nn

import okey_env


class Okey(PettingZooEnv):
    def __init__(self, config=None):
        # RLlib's own check samples actions without the mask.
        super().__init__(okey_env.env("classic", shaping=8, on_illegal="random"))


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        (size,) = self.observation_space["observation"].shape
        self.policy = nn.Linear(size, self.action_space.n)
        self.value = nn.Sequential(nn.Linear(size, 32), nn.Tanh(), nn.Linear(32, 1))

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        logits = self.policy(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch, embeddings=None):
        return self.value(batch[Columns.OBS]["observation"]).squeeze(-1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    args = parser.parse_args()

    algorithm = (
        PPOConfig()
        .environment(Okey)
        .env_runners(num_env_runners=0, batch_mode="complete_episodes")
        .multi_agent(policies={"every_seat"}, policy_mapping_fn=lambda *_, **__: "every_seat")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedPolicy))
        .training(train_batch_size_per_learner=1024, minibatch_size=256, num_epochs=2)
        .training(lr=2e-3, gamma=0.7, lambda_=0.5)
        .debugging(seed=0)
        .build_algo()
    )
    for done in range(1, args.rounds + 1):
        played = algorithm.train()["env_runners"]
        print(f"round {done}: {played['episode_len_mean']:.0f} decisions in a hand")
    algorithm.stop()


if __name__ == "__main__":
    main()
