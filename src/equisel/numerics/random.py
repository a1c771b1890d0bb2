"""Random streams that kernels inline.

The generator is Chris Doty-Humphrey's SFC64, bit for bit as NumPy's, and it is seeded through
`SeedSequence`: run k of a seed gets the same stream on any thread or machine.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from equisel.numerics.record import Record


@intrinsic
def _wide_product(context: Any, left: Any, right: Any) -> Any:
    """The high and the low 64 bits of a product."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, wide = ir.IntType(64), ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        halves = [
            builder.trunc(builder.lshr(product, wide(64)), word),
            builder.trunc(product, word),
        ]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), generate


class Stream(Record):
    words: NDArray[np.uint64]

    def bits(self) -> np.uint64:
        a, b, c, counter = self.words[0], self.words[1], self.words[2], self.words[3]
        result = a + b + counter
        self.words[0] = b ^ (b >> np.uint64(11))
        self.words[1] = c + (c << np.uint64(3))
        self.words[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + result
        self.words[3] = counter + np.uint64(1)
        return result

    def uniform(self) -> float:
        """In [0, 1)."""
        return float(np.int64(self.bits() >> np.uint64(11))) * 2.0**-53

    def below(self, count: int) -> int:
        """Uniform on range(count), to within count / 2**64."""
        return int(np.int64(_wide_product(self.bits(), np.uint64(count))[0]))


def stream(seed: int | None, run: int = 0) -> Stream:
    sequence = np.random.SeedSequence(seed, spawn_key=(run,))
    return Stream(np.random.SFC64(sequence).state["state"]["state"])
