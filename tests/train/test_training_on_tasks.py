import pytest

from command_line import okey
from okey_agents.nets.checkpoint import Checkpoint
from okey_env import TASKS, Encoding
from okey_train.config_files import ConfigError, config_of, on_task, read_config
from okey_train.learners.base import Learner
from okey_train.loop import built_learner

SMALL = """
rules = "team"
steps = 1
select = { times = 1, hands = 4, final_hands = 4 }
[ppo]
tables = 8
horizon = 16
minibatches = 1
width = 4
"""


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "small.toml").write_text(SMALL)
    return path


@pytest.mark.parametrize("task", TASKS)
def test_a_config_that_leaves_its_inputs_unsaid_suits_every_task(task):
    for net in ("tiles", "flat"):
        config = on_task(config_of({"task": "101-raw-v1", "ppo": {"net": net}}), task)
        wanted = Encoding(task=task)
        assert config.rules == wanted.rules and config.ppo.net == net
        assert config.ppo.model_dump(include=set(wanted.options)) == wanted.options


def test_a_run_on_a_task_resumes_and_is_scored_on_that_task_alone(config, tmp_path):
    command = ("train", config, "--out", run := tmp_path / "run")
    assert okey(*command, "--task", "classic-raw-v1").status == 0
    assert read_config(run / "config.toml").task == "classic-raw-v1"
    assert not (net := Checkpoint.read(run)).net["hints"] and not net.rules.teams
    more = (*command, "--resume", "--steps", 2, "--task")
    assert "the run began on classic-raw-v1" in okey(*more, "classic-v1").err
    assert okey(*more, "classic-raw-v1", "--json").json["step"] == 2
    assert okey("score", run, "--task", "classic-raw-v1", "--hands", 4).status == 0
    for spec in (run, f"py:okey_train:load_run:{run}"):
        assert "fixes hints as true, and the net" in okey("score", spec, "--task=classic-v1").err
    other = ("train", config, "--out", tmp_path / "next", "--task", "classic-v1")
    assert "fixes hints as true, and the net" in okey(*other, "--start-from", run).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["classic-ppo", "--task=101-v1", "--rules=classic"], "fixes rules"),
        (["classic-ppo", "--task=101-v1", "--set=threshold=51"], "threshold=51"),
        (["classic-ppo", "--task=101-v1", "--set=ppo.reward=win"], "fixes reward"),
        (["101-no-hints", "--task=101-v1"], "fixes hints as true"),
        (["classic", "--task=classic-raw-v1"], "allows no solvers"),
        (["classic", "--task=classic"], 'did you mean "classic-v1"'),
    ],
)
def test_what_contradicts_the_task_is_refused(arguments, message, tmp_path):
    outcome = okey("train", *arguments, "--out", tmp_path / "run")
    assert outcome.status == 2 and message in outcome.err
    assert not (tmp_path / "run/config.toml").exists()


@pytest.mark.parametrize("clash", ['rules = "101"', "ppo.hints = false"])
def test_a_file_that_contradicts_its_own_task_is_refused_by_its_line(clash, config):
    config.write_text(f'Task = "Duel101-V1"\n{clash}')
    with pytest.raises(ConfigError, match="line 2: the task duel101-v1 fixes"):
        read_config(config)


class OwnLearner(Learner):
    def __init__(self, settings, setup):
        super().__init__(settings, setup)
        self.env, self.net, self.optimizer = self.self_play(2), None, None

    def update(self, progress):
        return 0, {}

    def check_parts(self):
        pass


def test_a_learner_of_your_own_plays_on_the_task():
    config = config_of({"learner": f"{__name__}:OwnLearner", "task": "101-raw-v1"})
    with built_learner(config) as learner:
        assert repr(learner.env.encoding) == repr(Encoding(task="101-raw-v1"))
