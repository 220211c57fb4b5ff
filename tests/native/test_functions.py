import subprocess
import sys

import numpy as np
import pytest

from gtsolve.native import Fixed, Floats, Specialised, Struct, compiled, inlined, window

CALLER = """
from gtsolve import compiled
from callee import number

@compiled
def twice():
    return 2 * number()

print(twice(), len(twice.dispatcher.stats.cache_hits))
"""
CALLEE = """
import sys
from gtsolve import helper

EXTRA = len(sys.argv) - 1

@helper
def number():
    return {} + EXTRA
"""


def test_the_cache_is_used_until_a_callee_in_another_file_or_a_constant_changes(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)

    def result_and_hits(number, *words):
        (tmp_path / "callee.py").write_text(CALLEE.format(number))
        return subprocess.check_output(
            [sys.executable, tmp_path / "caller.py", *words], text=True
        ).split()

    assert [result_and_hits(number) for number in (1, 1, 20)] == [
        ["2", "0"],
        ["2", "1"],
        ["40", "0"],
    ]
    assert result_and_hits(20, "one more") == ["42", "0"]


FIRST_IMPORTS = """
import sys
import gtsolve as gt
from gtsolve.solving.rows import accept

asked = []
sys.addaudithook(lambda event, details: event == "import" and asked.append(details[0]))
{}
print(next(name for name in asked if name.partition(".")[0] == "numba"))
"""


@pytest.mark.parametrize("use", ["accept.dispatcher", "gt.solve(gt.make('matching-pennies'))"])
def test_numba_is_first_imported_from_its_top_so_that_threads_cannot_deadlock(use):
    script = FIRST_IMPORTS.format(use)
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "numba"


class Account(Struct):
    payments: Floats
    total: float
    open: bool


class Bank(Struct):
    accounts: list[Account]
    visited: int


@compiled
def settle(bank):
    for account in bank.accounts:
        if account.open:
            account.total = window(account.payments, 1, (2,)).sum()
            account.payments[0] = -1
            bank.visited += 1


def test_python_and_compiled_code_share_a_struct():
    accounts = [Account(payments=[1, 2, 3, 4], open=is_open) for is_open in (True, False)]
    bank = Bank(accounts=accounts)
    settle(bank)
    assert [(each.total, each.payments[0]) for each in accounts] == [(5, -1), (0, 1)]
    assert bank.visited == 1


class Ledger(Struct):
    rate: Fixed[int]
    entries: Fixed[Floats]


class Ledgers(Struct):
    all: list[Ledger]


@inlined
def last_entry(ledger):
    return window(ledger.entries, 0, (1, len(ledger.entries)))[ledger.rate * 0, -1]


@compiled
def weighted(ledgers):
    total = 0.0
    for ledger in ledgers.all:
        total += ledger.rate * last_entry(ledger)
    return total


LAST = -1


@inlined
def from_the_end(table, row, back):
    return table[row, LAST], table[-2, row], table[row][-1], len(table[:back]), table[back:, 0][0]


@compiled
def call_from_the_end(table, row, back):
    return from_the_end(table, row, back)


def test_constants_and_slices_count_from_the_end_in_an_inlined_function():
    assert call_from_the_end(np.arange(12).reshape(4, 3), 1, -1) == (5, 7, 5, 3, 9)


def test_only_the_values_that_all_parts_share_are_compiled_in():
    ledgers = Ledgers(all=[Ledger(rate=2, entries=[1]), Ledger(rate=2, entries=[5, 10])])
    special = Specialised(ledgers)
    ledgers.all[0].rate = 3
    assert (weighted(ledgers), weighted(special)) == (3 * 1 + 2 * 10, 2 * 1 + 2 * 10)
