"""Who may write a swap chain's buffers, and when."""

import numpy as np

from queuescope.arrays import groups, longs, pick
from queuescope.columns import NONE
from queuescope.rules.registry import rule
from queuescope.sim.accesses import WRITES
from queuescope.sim.checks import Unknown, Verdicts, Violations
from queuescope.sim.review import FINISHED, Review


class _BackBufferWrites:
    """Each submitted command that writes a back buffer."""

    def __init__(self, review: Review) -> None:
        run, accesses = review.run, review.accesses
        chain_of = np.full(len(run.calls.objects), NONE)
        chain_of[list(run.world.back_buffers)] = [chain.id for chain in run.world.back_buffers.values()]
        rows = np.flatnonzero((chain_of[accesses.resource] != NONE) & (accesses.segment != NONE) & accesses.are(WRITES))
        self.buffer, self.event = accesses.resource[rows], accesses.events[rows]
        self.chain = chain_of[self.buffer]
        ops = [op for segment in accesses.segment[rows].tolist() if (op := run.tree.segments[segment][0])]
        self.queue, self.submit = longs(op.queue.id for op in ops), longs(op.call for op in ops)
        self.unknown: Verdicts = [
            Unknown("a swap chain's creation, and so its buffers and queue, is not in the input")
            for chain in run.world.chains.values()
            if chain.queue == NONE
        ]


@rule("error", FINISHED, platform="pc", sources="SC BR", messages="EXECUTECOMMANDLISTS_WRONGSWAPCHAINBUFFERREFERENCE")
def back_buffer_wrong_queue(review: Review) -> Verdicts:
    """A list that writes a back buffer is submitted to a queue other than its swap chain's.

    Why it matters: On PC, only the queue that the swap chain was created with may write its buffers.

    In the simulation: The list runs.

    Fix: Let the other queue write a texture of your own, and copy that to the back buffer on the chain's queue.

    Wrong:

        back = device.CreateSwapChain("back", gfx).GetBuffer(0)
        post = new_list("post", COMPUTE)
        post.CopyResource(back, device.CreateTexture("graded"))
        submit(compute, post)

    Right:

        back = device.CreateSwapChain("back", gfx).GetBuffer(0)
        scene.CopyResource(back, device.CreateTexture("graded"))
        submit(gfx, scene)
    """
    writes, chains = _BackBufferWrites(review), review.run.world.chains
    own = longs(chains[chain].queue for chain in writes.chain.tolist())
    rows = np.flatnonzero((own != writes.queue) & (own != NONE))
    found = Violations(
        lambda say, nth: (
            f"{say.work(int(writes.event[rows[nth]]))} writes back buffer "
            f"{say.name(writes.buffer[rows[nth]])}, but only {say.thing(own[rows[nth]])}, on which "
            f"{say.thing(writes.chain[rows[nth]])} was created, may"
        ),
        writes.submit[rows],
        writes.buffer[rows],
        writes.event[rows],
    )
    return [found, *writes.unknown]


@rule("error", FINISHED, platform="pc", sources="BR", messages="EXECUTECOMMANDLISTS_WRONGSWAPCHAINBUFFERREFERENCE")
def back_buffer_not_current(review: Review) -> Verdicts:
    """A list is submitted that writes a back buffer other than the current one.

    Why it matters: The other buffers are on screen or waiting to be. An index that the program counts for itself goes
    wrong after `ResizeBuffers`, or after a frame that was not presented.

    In the simulation: The list runs.

    Fix: Ask `GetCurrentBackBufferIndex` in every frame, and submit the frame's lists before its `Present`.

    Wrong:

        chain = device.CreateSwapChain("back", gfx)
        chain.Present()
        scene.CopyResource(chain.GetBuffer(0), device.CreateTexture("graded"))
        submit(gfx, scene)

    Right:

        chain = device.CreateSwapChain("back", gfx)
        chain.Present()
        scene.CopyResource(chain.GetBuffer(chain.GetCurrentBackBufferIndex()), device.CreateTexture("graded"))
        submit(gfx, scene)
    """
    writes, order = _BackBufferWrites(review), review.run.ordered.order
    current = np.full(len(writes.buffer), NONE)
    for chain, own in groups(writes.chain):
        made, buffers = np.array(review.run.world.chains[chain].history).T
        current[own] = pick(buffers, np.searchsorted(order[made], order[writes.submit[own]]) - 1)
    rows = np.flatnonzero((current != writes.buffer) & (current != NONE))
    found = Violations(
        lambda say, nth: (
            f"{say.work(int(writes.event[rows[nth]]))} writes back buffer "
            f"{say.name(writes.buffer[rows[nth]])}, but the current buffer of {say.thing(writes.chain[rows[nth]])} is "
            f"{say.name(current[rows[nth]])} when it is submitted"
        ),
        writes.submit[rows],
        writes.buffer[rows],
        writes.event[rows],
    )
    return [found, *writes.unknown]
