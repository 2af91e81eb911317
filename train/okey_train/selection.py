"""Choosing a run's best checkpoint, on deals that neither training nor `okey eval` uses."""

import math
import warnings
from dataclasses import replace

from okey_agents.nets.checkpoint import Checkpoint
from okey_eval import Evaluation, evaluate
from okey_train.config import Config
from okey_train.learners.base import Learner
from okey_train.run_folder import RunFolder
from okey_train.state import Measured, RunStatus

# A timed run puts a measurement off while they have taken more than this share of its time.
_MOST_OF_THE_TIME = 0.15


class Selection:
    """`best` holds the run's best weights, so that no file on disk is relied on."""

    best: Checkpoint

    def __init__(self, config: Config, folder: RunFolder, learner: Learner) -> None:
        self._config, self._folder, self._learner = config, folder, learner

    def recover(self, status: RunStatus) -> None:
        """Find the best weights of a resumed run, or else the best that are left, if any."""
        if (chosen := status.best) is None:
            return
        others = sorted(status.curve, key=lambda point: point.edge, reverse=True)
        status.best = None
        if found := self._folder.recover([chosen, *others]):
            status.best, self.best = found
        if status.best != chosen:
            status.is_settled = False
            notice = f"the best weights, of step {chosen.step:,}, are missing or damaged"
            warnings.warn(f"{notice}; the run goes on with the best that are left", stacklevel=1)

    def is_due(self, status: RunStatus) -> bool:
        config, last = self._config, status.curve[-1]
        is_timed = not (config.steps or config.decisions)
        if is_timed and status.measuring_seconds > _MOST_OF_THE_TIME * status.seconds:
            return False
        then, now = (
            math.floor(config.progress(at.step, at.decisions, at.seconds) * config.select.times)
            for at in (last, status)
        )
        return now > then

    def measure(self, status: RunStatus) -> Measured:
        """Add the present weights to the curve, and keep them as a checkpoint."""
        checkpoint = self._present(status)
        result = self._play(checkpoint, self._config.select.hands, stage=0)
        self._folder.keep(checkpoint)
        point = Measured(
            status.step, status.decisions, status.seconds, result.edge, *result.edge_ci95
        )
        status.curve[:] = [*(old for old in status.curve if old.step != point.step), point]
        if self._learner.keeps_last or status.best is None or point.edge >= status.best.edge:
            status.best, self.best = point, checkpoint
        return point

    def settle(self, status: RunStatus) -> None:
        """The best of many noisy figures was probably lucky, so it must beat the last again."""
        if status.best and status.best != status.curve[-1]:
            last, hands = self._present(status), self._config.select.final_hands
            earlier, later = (self._play(each, hands, stage=1) for each in (self.best, last))
            # A run's last weights are nearly always its best, so a lead that is within the
            # noise does not count. That says nothing about the weights that it was given.
            noise = (later.edge_ci95[1] - later.edge) / 2 if status.best.step else 0
            if later.edge + noise >= earlier.edge:
                status.best, self.best = status.curve[-1], last
        status.is_settled = True

    def _present(self, status: RunStatus) -> Checkpoint:
        training = {"step": status.step, "decisions": status.decisions}
        return replace(self._learner.checkpoint(), training=training)

    def _play(self, checkpoint: Checkpoint, hands: int, stage: int) -> Evaluation:
        config, agent = self._config, self._learner.agent(checkpoint)
        opponent, seed = config.select.opponent, 2 * config.seed + stage
        return evaluate(agent, opponent, config.rules, hands, seed, workers=1, _purpose="select")
