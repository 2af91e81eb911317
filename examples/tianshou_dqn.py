"""Tianshou's DQN in one seat of Classic Okey against `easy`.

Tianshou's PettingZoo wrapper drops the other seats' last rewards, so this uses one seat.
"""

import argparse

import gymnasium
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

TABLES = 8


class TianshouKeys(gymnasium.ObservationWrapper):
    """Tianshou looks for the keys `obs` and `mask`."""

    def __init__(self, env):
        super().__init__(env)
        mask = gymnasium.spaces.Box(0, 1, (env.action_space.n,), bool)
        self.observation_space = gymnasium.spaces.Dict(
            obs=env.observation_space["observation"], mask=mask
        )

    def observation(self, seen):
        return {"obs": seen["observation"], "mask": seen["action_mask"].astype(bool)}


def make_env():
    return TianshouKeys(gymnasium.make("okey_env:Okey-v0", opponents="easy", shaping=8))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    args = parser.parse_args()

    torch.manual_seed(0)
    env = make_env()
    code = env.unwrapped.encoding
    net = Net(state_shape=code.size, action_shape=code.action_count, hidden_sizes=[64])
    policy = DiscreteQLearningPolicy(model=net, action_space=env.action_space, eps_training=0.1)
    algorithm = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.7)
    tables, buffer = DummyVectorEnv([make_env] * TABLES), VectorReplayBuffer(20_000, TABLES)
    tables.seed(0)
    result = algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(algorithm, tables, buffer, exploration_noise=True),
            test_collector=Collector(algorithm, DummyVectorEnv([make_env] * TABLES)),
            max_epochs=args.rounds,
            epoch_num_steps=2048,
            collection_step_num_env_steps=64,
            update_step_num_gradient_steps_per_sample=0.05,
            batch_size=128,
            test_step_num_episodes=16,
            show_progress=False,
        )
    )
    print(f"best mean reward of a hand, shaping included: {result.best_reward:.2f}")


if __name__ == "__main__":
    main()
