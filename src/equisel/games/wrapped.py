"""A run of one game, seen through another."""

from equisel.games.play import Play


class WrappedPlay(Play):
    """Does as `inner` does, whose `state` it shares. A subclass overrides what differs."""

    inner: Play

    def payoff(self, mover: int, action: int) -> float:
        return self.inner.payoff(mover, action)

    def move(self, mover: int, action: int) -> None:
        self.inner.move(mover, action)

    def reset(self) -> None:
        self.inner.reset()

    def welfare(self) -> float:
        return self.inner.welfare()

    def potential(self) -> float:
        return self.inner.potential()

    def influences(self, mover: int) -> int:
        return self.inner.influences(mover)

    def influenced(self, mover: int, number: int) -> int:
        return self.inner.influenced(mover, number)
