"""How thin a sparse graph is, and an order of its nodes that shows it."""

from typing import Any

import numpy as np

from gtsolve.native import Ints


def narrow_order(graph: Any) -> Ints:
    """The nodes of a sparse matrix by reverse Cuthill-McKee, which keeps neighbours close."""
    return _order(*_undirected(graph))


def _order(links: Any, is_hub: Any) -> Ints:
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    rest = np.flatnonzero(~is_hub)
    # A node that much of the graph leads to would put all of it within two links.
    if len(rest):
        rest = rest[reverse_cuthill_mckee(links[rest][:, rest], symmetric_mode=True)]
    return np.append(rest, np.flatnonzero(is_hub))


def envelope(graph: Any) -> float:
    """About how many entries the LU factors of a matrix with this pattern have."""
    links, is_hub = _undirected(graph)
    place = np.argsort(_order(links, is_hub))
    earliest = np.minimum.reduceat(place[links.indices], links.indptr[:-1])
    return float((2 * (place - earliest) + 1).sum())


def _undirected(graph: Any) -> tuple[Any, Any]:
    """Links both ways and to each node itself, and which nodes have very many."""
    from scipy.sparse import eye_array

    links = graph.astype(bool)
    links = (links + links.T + eye_array(graph.shape[0], dtype=bool)).tocsr()
    return links, np.diff(links.indptr) > 10 * np.sqrt(graph.shape[0])
