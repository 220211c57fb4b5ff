"""What ties the logit equations of a stochastic game's states together: their values.

A state's payoffs are its rewards plus the discounted values of the states that may follow. With
each state's own block of the Jacobian factorised, its strategies can be eliminated. That leaves one
unknown for each state and player, in a system as sparse as the graph of the transitions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gtsolve.games import END, StochasticGame
from gtsolve.games.dynamics import offsets
from gtsolve.limits import require_memory
from gtsolve.native import Cube, Floats, Ints, Matrix, Struct, compiled, inlined, window
from gtsolve.numerics import lu
from gtsolve.numerics.graphs import envelope
from gtsolve.numerics.logit_layout import lay_out, storage
from gtsolve.numerics.logit_system import System, block_of, slots_of, visit

_ALWAYS_DENSE = 250  # unknowns, below which a sparse factorisation costs more than it saves
_DENSE_SHARE = 0.7  # of a matrix that its factors may fill before dense arithmetic is faster
# The diagonal seldom needs pivoting away from, so an ordering for a symmetric pattern fills least.
_SPARSE_OPTIONS: dict[str, Any] = {
    "permc_spec": "MMD_AT_PLUS_A",
    "diag_pivot_thresh": 0.01,
    "relax": 1,
    "panel_size": 4,
}


class Links(Struct):
    """The graph of the states. A **link** joins a state to itself or to one that may follow it."""

    link_start: Ints
    """By state."""
    target: Ints
    """By link."""
    outcome_start: Ints
    """By cell. Outcomes that end the game are left out."""
    link: Ints
    probability: Floats
    """These two are by outcome."""
    rewards: Matrix
    """By cell and player."""
    discounts: Floats

    reach_start: Ints
    reach: Floats
    """By state, slot and link: the discounted chance that the slot's action takes the link."""
    entries: Cube
    """By link and two players: the matrix of the values' equations."""
    changes: Matrix
    """Their right-hand sides and then their solutions, for `newton` and for `slope`, by agent."""
    scratch: Matrix


class CoupledSystem:
    """The `system` of a game, with `rewards` by cell and player in place of the game's own."""

    def __init__(self, game: StochasticGame, rewards: Matrix, poll: Callable[[int], object]):
        states, players = game.action_counts.shape
        sizes = game.action_counts.sum(axis=1) + players
        job = f"A general-sum game of {states:,} states and {game.n_cells:,} joint actions"
        floats, integers = storage(states, players, int(sizes.sum()), int(sizes @ sizes))
        require_memory(8 * (floats + integers + rewards.size + 8 * len(game.dynamics[1])), job)
        self._links = links = _links_of(game)
        self._size = states * players
        reach_start = offsets(np.diff(links.link_start) * sizes)
        fill = players**2 * envelope(_graph_of(links))
        self._is_dense = self._size <= _ALWAYS_DENSE or fill > _DENSE_SHARE * self._size**2
        matrix = self._size**2 if self._is_dense else 3 * fill
        self.effort: float = self._size**3 if self._is_dense else 8 * fill**2 / self._size
        """What one factorisation costs, in about the floating-point operations of LAPACK."""
        require_memory(
            8 * (floats + reach_start[-1] + 4 * players**2 * len(links.target) + matrix), job
        )

        links.rewards, links.discounts = rewards, game.discounts
        links.reach_start, links.reach = reach_start, np.empty(reach_start[-1])
        links.entries = np.empty((len(links.target), players, players))
        links.changes, links.scratch = np.empty((2, self._size)), np.empty((2, sizes.max()))
        self._storage = np.empty(floats), np.empty(integers, np.int64)
        self.system: System = System(
            payoffs=np.empty(rewards.size),
            coupled=True,
            revalue=lambda _: _revalue(self.system, links),
            couple=lambda _: self._couple(),
            poll=poll,
        )
        lay_out(self.system, game.action_counts, *self._storage)

    def _couple(self) -> None:
        system, links = self.system, self._links
        _eliminate_strategies(system, links)
        if np.isfinite(links.entries).all():
            system.sign *= self._solve_dense() if self._is_dense else self._solve_sparse()
        else:
            links.changes[:] = np.nan
        _restore_strategies(system, links)

    def _solve_dense(self) -> float:
        """Solve for `changes`, and give the sign of the determinant."""
        from scipy.linalg import lapack

        links = self._links
        states, players = len(links.link_start) - 1, len(links.discounts)
        matrix = np.zeros((states, players, states, players))
        _spread(links, matrix)
        # LAPACK reads by columns, so it factorises the transpose, and needs no copy for that.
        factors, swaps, _ = lapack.dgetrf(matrix.reshape(self._size, -1).T, overwrite_a=True)
        links.changes[:] = lapack.dgetrs(factors, swaps, links.changes.T, trans=1)[0].T
        return _sign(factors.diagonal(), np.count_nonzero(swaps != np.arange(self._size)))

    def _solve_sparse(self) -> float:
        from scipy.sparse import bsr_array
        from scipy.sparse.linalg import splu

        links = self._links
        matrix = bsr_array((links.entries, links.target, links.link_start)).tocsc()
        try:
            factors = splu(matrix, **_SPARSE_OPTIONS)
        except RuntimeError:  # it is singular, and the tracker will shorten its step
            links.changes[:] = np.nan
            return 1.0
        links.changes[:] = factors.solve(links.changes.T).T
        return _sign(factors.U.diagonal(), _swaps_to_sort(factors.perm_r[factors.perm_c]))


