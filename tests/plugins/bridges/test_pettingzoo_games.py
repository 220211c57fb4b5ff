import numpy as np
import pytest

import gtsolve as gt

pettingzoo = pytest.importorskip("pettingzoo")
spaces = pytest.importorskip("gymnasium.spaces")

EXACTLY = {"learning_rate": 1, "exploration": 1, "seed": 0}


class Shifts(pettingzoo.ParallelEnv):
    """Each agent works for the steps of its shift, sees the time, and earns its action, 1 or 2."""

    def __init__(self, truncates=False, **shifts):
        self.shifts, self.truncates, self.possible_agents = shifts, truncates, list(shifts)

    def action_space(self, agent):
        return spaces.Discrete(2, start=1)

    def reset(self, seed=None, options=None):
        self.time, self.rng = 0, np.random.default_rng(seed)
        self.agents = [agent for agent, shift in self.shifts.items() if 0 in shift]
        return self.observe(self.agents)

    def step(self, actions):
        assert list(actions) == self.agents
        self.time += 1
        self.agents = [agent for agent, shift in self.shifts.items() if self.time in shift]
        over = {agent: agent not in self.agents for agent in [*actions, *self.agents]}
        never = dict.fromkeys(over, False)
        observations, infos = self.observe(over)
        return observations, actions, *((never, over) if self.truncates else (over, never)), infos

    def observe(self, agents):
        seen = np.array(0 if self.truncates else self.time)
        return dict.fromkeys(agents, seen) | {"common": object()}, {agent: {} for agent in agents}


class Masked(Shifts):
    """One action is legal, drawn afresh at every step; the observation does not show which."""

    def __init__(self, in_info):
        super().__init__(solo=range(5))
        self.in_info = in_info

    def step(self, actions):
        assert self.mask[actions["solo"] - 1]
        return super().step(actions)

    def observe(self, agents):
        self.mask = self.rng.permutation(np.array([0, 1], np.int8))
        if self.in_info:
            return {"solo": 0}, {"solo": {"action_mask": self.mask}}
        return {"solo": {"observation": 0, "action_mask": self.mask}}, {"solo": {}}


@pytest.fixture
def rps():
    pytest.importorskip("pygame")
    return "classic/rps-v2"


def test_minimax_q_learns_rock_paper_scissors(rps):
    game = gt.from_pettingzoo(rps, discount=0.5, zero_sum=True)
    run = gt.learn(game, "minimax-q", 10_000, seed=0)
    assert len(run.states) == 10  # the nine last rounds, and the start
    assert run.episodes == 10_000 // 15
    assert np.array(run.policy.strategies) == pytest.approx(1 / 3, abs=0.02)


def test_q_learning_beats_a_rival_who_always_plays_rock(rps):
    game = gt.from_pettingzoo(rps, discount=0.5, state_key=lambda observations: 0, max_cycles=2)
    run = gt.learn(game, [gt.Agent("q-learning", learning_rate=1), gt.Agent.fixed(0)], 500, seed=0)
    assert run.episodes == 250
    assert run.q[0][0] == pytest.approx([1, 2, 0])  # paper wins 1 for ever, past the truncation


@pytest.mark.parametrize(("truncates", "value"), [(False, 2), (True, 4)])
def test_truncation_bootstraps_and_termination_does_not(truncates, value):
    game = gt.from_pettingzoo(Shifts(truncates, a=[0], b=[0]), discount=0.5)
    run = gt.learn(game, "q-learning", 300, **EXACTLY)
    assert run.values == pytest.approx(np.full((1, 2), value))


def test_agents_may_leave_and_join():
    game = gt.from_pettingzoo(Shifts(early=[0], long=[0, 1, 2], late=[2]), discount=0.5)
    run = gt.learn(game, "q-learning", 300, **EXACTLY)
    assert run.players == ("early", "long", "late")
    assert run.episodes == 100
    assert run.values == pytest.approx(np.array([[2, 3.5, 0.5], [0, 3, 1], [0, 2, 2]]))


@pytest.mark.parametrize("in_info", [False, True])
@pytest.mark.parametrize("state_key", [None, lambda observations: "same"])
def test_a_mask_is_heeded_though_the_key_does_not_determine_it(in_info, state_key):
    game = gt.from_pettingzoo(Masked(in_info), state_key=state_key)
    run = gt.learn(game, "q-learning", 200, **EXACTLY)
    assert sorted(legal for _, legal in run.states) == [((1,),), ((2,),)]


def test_the_seed_fixes_a_run():
    game = gt.from_pettingzoo(Masked(True))
    runs = [gt.learn(game, "q-learning", 100, seed=seed) for seed in (0, 0, 1)]
    first, again, other = (run.history["reward"].tolist() for run in runs)
    assert first == again != other


def test_a_published_state_is_the_key():
    environment = Shifts(a=[0, 1])
    environment.state_space = spaces.Box(0, 20, (1,))
    environment.state = lambda: np.array([10.0 * environment.time])
    assert gt.learn(gt.from_pettingzoo(environment), "random", 10).states == [(0,), (10,)]


def test_a_false_claim_of_zero_sums_is_refused():
    game = gt.from_pettingzoo(Shifts(a=[0], b=[0]), zero_sum=True)
    with pytest.raises(gt.InputError, match="not zero-sum"):
        gt.learn(game, "minimax-q", 10)


def test_an_environment_that_does_not_fit_is_refused_with_the_reason(rps):
    continuous = Shifts(a=[0])
    continuous.action_space = lambda agent: spaces.Box(0, 1)
    for game, options, message in [
        (continuous, {}, "only Discrete"),
        (pettingzoo.make("aec", rps), {}, "aec_to_parallel"),
        ("classic/rsp-v2", {}, "cannot make"),
        (rps, {"hands": 3}, "hands"),
        (Shifts(a=[0]), {"max_cycles": 3}, "takes no max_cycles"),
        (Shifts(a=[0]), {"zero_sum": True}, "needs 2 agents"),
    ]:
        with pytest.raises(gt.InputError, match=message):
            gt.from_pettingzoo(game, **options)


def test_a_study_plays_the_environment_as_it_is_and_not_as_it_was_built():
    pytest.importorskip("pygame")
    rps = gt.from_pettingzoo("classic/rps-v2")
    rps.environment.unwrapped.max_cycles = 3
    study = gt.compare(rps, "q-learning", metrics="length", seeds=1, steps=30, records=1)
    assert study.final["length"].tolist() == [3]
