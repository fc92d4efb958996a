"""Where the bit-sliced kernel finds its votes: in lists for sparse graphs, in a grid for dense."""

from typing import NamedTuple, Protocol

import numpy as np

from tickbit.engine.counting import tally
from tickbit.engine.jit import Index, compiled_protocol
from tickbit.engine.memory import gather, load, prefetch
from tickbit.engine.vectors import WORDS, Pointer, Vector, full
from tickbit.model.arrays import Floats, Integers, Words

LOOKAHEAD = 16  # votes are prefetched this far ahead, so their list is this much longer


@compiled_protocol
class Roll(Protocol):
    """The votes of every vector, numbered through from one vector to the next."""

    def vote(self, state: Words, first: Index, position: Index) -> Vector:
        """Vote number `position`, of the vector whose votes start at `first`."""

    def dissent(self, vector: int, state: Words, planes: Pointer, held: int, totals: Floats) -> int:
        """`tally` the votes against a vector's spins, where the energy is counted that way."""


class VoteLists(NamedTuple):
    """Each site has its own list of voters."""

    offsets: Integers  # into a state, as `gather` takes them

    def vote(self, state: Words, first: Index, position: Index) -> Vector:
        prefetch(state, self.offsets, position + LOOKAHEAD)
        return gather(state, self.offsets, position)

    def dissent(self, vector: int, state: Words, planes: Pointer, held: int, totals: Floats) -> int:
        return held


class VoteGrid(NamedTuple):
    """All sites hear the same voters, so one word serves the eight sites of a vector.

    Where a site has no bond to a voter it gets a constant instead, 0 and 1 in turn.
    """

    voters: Integers  # offsets into a state
    listening: Integers  # for each vote, the offset in `words` of the sites that hear it
    negating: Integers  # and of those that negate it
    words: Words  # every set of sites, as a vector whose words are all ones or all zeros

    def vote(self, state: Words, first: Index, position: Index) -> Vector:
        at = np.uint64(position)
        spins = full(WORDS, state[self.voters[at - np.uint64(first)]])
        heard = spins & load(self.words, np.int64(self.listening[at]), WORDS)
        return heard ^ load(self.words, np.int64(self.negating[at]), WORDS)

    def dissent(self, vector: int, state: Words, planes: Pointer, held: int, totals: Floats) -> int:
        first, own = vector * len(self.voters), load(state, vector * WORDS, WORDS)
        against = Dissent(Votes(state, self, first), own)
        return tally(planes, held, against, first, first + len(self.voters), totals)


class Votes(NamedTuple):
    """One vector's votes in one state."""

    state: Words
    roll: Roll
    first: Index

    def fetch(self, position: int) -> Vector:
        return self.roll.vote(self.state, self.first, position)


class Dissent(NamedTuple):
    """Where votes differ from the spins that they are cast on."""

    votes: Votes
    spins: Vector

    def fetch(self, position: int) -> Vector:
        return self.votes.fetch(position) ^ self.spins


class Bonds(NamedTuple):
    """Where the two ends of each bond differ."""

    state: Words
    heads: Integers
    tails: Integers

    def fetch(self, position: int) -> Vector:
        return gather(self.state, self.heads, position) ^ gather(self.state, self.tails, position)
