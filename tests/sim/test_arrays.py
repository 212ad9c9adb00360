import numpy as np

from queuescope.arrays import pick
from queuescope.columns import constant


def test_picking_from_a_constant_column_does_not_copy_it():
    assert pick(constant(7, 2**50, np.int32), np.array([3, -1, 2**49]), 0).tolist() == [7, 0, 7]
