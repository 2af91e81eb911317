"""Batches of hands played by a mix of players, with the table checked after every step."""

import json
from collections import Counter

import numpy as np

import okey_agents
from okey_agents.baselines.agents import BASELINES
from okey_env import Encoding, Game
from okey_env.core.moves import MAX_LEGAL
from okey_env.core.tiles import TILES
from okey_env.engines import ENGINES
from okey_env.formats.fields import END_NAMES
from okey_env.formats.record_form import record_of
from okey_env.jit.structs import as_array, scratch
from okey_env.tables import Tables
from soak_kernels import first_unsound, step_at_random

AGENTS = (*BASELINES, "champion")
PLAYERS = ("atomic", *AGENTS)
# The slower players get fewer seats.
SHARES = (0.25, 0.25, 0.2, 0.2, 0.07, 0.03)
# A turn is a draw and a discard, and a hand has fewer table moves than twice its tiles.
STEPS_A_TURN, OTHER_STEPS = 2, 4 * TILES
TWICE = 20  # at each step, so many tables are encoded twice, and decided twice by each agent


class Soak:
    """One batch under one set of rules.

    In three hands of four each seat keeps one player. In the fourth the player is drawn anew at
    every step, so that plans take over turns that atomic moves began.
    """

    def __init__(self, rules, hands, seed):
        self.rules, self.rng = rules, np.random.default_rng(seed)
        self.agents = {name: okey_agents.load(name, rules, seed) for name in AGENTS}
        self.encoding = Encoding(rules, self.rng.choice(["planned", "atomic"]))
        self.keys = self.rng.integers(1 << 62, size=hands)
        self.tables = self._dealt(logged=True)
        self.seated = self.rng.choice(len(PLAYERS), (hands, rules.players), p=SHARES)
        self.changing = self.rng.random(hands) < 0.25

    def _dealt(self, logged):
        tables = Tables(self.rules, len(self.keys), logged=logged)
        tables.deal(tables.everyone(), self.keys)
        return tables

    def _record(self, index):
        return record_of(self.rules, self.tables.rows[index], self.tables.moves(index))

    def _require(self, failed, problem):
        assert not len(failed), f"{problem}: {json.dumps(self._record(failed[0]))}"

    def _twice(self, work, which):
        """What a kernel makes of these tables must not depend on what its memory last held."""
        results = []
        for _ in range(2):
            scratch()[:] = self.rng.integers(-(1 << 63), 1 << 63)
            results.append(work(self.tables.know(which)))
        differs = (results[0] != results[1]).reshape(len(which), -1).any(axis=1)
        self._require(which[differs], "scratch memory was read before it was written")

    def _step(self, which):
        tables = self.tables
        self._twice(lambda seats: np.hstack(self.encoding.encode(seats)), which[:TWICE])
        players = self.seated[which, tables.column("seat")[which]]
        anyone = self.rng.choice(len(PLAYERS), len(which), p=SHARES)
        players = np.where(self.changing[which], anyone, players)
        for player, name in enumerate(PLAYERS):
            chosen = which[players == player]
            if name == "atomic":
                tables.make_room()
                key, legal = self.rng.integers(1 << 62), np.empty(MAX_LEGAL, np.int64)
                step_at_random(
                    tables.rows, chosen, key, legal, tables.log, tables.log_lengths, scratch()
                )
            elif len(chosen):
                self._twice(self.agents[name].decide, chosen[:TWICE])
                tables.step(chosen, self.agents[name].decide(tables.know(chosen)))

    def play(self):
        tables = self.tables
        for _ in range(STEPS_A_TURN * self.rules.max_turns + OTHER_STEPS):
            which = tables.playing()
            if not len(which):
                break
            before = tables.log_lengths[which]
            self._step(which)
            self._require(which[tables.log_lengths[which] == before], "a seat had no move")
            unsound = first_unsound(tables.rows, which, tables.log, tables.log_lengths)
            self._require([unsound] if unsound >= 0 else [], "the tiles do not add up")
        self._require(tables.playing(), "the hand does not end")

    def replay(self, as_text):
        """Check every move of every hand anew; `as_text` of the hands go through JSON as well."""
        tables, again = self.tables, self._dealt(logged=False)
        replay, rows = ENGINES[self.rules.game].replay, as_array(again.rows)
        faults = [replay(rows[at : at + 1], tables.moves(at))[1] for at in range(len(tables))]
        self._require(np.flatnonzero(faults), "an illegal move was played")
        different = as_array(again.rows) != as_array(tables.rows)
        self._require(np.flatnonzero(different), "the replay ends at another table")
        for index in range(min(as_text, len(tables))):
            record = self._record(index)
            assert Game.from_record(json.loads(json.dumps(record))).record() == record, record

    def ends(self):
        return Counter(END_NAMES[end] for end in self.tables.column("end").tolist())
