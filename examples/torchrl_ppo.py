"""TorchRL's PPO with a masked policy, in one seat at many tables of Classic Okey against `easy`."""

import argparse

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torchrl.data import Binary
from torchrl.envs import GymWrapper, Transform, check_env_specs
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

TABLES = 64


class Masks(Transform):
    """TorchRL cannot read a vector environment's dictionaries, so the masks are fetched apart."""

    def __init__(self, envs):
        super().__init__()
        self.fetch = envs.action_masks
        self.shape = envs.num_envs, envs.encoding.action_count

    def _call(self, seen):
        return seen.set("action_mask", torch.from_numpy(self.fetch()).bool())

    def _reset(self, _before, seen):
        return self._call(seen)

    def transform_observation_spec(self, spec):
        return spec.set("action_mask", Binary(shape=self.shape, dtype=torch.bool))


def make_env():
    envs = gymnasium.make_vec(
        "okey_env:OkeyVector-v0",
        TABLES,
        opponents="easy",
        flat=True,
        shaping=8,
        on_illegal="random",  # TorchRL's own checks sample actions without the mask
        autoreset_mode="SameStep",  # the only mode that it knows
    )
    wrapped = GymWrapper(envs, categorical_action_encoding=True)
    return wrapped.append_transform(Masks(envs)), envs.encoding


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    args = parser.parse_args()

    torch.manual_seed(0)
    env, code = make_env()
    check_env_specs(env)
    env.set_seed(0)
    actor = ProbabilisticActor(
        TensorDictModule(torch.nn.Linear(code.size, code.action_count), "observation", "logits"),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(code.size, 1, num_cells=[32]), in_keys=["observation"])
    advantage = GAE(gamma=0.7, lmbda=0.5, value_network=critic, average_gae=True)
    objective = ClipPPOLoss(actor, critic)
    optimizer = torch.optim.Adam(objective.parameters(), lr=2e-3)

    for done in range(1, args.rounds + 1):
        with torch.no_grad():
            steps = advantage(env.rollout(32, actor, break_when_any_done=False)).reshape(-1)
        for rows in torch.randperm(len(steps)).chunk(4):
            losses = objective(steps[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
        distance = 8 * code.layout["rack_hints"].of(steps["observation"])[:, 0].mean()
        print(f"round {done}: {distance:.2f} tiles from a finish on average")


if __name__ == "__main__":
    main()