def _sign(pivots: Floats, swaps: Any) -> float:
    return -1.0 if (np.count_nonzero(pivots < 0) + swaps) % 2 else 1.0


def _links_of(game: StochasticGame) -> Links:
    dynamics, states = game.dynamics, np.arange(game.n_states)
    goes_on = (dynamics.next_state != END) & (dynamics.probability > 0)
    outcome_start = offsets(goes_on)[dynamics.outcome_start]
    source = np.repeat(states, np.diff(outcome_start[game.cell_start]))
    pairs = source * len(states) + dynamics.next_state[goes_on]
    pairs, link = np.unique(np.append(pairs, states * (len(states) + 1)), return_inverse=True)
    return Links(
        link_start=offsets(np.bincount(pairs // len(states))),
        target=pairs % len(states),
        outcome_start=outcome_start,
        link=link[: len(source)],
        probability=dynamics.probability[goes_on],
    )


def _graph_of(links: Links) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(links.target), bool), links.target, links.link_start))


@inlined
def _reach_of(system: System, links: Links, state: int) -> Matrix:
    slots = len(block_of(system, state)[0])
    count = links.link_start[state + 1] - links.link_start[state]
    return window(links.reach, links.reach_start[state], (slots, count))


@compiled
def _revalue(system: System, links: Links) -> None:
    """Work out the payoffs from the values, and `reach` from the strategies."""
    players, values = system.players, links.changes[0]
    for agent in range(len(values)):
        values[agent] = system.point[slots_of(system, agent)[1]]
    for index in range(len(links.reach)):
        links.reach[index] = 0.0
    for state in range(len(system.cell_start) - 1):
        first = system.cell_start[state]
        cells = system.cell_start[state + 1] - first
        payoffs = window(system.payoffs, players * first, (players, cells))
        reach, first_link = _reach_of(system, links, state), links.link_start[state]
        for cell in range(cells):
            visit(system, state, cell)
            start, stop = links.outcome_start[first + cell], links.outcome_start[first + cell + 1]
            for player in range(players):
                row = reach[system.cell[player] - system.slot_start[state * players]]
                weight, future = links.discounts[player] * system.others[player], 0.0
                for outcome in range(np.uint64(start), np.uint64(stop)):
                    link, chance = links.link[outcome], links.probability[outcome]
                    agent = links.target[np.uint64(link)] * players + player
                    future += chance * values[np.uint64(agent)]
                    row[np.uint64(link - first_link)] += weight * chance
                reward = links.rewards[first + cell, player]
                payoffs[player, cell] = reward + links.discounts[player] * future


@compiled
def _eliminate_strategies(system: System, links: Links) -> None:
    """Write how each value responds to those that follow it, once its state has adjusted."""
    players = system.players
    for agent in range(links.changes.shape[1]):
        state, player, value = agent // players, agent % players, slots_of(system, agent)[1]
        links.changes[0, agent], links.changes[1, agent] = system.newton[value], system.slope[value]
        (block, swaps), offset = block_of(system, state), system.slot_start[state * players]
        response = window(links.scratch, 0, (len(block),))
        for slot in range(len(block)):
            response[slot] = slot + offset == value
        lu.solve_transposed(block, swaps, response)
        reach, first_link = _reach_of(system, links, state), links.link_start[state]
        for other in range(players):
            first, last = slots_of(system, state * players + other)
            for link in range(reach.shape[1]):
                entry = 1.0 if other == player and links.target[first_link + link] == state else 0.0
                for slot in range(first - offset, last - offset):
                    entry -= response[slot] * reach[slot, link]
                links.entries[first_link + link, player, other] = entry


@compiled
def _restore_strategies(system: System, links: Links) -> None:
    """Add to `newton` and `slope` how each state adjusts to the changes in what follows it."""
    players = system.players
    for state in range(len(system.cell_start) - 1):
        (block, swaps), offset = block_of(system, state), system.slot_start[state * players]
        reach, first_link = _reach_of(system, links, state), links.link_start[state]
        pull = window(links.scratch, 0, (len(block),))
        for side in range(2):
            changes, step = links.changes[side], system.slope if side else system.newton
            for player in range(players):
                first, value = slots_of(system, state * players + player)
                for slot in range(first - offset, value + 1 - offset):
                    total = 0.0
                    for link in range(reach.shape[1]):
                        after = links.target[first_link + link]
                        total += reach[slot, link] * changes[after * players + player]
                    pull[slot] = total
            lu.solve(block, swaps, pull)
            for slot in range(len(block)):
                step[offset + slot] += pull[slot]
            for agent in range(state * players, (state + 1) * players):
                step[slots_of(system, agent)[1]] = changes[agent]


@compiled
def _spread(links: Links, matrix: Any) -> None:
    for state in range(len(matrix)):
        for link in range(links.link_start[state], links.link_start[state + 1]):
            for player in range(matrix.shape[1]):
                for other in range(matrix.shape[1]):
                    entry = links.entries[link, player, other]
                    matrix[state, player, links.target[link], other] = entry


@compiled
def _swaps_to_sort(permutation: Any) -> int:
    swaps = 0
    for place in range(len(permutation)):
        while permutation[place] != place:
            other = permutation[place]
            permutation[place] = permutation[other]
            permutation[other] = other
            swaps += 1
    return swaps
