import dataclasses
import pickle

import numpy as np
import pytest

from equisel.numerics.jit import kernel
from equisel.numerics.record import Record


class Counter(Record):
    total: np.ndarray

    def step(self):
        return 1

    def add(self, times):
        self.total[0] += times * self.step()

    def add_either(self, first, one, other):
        self.add(one if first else other)


class Doubler(Counter):
    def step(self):
        return 2


class Pair(Record):
    left: Counter
    right: Counter


def count(pair, first):
    pair.left.add_either(first, 3, 50)
    pair.right.add_either(not first, 3, 50)
    return pair.left.total[0], pair.right.total[0]


@pytest.mark.parametrize("run", [count, kernel(count)], ids=["in Python", "in a kernel"])
def test_methods_follow_the_class_and_take_conditional_arguments(run):
    pair = Pair(Counter(np.zeros(1)), Doubler(np.zeros(1)))
    assert run(pair, True) == (3, 100)
    assert run(pair, False) == (53, 106)
    assert (pair.left.total[0], pair.right.total[0]) == (53, 106)
    assert run(pickle.loads(pickle.dumps(pair)), True) == (56, 206)


def test_a_record_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Counter(np.zeros(1)).total = np.ones(1)


def test_a_class_defined_again_gets_its_own_code():
    read, found = kernel(lambda record: record.value()), []
    for number in (1, 2):

        class Constant(Record):
            unused: int

            def value(self, number=number):
                return number

        found.append(read(Constant(0)))
    assert found == [1, 2]


def test_records_of_one_class_are_typed_by_their_own_arrays():
    read, numbers = kernel(lambda counter: counter.total[1]), np.arange(6.0)
    assert read(Counter(numbers)) == 1
    assert read(Counter(numbers[::2])) == 2
    assert read(Counter(3 * numbers.astype(np.int32))) == 3
