"""A net of your own: it learns from `medium` in a BatchEnv, and then plays as a `py:` agent.

python own_net.py
okey eval py:own_net:make easy --rules classic --hands 2000
"""

import argparse

import torch
from safetensors.torch import load_file, save_file

import okey_agents
import okey_env

RULES = "classic"
WEIGHTS = "own_net.safetensors"


def small_net(inputs, outputs):
    linear = torch.nn.Linear
    return torch.nn.Sequential(linear(inputs, 32), torch.nn.ReLU(), linear(32, outputs))


class Scorer(torch.nn.Module):
    """One small net scores every tile from its row of hints, and another the start of a turn."""

    def __init__(self, code):
        super().__init__()
        self.take, self.tiles = code.layout["take_hints"], code.layout["discard_hints"]
        self.start_net = small_net(self.take.size, 4)  # draw, take, pass, show
        self.tile_net = small_net(self.tiles.shape[-1], 2)  # discard, finish

    def forward(self, observation, mask):
        discard, finish = self.tile_net(self.tiles.of(observation)).unbind(-1)
        logits = torch.cat([self.start_net(self.take.of(observation)), discard, finish], -1)
        return logits.masked_fill(mask == 0, -1e9)


def make(rules, seed):
    """What `py:own_net:make` calls."""
    code = okey_env.Encoding(rules)
    net = Scorer(code)
    net.load_state_dict(load_file(WEIGHTS))
    return okey_agents.from_net(net, code)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=600)
    args = parser.parse_args()
    torch.manual_seed(0)

    batch = okey_env.BatchEnv(RULES, tables=256, seed=0, purpose="train")
    teacher, net = okey_agents.load("medium", RULES), Scorer(batch.encoding)
    optimizer = torch.optim.Adam(net.parameters(), lr=0.02)
    out = batch.reset()
    for _ in range(args.steps):
        actions = teacher.actions(batch)
        logits = net(torch.from_numpy(out.observation), torch.from_numpy(out.action_mask))
        loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(actions))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        out = batch.step(actions)
    save_file(net.state_dict(), WEIGHTS)
    print(f"loss {loss.item():.2f}; saved {WEIGHTS}")


if __name__ == "__main__":
    main()
