"""Self-play PPO on the task 101-v1, in one file to copy and change. It ends with its own score.

python self_play_ppo.py --minutes 8
"""

import argparse
import time
from dataclasses import asdict, dataclass

import numpy as np
import torch
from pytorch_optimizer import SOAP
from safetensors.torch import save_file
from torch import nn

import okey_agents
import okey_env
import okey_eval

TASK = "101-v1"
BY_TILE = ("rack", "unseen", "piles", "discard_hints")
WHOLE = ("seats", "turn", "openings", "rack_hints", "take_hints", "plan_hints")


@dataclass
class Settings:
    minutes: float = 8.0
    seed: int = 0
    tables: int = 256
    horizon: int = 64  # actions at each table between two updates
    minibatches: int = 10
    learning_rate: float = 0.008  # it falls to zero
    gae_lambda: float = 0.5
    clip: float = 0.2
    entropy: float = 0.07  # this and the barrier fall by half
    barrier: float = 0.02
    hands: int = 0  # for the score; 0 is the task's own number
    save: str = ""  # a file for the weights


class Net(nn.Module):
    """All held tiles share one layer. Their sum and the rest of the table make a context."""

    reads_moves = False  # so its agent need not be shown the hand's moves

    def __init__(self, code, width=32, context=96):
        super().__init__()
        self.expand, self.actions = code.expand, code.action_layout
        # An expanded observation that holds the numbers of its own columns.
        numbers = torch.arange(code.expanded_size)
        columns = {name: plane.of(numbers) for name, plane in code.expanded_layout.items()}
        columns["piles"] = columns["piles"].T
        self.rack = columns["rack"]
        self.by_tile = torch.column_stack([columns[name] for name in BY_TILE])
        self.whole = torch.cat([columns[name].flatten() for name in WHOLE])
        self.tile, self.face = nn.Linear(self.by_tile.shape[1], width), nn.Embedding(14, width)
        self.context = nn.Sequential(
            *(nn.Linear(len(self.whole) + width, context), nn.ReLU()),
            *(nn.Linear(context, context), nn.ReLU()),
        )
        self.own, self.heard = nn.Linear(width, width), nn.Linear(context, width)
        self.discard, self.value = nn.Linear(width, 1), nn.Linear(context, 1)
        # Actions of one kind share a score. Each plan is a kind of its own.
        kinds = []
        for name, plane in self.actions.items():
            kinds += plane.columns or [name] * plane.size
        self.kinds = torch.tensor([[a == b for b in dict.fromkeys(kinds)] for a in kinds]).float()
        self.kind = nn.Linear(context, self.kinds.shape[1])
        nn.init.normal_(self.face.weight, std=0.2)

    def judge(self, observation, mask):
        """Each action's log-probability, and the position's value."""
        seen = self.expand(observation)
        rows, tiles = seen[:, self.rack].nonzero(as_tuple=True)
        numbers = torch.where(tiles < 52, tiles % 13, 13)  # the last tile is the okey
        held = (self.tile(3 * seen[rows[:, None], self.by_tile[tiles]]) + self.face(numbers)).relu()
        rack = held.new_zeros(len(seen), held.shape[1]).index_add(0, rows, held) / 8
        context = self.context(torch.cat([3 * seen[:, self.whole], rack], dim=1))
        discards = self.discard((self.own(held) + self.heard(context)[rows]).relu())[:, 0]
        scores = self.kind(context) @ self.kinds.T
        scores = scores.index_put((rows, self.actions["discard"].offset + tiles), discards, True)
        return scores.where(mask, -1e9).log_softmax(dim=1), self.value(context)[:, 0]

    def forward(self, observation, mask):
        return self.judge(observation, mask)[0]


