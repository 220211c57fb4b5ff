"""Games from and for other libraries: OpenSpiel, PettingZoo, Gymnasium, nashpy and QuantEcon."""

from gtsolve.bridges.games import from_gymnasium, from_openspiel, from_pettingzoo, to_pettingzoo
from gtsolve.bridges.matrices import from_nashpy, from_quantecon, to_nashpy, to_quantecon

__all__ = [
    "from_gymnasium",
    "from_nashpy",
    "from_openspiel",
    "from_pettingzoo",
    "from_quantecon",
    "to_nashpy",
    "to_pettingzoo",
    "to_quantecon",
]
