"""TorchRL's PPO with a masked policy, in one seat of Classic Okey against `easy`."""

import argparse

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import DTypeCastTransform, GymWrapper, check_env_specs
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE


def make_env():
    # TorchRL's own checks sample actions without the mask.
    env = gymnasium.make("okey_env:Okey-v0", opponents="easy", shaping=8, on_illegal="random")
    as_flags = DTypeCastTransform(torch.int8, torch.bool, in_keys=["action_mask"], in_keys_inv=[])
    return GymWrapper(env, categorical_action_encoding=True).append_transform(
        as_flags
    ), env.encoding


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
            steps = advantage(env.rollout(1024, actor, break_when_any_done=False))
        for rows in torch.randperm(len(steps)).chunk(4):
            losses = objective(steps[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
        distance = 8 * code.layout["rack_hints"].of(steps["observation"])[:, 0].mean()
        print(f"round {done}: {distance:.2f} tiles from a finish on average")


if __name__ == "__main__":
    main()
