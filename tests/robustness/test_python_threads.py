"""Python's threads share the runtime's caches, and each other's tensors."""

import pickle
import queue
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import opwright as ow

pytestmark = pytest.mark.threaded


@pytest.fixture(autouse=True)
def _switch_often():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def test_eight_threads_borrow_convert_and_free_what_the_others_made():
    shared = ow.tensor(np.arange(40_000, dtype=np.int32))
    made = queue.SimpleQueue()
    made.put((shared[:1], 1))

    def work(seed):
        for size in np.random.default_rng(seed).choice([*range(1, 25), 9000, 40_000], 150).tolist():
            kind = [np.from_dlpack, torch.from_dlpack, ow.from_dlpack][size % 3]
            result = ow.to(kind(shared[:size]), ow.float64)
            made.put((ow.from_dlpack(result), size))
            theirs, count = made.get()
            assert np.array_equal(pickle.loads(pickle.dumps(theirs)), np.arange(count))
            if size == 1:
                ow.empty_cache()

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(work, range(8)))
