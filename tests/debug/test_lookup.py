import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from queuescope.debug.index import gather
from queuescope.debug.lookup import Lookup


@given(st.integers(0, 2**32 - 1), st.integers(0, 700), st.integers(-1, 110))
def test_a_search_finds_what_a_scan_would(seed, count, value):
    random = np.random.default_rng(seed)
    starts = random.integers(0, 100, count)
    rows = np.flatnonzero(random.random(count) < 0.8)
    assert Lookup(starts[rows], rows)[value].tolist() == [row for row in rows if starts[row] == value]


@given(st.lists(st.booleans(), min_size=8, max_size=8), st.lists(st.integers(-1, 7), max_size=20))
def test_gathering_is_indexing(mask, column):
    assert gather(np.array(mask), np.array(column, np.int32)).tolist() == [mask[each] for each in column]
