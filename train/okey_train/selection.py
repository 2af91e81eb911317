"""Choosing a run's best checkpoint, on deals that neither training nor `okey eval` uses."""

import math
from dataclasses import replace

from okey_agents.nets.checkpoint import Checkpoint
from okey_eval import Evaluation, evaluate
from okey_train.config import Config
from okey_train.learners.base import Learner
from okey_train.run_folder import RunFolder
from okey_train.state import Measured, Standing

# A timed run puts a measurement off while they have taken more than this share of its time.
_MOST_OF_THE_TIME = 0.15


class Selection:
    def __init__(self, config: Config, folder: RunFolder, learner: Learner) -> None:
        self._config, self._folder, self._learner = config, folder, learner

    def is_due(self, standing: Standing) -> bool:
        config, last = self._config, standing.curve[-1]
        if not config.steps and standing.measuring_seconds > _MOST_OF_THE_TIME * standing.seconds:
            return False
        then, now = (
            math.floor(config.progress(at.step, at.seconds) * config.select.times)
            for at in (last, standing)
        )
        return now > then

    def measure(self, standing: Standing) -> Measured:
        """Add the present weights to the curve, and keep them as a checkpoint."""
        training = {"step": standing.step, "decisions": standing.decisions}
        checkpoint = replace(self._learner.checkpoint(), training=training)
        result = self._play(checkpoint, self._config.select.hands, stage=0)
        checkpoint.save(self._folder.checkpoint(standing.step))
        point = Measured(
            standing.step, standing.decisions, standing.seconds, result.edge, *result.edge_ci95
        )
        standing.curve.append(point)
        if standing.best is None or point.edge >= standing.best.edge:
            standing.best = point
        return point

    def settle(self, standing: Standing) -> None:
        """The best of many noisy figures flatters, so it must beat the last weights again."""

        def edge_again(point: Measured) -> float:
            checkpoint = Checkpoint.read(self._folder.checkpoint(point.step))
            return self._play(checkpoint, self._config.select.final_hands, stage=1).edge

        if standing.best and standing.best != standing.curve[-1]:
            standing.best = max(standing.curve[-1], standing.best, key=edge_again)
        standing.is_settled = True

    def _play(self, checkpoint: Checkpoint, hands: int, stage: int) -> Evaluation:
        config, agent = self._config, self._learner.agent(checkpoint)
        opponent, seed = config.select.opponent, 2 * config.seed + stage
        return evaluate(agent, opponent, config.rules, hands, seed, workers=1, _purpose="select")
