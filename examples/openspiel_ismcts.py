"""OpenSpiel's information-set MCTS plays Okey, through a thin OpenSpiel state around a `Game`.

python openspiel_ismcts.py --rules 101
okey eval py:openspiel_ismcts:Agent medium --rules 101 --hands 40
"""

import argparse

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

import okey_agents
import okey_env
import okey_eval


class OkeyGame(pyspiel.Game):
    """Chance lies in the order of the stock, so no state is a chance node."""

    def __init__(self, rules):
        self.rules, self.code = rules, okey_env.Encoding(rules, hints=False, encoding=2)
        kind = pyspiel.GameType(
            short_name="okey",
            long_name="Okey",
            dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
            chance_mode=pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC,
            information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
            utility=pyspiel.GameType.Utility.ZERO_SUM,
            reward_model=pyspiel.GameType.RewardModel.TERMINAL,
            max_num_players=4,
            min_num_players=2,
            provides_information_state_string=True,
            provides_information_state_tensor=False,
            provides_observation_string=False,
            provides_observation_tensor=False,
        )
        sizes = pyspiel.GameInfo(self.code.action_count, 0, rules.players, -20.0, 20.0, 0.0, 1000)
        super().__init__(kind, sizes, {})

    def new_initial_state(self):
        return OkeyState(self, okey_env.Game.deal(self.rules))


class OkeyState(pyspiel.State):
    def __init__(self, game, hand):
        super().__init__(game)
        self.code, self.hand = game.code, hand

    def current_player(self):
        return pyspiel.PlayerId.TERMINAL if self.hand.over else self.hand.seat

    def is_terminal(self):
        return self.hand.over

    def _legal_actions(self, player):
        return np.flatnonzero(self.code.observe(self.hand.view(player))["action_mask"]).tolist()

    def _apply_action(self, action):
        for move in self.code.moves(self.hand.view(self.hand.seat), action):
            self.hand.play(move)

    def information_state_string(self, player=None):
        """Encoding 2 holds all that a seat has seen, so it can name the seat's information set."""
        view = self.hand.view(self.hand.seat if player is None else player)
        return self.code.observe(view)["observation"].tobytes().hex()

    def returns(self):
        return edges(self.hand) if self.hand.over else np.zeros(self.hand.rules.players)


def edges(hand):
    """Each side's points less the others' mean, scaled to about 1."""
    points = np.array(hand.scores) / (2 if hand.rules.game == "classic" else -101)
    sides = np.arange(len(points)) % (2 if hand.rules.teams else len(points))
    return np.array(
        [own - points[sides != side].mean() for own, side in zip(points, sides, strict=True)]
    )


class Rollout(mcts.Evaluator):
    """Random play almost never finishes a hand, so `medium` plays each leaf out."""

    def __init__(self, rules):
        self.medium = okey_agents.load("medium", rules)

    def evaluate(self, state):
        hand = state.hand.copy()
        while not hand.over:
            hand.play(self.medium.act(hand.view(hand.seat)))
        return edges(hand)

    def prior(self, state):
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]


class Agent:
    def __init__(self, rules, seed, simulations=50):
        self.game, self.random = OkeyGame(rules), np.random.RandomState(seed)
        self.bot = ismcts.ISMCTSBot(
            self.game, Rollout(rules), 1.0, int(simulations), random_state=self.random
        )
        self.bot.set_resampler(lambda state, seat: self.dealt_anew(state.hand.view(seat)))
        self.rest_of_plan = {}

    def dealt_anew(self, view):
        hand = okey_env.Game.from_view(view, seed=int(self.random.randint(2**31)))
        return OkeyState(self.game, hand)

    def act(self, view):
        """In 101 an action may be several moves. The rest are kept for the views that follow."""
        if view not in self.rest_of_plan:
            state = self.dealt_anew(view)
            for move in self.game.code.moves(view, self.bot.step(state)):
                self.rest_of_plan[state.hand.view(view.seat)] = move
                state.hand.play(move)
        return self.rest_of_plan.pop(view)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", default="101")
    parser.add_argument("--simulations", type=int, default=50)
    parser.add_argument("--hands", type=int, default=40)
    args = parser.parse_args()
    agent = Agent(okey_env.Rules.preset(args.rules), 0, args.simulations)
    result = okey_eval.evaluate(agent, "random", args.rules, args.hands, workers=1)
    low, high = result.edge_ci95
    print(f"edge against random {result.edge:+.2f} (95% interval {low:+.2f} to {high:+.2f})")


if __name__ == "__main__":
    main()
