"""Finding illegal actions in a batch, and putting legal ones in their place."""

from okey_env.core.chance import mix, pick
from okey_env.envs.steps import Episode
from okey_env.jit import entry
from okey_env.jit.structs import FlagGrid, Flags, Ints, Rows

ALL_LEGAL = -1


@entry
def first_illegal(masks: FlagGrid, actions: Ints, forgiving: bool) -> int:
    """The first table with a bad action, or ALL_LEGAL. Forgiving, it checks only the range."""
    for index in range(len(actions)):
        action = actions[index]
        if not 0 <= action < masks.shape[1] or not (forgiving or masks[index, action]):
            return index
    return ALL_LEGAL


@entry
def replace_illegal(masks: FlagGrid, actions: Ints, episodes: Rows[Episode], marks: Flags) -> None:
    for index in range(len(actions)):
        marks[index] = 1 - masks[index, actions[index]]
        if marks[index]:
            episode, legal = episodes[index], 0
            episode.luck = mix(episode.luck, 0)
            for action in range(masks.shape[1]):
                legal += masks[index, action]
            skipped = pick(episode.luck, legal)
            for action in range(masks.shape[1]):
                if masks[index, action] and skipped == 0:
                    actions[index] = action
                skipped -= masks[index, action]
