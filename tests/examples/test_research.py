from examples import learn_soccer, partial_observation, tile_coding


def test_the_first_example_learns_soccer(capsys):
    assert learn_soccer.main().exploitability < 0.05
    assert "Against a random player" in capsys.readouterr().out


def test_an_agent_reaches_the_goal_on_a_board_that_it_never_saw():
    assert partial_observation.transfer() >= 0.9


def test_vehicles_that_see_their_own_gap_keep_the_gaps_even():
    controlled, uncontrolled = partial_observation.balancing()
    assert controlled < uncontrolled / 4


def test_tiles_learn_better_than_a_table_of_the_same_size():
    returns = tile_coding.main()
    assert returns["tiles"] > 0.75 * returns["table"]  # both are negative