@torch.no_grad()
def play(net, batch, out, settings):
    """The net has every seat. Only decisions with a choice are kept."""
    steps, decisions = [], []
    for _ in range(settings.horizon):
        actions = out.action_mask.argmax(axis=1)
        tables = np.flatnonzero(out.action_mask.sum(axis=1) > 1)
        observation = torch.from_numpy(out.observation[tables])
        mask = torch.from_numpy(out.action_mask[tables] > 0)
        log_probabilities, values = net.judge(observation, mask)
        chosen = torch.multinomial(log_probabilities.exp(), 1)
        actions[tables], seats = chosen[:, 0].numpy(), out.seat[tables]
        decisions.append((observation, mask, chosen, log_probabilities.gather(1, chosen), values))
        out = batch.step(actions)
        steps.append((tables, seats, values.numpy(), out.rewards.copy(), out.done.copy()))

    # A seat's transition runs to its own next choice, and gathers its rewards until then.
    rewards_since, next_advantage = np.zeros((2, *out.rewards.shape), np.float32)
    next_value, advantages = np.full_like(rewards_since, np.nan), []
    for tables, seats, values, rewards, done in reversed(steps):
        rewards_since[done] = next_value[done] = next_advantage[done] = 0
        rewards_since += rewards
        at = tables, seats
        surprise = rewards_since[at] + next_value[at] - values
        advantages.insert(0, surprise + settings.gae_lambda * next_advantage[at])
        rewards_since[at], next_value[at] = 0, values
        next_advantage[at] = np.nan_to_num(advantages[0])
    columns = *map(torch.cat, zip(*decisions, strict=True)), torch.tensor(np.hstack(advantages))
    # Each seat's last choice has no outcome yet.
    return [column[~columns[-1].isnan()] for column in columns], out


def learn(net, optimizer, columns, settings, progress):
    optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - progress)
    for rows in torch.randperm(len(columns[0])).tensor_split(settings.minibatches):
        observation, mask, chosen, before, old_values, advantage = (each[rows] for each in columns)
        log_probabilities, values = net.judge(observation, mask)
        value_loss = (values - old_values - advantage).square().mean()
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        ratio = (log_probabilities.gather(1, chosen) - before).exp()[:, 0]
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        gain = torch.min(ratio * advantage, clipped * advantage).mean()
        probabilities = log_probabilities.softmax(dim=1)
        entropy = -(probabilities * log_probabilities).sum(dim=1).mean()
        # A weak player does best to take and lay whatever it can, and would never stop. This
        # keeps every legal kind of action in use.
        is_legal = mask.float() @ net.kinds > 0
        barrier = ((probabilities @ net.kinds + 1e-12).log() * is_legal).sum(dim=1).mean()
        bonus = (1 - progress / 2) * (settings.entropy * entropy + settings.barrier * barrier)
        optimizer.zero_grad()
        (value_loss - gain - bonus).backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        optimizer.step()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in asdict(Settings()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    settings = Settings(**vars(parser.parse_args()))
    torch.manual_seed(settings.seed)
    torch.set_num_threads(1)  # more do not help a net this small

    batch = okey_env.BatchEnv(
        task=TASK, tables=settings.tables, seed=settings.seed, purpose="train", shaping=1.0
    )
    net, out = Net(batch.encoding), batch.reset()
    optimizer = SOAP(net.parameters(), betas=(0.9, 0.99), weight_decay=0, eps=1e-7)
    began, decisions = time.monotonic(), 0
    while (progress := (time.monotonic() - began) / 60 / settings.minutes) < 1:
        columns, out = play(net, batch, out, settings)
        learn(net, optimizer, columns, settings, progress)
        decisions += len(columns[0])
        print(f"\r{progress:.0%}, {decisions:,} decisions", end="", flush=True)
    if settings.save:
        save_file(net.state_dict(), settings.save)

    agent = okey_agents.from_net(net, batch.encoding)
    result = okey_eval.score(agent, TASK, settings.hands or None)
    print(f"\n{TASK}, {result.hands:,} hands, with 95% intervals")
    for name in ("score", "edge", "edge_champion"):
        low, high = getattr(result, f"{name}_ci95")
        print(f"{name}: {getattr(result, name):+.2f} ({low:+.2f} to {high:+.2f})")


if __name__ == "__main__":
    main()
