"""Look for the view of 101 that takes an agent longest, by hill climbing from crowded ones.

PYTHONPATH=tests/support python tests/slowest_view.py champion --seconds 120
"""

import argparse
import json
import random
import time
import warnings
from functools import cache

import okey_agents
from crowded import TILES, crowded_position
from okey_env import OkeyError, View

CLIMBS = 6
agent_for = cache(okey_agents.load)


def milliseconds(spec, position, tries=1):
    """The least of some tries, since the machine's other work only adds to one."""
    try:
        view = View.from_dict(position)
    except OkeyError:
        return 0.0
    agent, times = agent_for(spec, view.rules), []
    for _ in range(tries):
        began = time.process_time()
        agent.turn(view)
        times.append(time.process_time() - began)
    return 1000 * min(times)


def neighbour(position, rng):
    """With one other tile in the rack or on offer, or one other meld."""
    tiles, melds = [position["piles"][0], *position["rack"].split()], list(position["melds"])
    if rng.random() < 0.7:
        tiles[rng.randrange(len(tiles))] = rng.choice([*TILES, "O", "O"])
    else:
        place, other = rng.randrange(len(melds)), rng.choice(crowded_position(rng)["melds"])
        melds[place] = other | {"seat": melds[place]["seat"]}
    return position | {"piles": [tiles[0], "", "", ""], "rack": " ".join(tiles[1:]), "melds": melds}


def climb(spec, rng, seconds):
    end, starts = time.process_time() + seconds, (crowded_position(rng) for _ in range(200))
    position = max(starts, key=lambda each: milliseconds(spec, each))
    longest = milliseconds(spec, position, 3)
    while time.process_time() < end:
        if milliseconds(spec, other := neighbour(position, rng)) > longest:
            found = milliseconds(spec, other, 3)
            position, longest = (other, found) if found > longest else (position, longest)
    return milliseconds(spec, position, 5), position


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agent")
    parser.add_argument("--seconds", type=float, default=120)
    given, rng = parser.parse_args(), random.Random(0)
    warnings.simplefilter("ignore")
    found = [climb(given.agent, rng, given.seconds / CLIMBS) for _ in range(CLIMBS)]
    print("milliseconds:", *(f"{each:.0f}" for each, _ in found))
    print(json.dumps(max(found, key=lambda each: each[0])[1]))


if __name__ == "__main__":
    main()
