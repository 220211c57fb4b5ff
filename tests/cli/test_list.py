import json


def test_the_list_says_what_each_solver_handles_and_where_it_is_from(cli):
    line = next(line for line in cli("list")[1].splitlines() if line.startswith("lemke-howson"))
    assert " ".join(line.split()) == "lemke-howson 2 players nash full compiled gtsolve"


def test_one_entry_shows_its_options(cli):
    assert json.loads(cli("list", "soccer", "--json")[1])["options"]["rows"] == 4
    assert "ratio=4" in cli("list", "wolf-phc")[1]
