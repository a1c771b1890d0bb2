"""Steps drawn from a choice, for each way of picking who revises."""

import numpy as np

from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.jit import inlined
from equisel.numerics.random import Stream
from equisel.rules.choice import Choice, Slate, new_slate
from equisel.rules.dynamics import Dynamics
from equisel.rules.pool import pooled_law


@inlined
def write_law(play: Play, mover: int, choice: Choice, beta: float, slate: Slate) -> int:
    """Write the law of the mover's choices to the slate, and return how many there are."""
    count, current = np.int64(play.choices(mover)), 0
    for option in range(count):
        action = np.int64(play.choice(mover, option))
        slate.gains[option] = play.payoff(mover, action)
        if action == play.action(mover):
            current = option
    choice.law(slate.menu(count, current, np.int64(play.most_choices(mover))), beta, slate)
    return count


@inlined
def draw_option(slate: Slate, count: int, beta: float, stream: Stream) -> int:
    left, last = stream.uniform(), 0
    for option in range(count):
        probability = slate.probability(option, beta)
        if probability > 0:
            left, last = left - probability, option
            if left < 0:
                break
    return last


class OneReviser(Dynamics):
    choice: Choice
    slate: Slate

    def step(self, stream: Stream, beta: float) -> bool:
        mover = self.play.mover_of(stream.below(self.play.players()))
        count = write_law(self.play, mover, self.choice, beta, self.slate)
        action = np.int64(self.play.choice(mover, draw_option(self.slate, count, beta, stream)))
        if action == self.play.action(mover):
            return False
        self.play.move(mover, action)
        return True


class Simultaneous(Dynamics):
    choice: Choice
    slate: Slate
    rate: float
    planned: Longs

    def step(self, stream: Stream, beta: float) -> bool:
        play, moves = self.play, 0
        for mover in range(play.movers()):
            if play.copies(mover) == 0:
                continue
            count = write_law(play, mover, self.choice, beta, self.slate)
            for _ in range(play.copies(mover)):
                if stream.uniform() < self.rate:
                    action = play.choice(mover, draw_option(self.slate, count, beta, stream))
                    if action != play.action(mover):
                        self.planned[moves, 0], self.planned[moves, 1] = mover, action
                        moves += 1
        for move in range(moves):
            play.move(self.planned[move, 0], self.planned[move, 1])
        return moves > 0


class Pooled(Dynamics):
    choice: Choice
    slate: Slate
    copies: Floats
    moves: Longs

    def step(self, stream: Stream, beta: float) -> bool:
        play, count = self.play, 1
        self.slate.gains[0] = 0.0
        for mover in range(play.movers()):
            if play.copies(mover) == 0:
                continue
            own = play.payoff(mover, np.int64(play.action(mover)))
            for option in range(play.choices(mover)):
                action = np.int64(play.choice(mover, option))
                if action != play.action(mover):
                    self.slate.gains[count] = self.slate.gain(play.payoff(mover, action), own)
                    self.copies[count] = play.copies(mover)
                    self.moves[count, 0], self.moves[count, 1] = mover, action
                    count += 1
        pooled_law(self.choice, count, self.copies, beta, self.slate)
        drawn = draw_option(self.slate, count, beta, stream)
        if drawn > 0:
            play.move(self.moves[drawn, 0], self.moves[drawn, 1])
        return drawn > 0


def one_reviser(game: Game, choice: Choice) -> Dynamics:
    return OneReviser(game.play(), choice, new_slate(max(game.shape), game.scale))


def simultaneous(game: Game, choice: Choice, rate: float) -> Dynamics:
    planned = np.zeros((game.states.players, 2), dtype=np.int64)
    slate = new_slate(max(game.shape), game.scale)
    return Simultaneous(game.play(), choice, slate, rate, planned)


def pooled(game: Game, choice: Choice) -> Dynamics:
    options = sum(game.shape)
    moves = np.zeros((options, 2), dtype=np.int64)
    return Pooled(game.play(), choice, new_slate(options, game.scale), np.ones(options), moves)
