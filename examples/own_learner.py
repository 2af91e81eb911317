"""A learner of your own: REINFORCE on each action's shaped reward, in Classic.

okey train own_learner.toml --out runs/own
okey eval py:okey_train:load_run:runs/own easy --rules classic --hands 2000
"""

import numpy as np
import torch
from torch import nn

import okey_train


class Settings(okey_train.Settings):
    """The keys of `[learner_options]`."""

    tables: int = 256
    moves: int = 16  # at each table in one step
    learning_rate: float = 0.03


class Net(nn.Module):
    """Scores each discard and each finish from its tile's hints, and a take from its own."""

    reads_moves = False

    def __init__(self, encoding):
        super().__init__()
        self.encoding, layout = encoding, encoding.expanded_layout
        self.take, self.tiles = layout["take_hints"], layout["discard_hints"]
        self.start = nn.Linear(self.take.size, 4)  # draw, take, pass, show
        self.end = nn.Linear(self.tiles.shape[-1], 2)  # discard, finish

    def forward(self, observation, mask):
        floats = self.encoding.expand(observation)
        discard, finish = self.end(self.tiles.of(floats)).unbind(-1)
        return torch.cat([self.start(self.take.of(floats)), discard, finish], -1)


class Reinforce(okey_train.Learner):
    settings_type = Settings

    def __init__(self, settings, setup):
        super().__init__(settings, setup)
        # With this shaping, a tile gained on the way to a finish is worth 1.
        self.env = self.self_play(settings.tables, encoding=2, shaping=8)
        self.net = Net(self.env.encoding).to(self.device)
        self.optimizer = torch.optim.Adam(self.net.parameters())
        self.out = self.env.reset()

    def update(self, progress):
        rate, rewards = self.settings.learning_rate * (1 - progress), []
        for _ in range(self.settings.moves):
            # The environment writes into the same arrays again, so these are copies.
            observation = torch.tensor(self.out.observation, device=self.device)
            mask = torch.tensor(self.out.action_mask > 0, device=self.device)
            seats = self.out.seat.copy()
            scores = self.net(observation, mask).masked_fill(~mask, -1e9)
            policy = torch.distributions.Categorical(logits=scores)
            actions = policy.sample()
            self.out = self.env.step(actions.cpu().numpy())
            reward = self.out.rewards[np.arange(len(seats)), seats]
            advantage = torch.tensor(reward - reward.mean(), device=self.device)
            self.descend(-(policy.log_prob(actions) * advantage).mean(), rate)
            rewards.append(reward.mean())
        return self.settings.moves * self.settings.tables, {"reward": np.mean(rewards)}
