"""`okey train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from okey_app.commands._shared import JsonOption, print_json
from okey_app.commands._training import (
    INTERRUPTED,
    DecisionsOption,
    DeviceOption,
    MinutesOption,
    SetKeyOption,
    StartOption,
    StepsOption,
    TaskOption,
    training_display,
)

if TYPE_CHECKING:
    from okey_train.state import RunStatus

EXAMPLE = "okey train classic --out runs/first --minutes 3"


def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="CONFIG", help="A TOML file, or a shipped config such as classic, team or 101."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the run.")],
    task: TaskOption = None,
    minutes: MinutesOption = None,
    steps: StepsOption = None,
    decisions: DecisionsOption = None,
    seed: Annotated[int | None, typer.Option(help="In place of the config's seed.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the folder's last save.")
    ] = False,
    rules: Annotated[
        str | None, typer.Option(help="In place of the config's rules: a preset or a TOML file.")
    ] = None,
    settings: SetKeyOption = None,
    start_from: StartOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Train an agent, by self-play or from records. The run's folder is then an agent spec.

    Ctrl-C saves and stops.
    """
    from okey_env.rules import as_rules
    from okey_train.config_files import (
        changed,
        for_resuming,
        learner_of,
        on_task,
        read_config,
        resuming,
        split_settings,
        with_keys,
    )
    from okey_train.loading import spec_of
    from okey_train.loop import train
    from okey_train.run_folder import RunFolder

    stored = RunFolder(out).stored_config() if resume else None
    stated = on_task(for_resuming(source) if stored else read_config(source), task)
    rule_options, keys = split_settings(settings or ())
    config = resuming(with_keys(stated, keys), stored) if stored else with_keys(stated, keys)
    learner, learner_settings = learner_of(config)
    has_rules = rules or stored or config.task or "rules" in stated.model_fields_set
    found = None if has_rules else learner.default_rules(learner_settings)
    chosen = as_rules(rules or found or config.rules, rule_options)
    config = changed(
        config,
        rules=chosen.resuming(stored.rules) if stored else chosen,
        minutes=minutes,
        steps=steps,
        decisions=decisions,
        seed=seed,
        start_from=start_from,
    )
    with training_display(config) as watch:
        status = train(config, out, resume=resume, device=device, watch=watch)
    if status:
        _report(status, out, spec_of(out), as_json)
        if not status.is_settled:
            raise typer.Exit(INTERRUPTED)


def _report(status: "RunStatus", out: Path, spec: str, as_json: bool) -> None:
    from okey_env.release import VERSION

    best = status.best.step if status.best else 0
    if as_json:
        done = {name: getattr(status, name) for name in ("step", "decisions", "seconds")}
        result = {"out": str(out), "complete": status.is_settled, **done, "best_step": best}
        print_json(result | {"edge": status.curve[-1].edge, "agent": spec, "okey_version": VERSION})
        return
    print(
        f"{'Finished' if status.is_settled else 'Stopped and saved'} at step {status.step:,}, "
        f"after {status.decisions:,} decisions in {status.seconds:,.0f} s. "
        f"As an agent, {spec} plays the weights of step {best:,}."
    )
    if not status.is_settled:
        print("Add --resume to go on.")
