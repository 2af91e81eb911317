"""OpenSpiel's information-set MCTS as one of our agents, through the game `python_okey`.

python openspiel_ismcts.py --task duel101-v1
okey eval py:openspiel_ismcts:Agent medium --rules 101 --hands 40
"""

import argparse

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

import okey_agents
import okey_env.openspiel
import okey_eval


class Rollout(mcts.RandomRolloutEvaluator):
    """Random play almost never finishes a hand, so `medium` plays each leaf out."""

    def __init__(self, rules, random):
        super().__init__(random_state=random)
        self.medium = okey_agents.load("medium", rules)

    def evaluate(self, state):
        hand = state.hand.copy()
        while not hand.over:
            hand.play(self.medium.act(hand.view(hand.seat)))
        return np.array(state.get_game().state_at(hand).returns())


class Agent:
    def __init__(self, rules, seed, simulations=50):
        task = next(name for name in okey_env.TASKS if okey_env.Encoding(task=name).rules == rules)
        self.game = pyspiel.load_game("python_okey", {"task": task})
        self.random, self.rest_of_plan = np.random.RandomState(seed), {}
        self.bot = ismcts.ISMCTSBot(
            self.game, Rollout(rules, self.random), 1.0, int(simulations), random_state=self.random
        )
        # The bot's own sampler takes no seed.
        self.bot.set_resampler(
            lambda state, seat: state.resample_from_infostate(seat, self.random.random)
        )

    def act(self, view):
        """In 101 an action may be several moves. The rest are kept for the views that follow."""
        if view not in self.rest_of_plan:
            hand = okey_env.Game.from_view(view, seed=0)
            for move in self.game.encoding.moves(view, self.bot.step(self.game.state_at(hand))):
                self.rest_of_plan[hand.view(view.seat)] = move
                hand.play(move)
        return self.rest_of_plan.pop(view)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--task", default="101-v1")
    parser.add_argument("--simulations", type=int, default=50)
    parser.add_argument("--hands", type=int, default=40)
    args = parser.parse_args()
    rules = okey_env.Encoding(task=args.task).rules
    result = okey_eval.evaluate(Agent(rules, 0, args.simulations), "random", rules, args.hands)
    low, high = result.edge_ci95
    print(f"edge against random {result.edge:+.2f} (95% interval {low:+.2f} to {high:+.2f})")


if __name__ == "__main__":
    main()
