"""Parts of a game that play cannot leave, such as an absorbing state.

An episode there would never end, and the rest of the game would go unlearned.
"""

from weakref import WeakKeyDictionary

import numpy as np

from gtsolve.games import StochasticGame
from gtsolve.native import Ints

_STEPS_PER_STATE = 50
_known: WeakKeyDictionary[StochasticGame, Ints] = WeakKeyDictionary()


def trap_lengths(game: StochasticGame) -> Ints:
    """By state, the length at which an episode there is cut off, or 0. Empty without traps."""
    if game not in _known:
        _known[game] = _find(game) if game.n_states > 1 else np.zeros(0, int)
    return _known[game]


def _find(game: StochasticGame) -> Ints:
    """A trap is a strongly connected set of states with no way out, and not all the starts."""
    from scipy.sparse import csgraph

    moves = game.successors()
    count, component = csgraph.connected_components(moves, connection="strong")
    sources = np.repeat(component, np.diff(moves.indptr))
    is_trap = np.ones(count, bool)
    is_trap[sources[sources != component[moves.indices]]] = False
    is_trap[component[-1]] = False  # the end
    if len(starts := np.unique(component[:-1][game.start > 0])) == 1:
        is_trap[starts] = False
    lengths = (is_trap * np.bincount(component) * _STEPS_PER_STATE)[component[:-1]]
    return lengths if lengths.any() else lengths[:0]
