"""What an export holds, and the name and version by which tools tell it from another."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from okey_agents.spec import Kind, Spec
from okey_env.errors import OkeyError
from okey_env.release import VERSION
from okey_env.rules import Rules
from okey_env.words import quote

FORMAT = 1
_NPM_NAME = re.compile(r"(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*")
_LONGEST_NAME = 214


def package_name(text: str | None, rules: Rules) -> str:
    if text is None:
        return f"okey-bots-{rules.game}"
    if not _NPM_NAME.fullmatch(name := text.strip().lower()) or len(name) > _LONGEST_NAME:
        raise OkeyError(
            f"{quote(text)} cannot name a package: use up to {_LONGEST_NAME} of a-z, 0-9, _, . and "
            "-, beginning with a letter or a digit, as in okey-bots or @studio/okey-bots"
        )
    return name


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def described(spec: Spec, rules: Rules) -> dict[str, Any]:
    """Players can read a package, so it names no folders of the machine that made it."""
    is_absolute = spec.kind is Kind.CHECKPOINT and Path(spec.target).is_absolute()
    modifiers = spec.text.removeprefix(spec.target)
    identities = [spec.identity(Rules(rules.game, teams=teams)) for teams in (False, True)]
    return {
        "spec": Path(spec.target).name + modifiers if is_absolute else spec.text,
        "digest": _digest(identities),
        "weights": (identities[rules.teams] or {}).get("weights"),
    }


def manifest_of(name: str, rules: Rules, agents: dict[str, Any], *content: bytes) -> dict[str, Any]:
    """The version follows all of it but the name. Npm ignores what comes after a plus sign."""
    inside = {"release": VERSION, "rules": rules.to_dict(), "agents": agents}
    digest = _digest([inside, [hashlib.sha256(part).hexdigest() for part in content]])
    return {"format": FORMAT, "name": name, "version": f"{VERSION}-h{digest[:12]}", **inside}
