"""Games made from other games."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, product
from math import prod
from numbers import Integral
from typing import Any

import numpy as np

from gtsolve.errors import InputError, unknown
from gtsolve.games import END, Dynamics, Policy, StageGame, StochasticGame, as_stochastic, inputs
from gtsolve.games.building import legal_cells
from gtsolve.games.choices import as_strategy
from gtsolve.games.dynamics import offsets
from gtsolve.limits import require_memory
from gtsolve.native import Floats, Ints, Matrix
from gtsolve.planning.policies import as_policy, play_of, tabulated
from gtsolve.planning.process import expected_rewards
from gtsolve.solving import Solution

Game = StageGame | StochasticGame


def repeated(
    game: StageGame, memory: int = 1, *, discount: Any, horizon: int | None = None
) -> StochasticGame:
    """`game` played again and again by players who remember the last `memory` rounds.

    A state is a tuple of the remembered joint actions, oldest first. Play starts at `()`.
    """
    if not isinstance(game, StageGame):
        raise InputError(f"repeated needs a StageGame, not a {type(game).__name__}.")
    memory, cells = inputs.whole_number(memory, "memory", least=0), prod(game.shape)
    most = 2 * cells ** min(memory, 64) + memory
    size = most * (cells * (48 + 8 * game.n_players) + 8 * memory + 200)
    require_memory(size, f"A game of {cells:,} joint actions repeated with memory {memory:,}")
    counts = cells ** np.arange(memory + 1)
    first = offsets(counts)
    # A history is a number in base `cells`, and a full one forgets its leading digit.
    after = np.concatenate(
        [
            first[min(length + 1, memory)] + np.arange(count * cells) % counts[-1]
            for length, count in enumerate(counts)
        ]
    )
    rewards = np.tile(game.payoffs.reshape(game.n_players, -1).T, (first[-1], 1))
    rounds = list(product(*game.actions))
    return StochasticGame(
        Dynamics(np.arange(len(after) + 1), after, np.ones(len(after)), rewards),
        [np.ones((first[-1], size), bool) for size in game.shape],
        discount=discount,
        start=0,
        horizon=horizon,
        states=[past for length in range(memory + 1) for past in product(rounds, repeat=length)],
        players=game.players,
        actions=game.actions,
        title=f"{game.title or 'Stage game'} with memory {memory}",
    )


def unrolled(game: StochasticGame) -> StochasticGame:
    """A game with a horizon as one without, whose states are `(step, state)`."""
    if not isinstance(game, StochasticGame) or not game.horizon:
        raise InputError("unrolled needs a StochasticGame with a horizon.")
    steps, states, old = game.horizon, game.n_states, game.dynamics
    size = steps * (len(old.next_state) * (48 + 8 * game.n_players) + 300 * states)
    require_memory(size, f"A game of {states:,} states unrolled over {steps:,} steps")
    later = np.arange(1, steps + 1)[:, None]
    after = np.where(
        (old.next_state == END) | (later == steps), END, later * states + old.next_state
    )
    dynamics = Dynamics(
        offsets(np.tile(np.diff(old.outcome_start), steps)),
        after.ravel(),
        np.tile(old.probability, steps),
        np.tile(old.rewards, (steps, 1)),
    )
    return game.replace(
        dynamics=dynamics,
        legal=[np.tile(mask, (steps, 1)) for mask in game.legal],
        start=np.pad(game.start, (0, (steps - 1) * states)),
        terminal=np.tile(game.terminal, steps),
        states=list(product(range(steps), game.states)),
        horizon=None,
        board=None,
    )


def teams(game: Game, groups: Sequence[Sequence[int | str]]) -> Any:
    """Merge each group of players, by index or name, into one that gets the sum of their rewards.

    A team's action is a tuple of its members' actions. A stage game stays a stage game.
    """
    model = as_stochastic(game)
    members = _partition(model, groups)
    if any(np.ptp(model.discounts[team]) for team in members):
        raise InputError("The members of a team need the same discount.")
    cells = _cells_in_order(model, list(chain(*members)))
    dynamics = _gathered(model, cells, np.ones(len(cells)), np.arange(len(cells) + 1))
    rewards = np.stack([dynamics.rewards[:, team].sum(axis=1) for team in members], axis=1)
    labels = [[model.actions[player] for player in team] for team in members]
    merged = model.replace(
        dynamics=dynamics._replace(rewards=rewards),
        legal=[
            legal_cells([model.legal[player] for player in team]).reshape(model.n_states, -1)
            for team in members
        ],
        discount=[model.discounts[team[0]] for team in members],
        players=[" + ".join(model.players[player] for player in team) for team in members],
        actions=[each[0] if len(each) == 1 else list(product(*each)) for each in labels],
        board=None,
    )
    return _like(game, merged)


def hold(game: Game, policies: Mapping[int | str, Any]) -> Any:
    """The game that is left to the others when some players, by index or name, keep to a policy.

    Each policy is an action's label, probabilities, a function `policy(state, player)`, or a
    `Policy`, `Solution`, `Plan` or run from which the player's part is taken. A stage game stays a
    stage game.
    """
    model = as_stochastic(game)
    if not isinstance(policies, Mapping):
        raise InputError(f"hold needs a dict from players to their policies, not {policies!r}.")
    held = {_player(model, name): policy for name, policy in policies.items()}
    free = [player for player in range(model.n_players) if player not in held]
    if not free or len(held) < len(policies):
        raise InputError("hold needs each player named at most once, and one left free to choose.")
    # With the free players mixing evenly, a cell's chance is proportional to the others' part.
    strategies = list(Policy.uniform(model).strategies)
    for player, policy in held.items():
        strategies[player] = _strategy(model, player, policy)
    if (together := Policy.of(model, strategies)).horizon:
        raise InputError("hold needs policies that do not depend on time. Unroll the game first.")
    cells = _cells_in_order(model, [*free, *held])
    choices = model.action_counts[:, free].prod(axis=1)
    weights = play_of(model, together).chances(model.n_cells)[cells]
    weights *= np.repeat(choices, np.diff(model.cell_start))
    blocks = offsets(np.repeat(np.diff(model.cell_start) // choices, choices))
    used = np.flatnonzero(weights)
    dynamics = _gathered(model, cells[used], weights[used], used.searchsorted(blocks))
    left = model.replace(
        dynamics=dynamics._replace(rewards=dynamics.rewards[:, free]),
        legal=[model.legal[player] for player in free],
        discount=model.discounts[free],
        players=[model.players[player] for player in free],
        actions=[model.actions[player] for player in free],
        board=None,
    )
    return _like(game, left)


def _player(game: StochasticGame, given: Any) -> int:
    if isinstance(given, Integral) and 0 <= int(given) < game.n_players:
        return int(given)
    if isinstance(given, str) and given in game.players:
        return game.players.index(given)
    raise unknown("player", given, [*game.players, *range(game.n_players)])


def _partition(game: StochasticGame, groups: Any) -> list[list[int]]:
    def is_list(given: Any) -> bool:
        return isinstance(given, Iterable) and not isinstance(given, str)

    if is_list(groups) and all(map(is_list, groups := list(groups))):
        members = [[_player(game, each) for each in group] for group in groups]
        if all(members) and sorted(chain(*members)) == list(range(game.n_players)):
            return members
    raise InputError(f"Teams are lists that have each player exactly once, not {groups!r}.")


def _strategy(game: StochasticGame, player: int, policy: Any) -> Matrix:
    if isinstance(getattr(policy, "policy", policy), Policy | Solution):
        return as_policy(game, policy).strategies[player]
    if callable(policy):
        return tabulated(game, policy, player)
    if isinstance(policy, list | np.ndarray):
        return inputs.numbers(policy, f"The policy of {game.players[player]}")
    return as_strategy(policy, game.actions[player], f"The policy of {game.players[player]}")


def _cells_in_order(game: StochasticGame, players: list[int]) -> Ints:
    """The game's cells as they would be listed if the players came in this order."""
    legal = legal_cells(game.legal)
    numbers = legal.cumsum().reshape(legal.shape) - 1
    axes = [0, *(player + 1 for player in players)]
    return numbers.transpose(axes)[legal.transpose(axes)]


def _gathered(game: StochasticGame, cells: Ints, weights: Floats, starts: Ints) -> Dynamics:
    """New cells, each with the weighted outcomes of the old `cells` from its entry in `starts`."""
    old = game.dynamics
    sizes = np.diff(old.outcome_start)[cells]
    firsts = offsets(sizes)
    require_memory(firsts[-1] * (32 + 16 * game.n_players), f"A game of {firsts[-1]:,} transitions")
    outcomes = np.arange(firsts[-1]) + np.repeat(old.outcome_start[cells] - firsts[:-1], sizes)
    chances = old.probability[outcomes] * np.repeat(weights, sizes)
    return Dynamics(firsts[starts], old.next_state[outcomes], chances, old.rewards[outcomes])


def _like(original: Game, game: StochasticGame) -> Game:
    if isinstance(original, StochasticGame):
        return game
    payoffs = expected_rewards(game).reshape(game.n_players, *game.shape)
    return StageGame(payoffs, players=game.players, actions=game.actions, title=game.title)
