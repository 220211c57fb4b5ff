import subprocess
import sys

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


def test_only_the_values_that_all_parts_share_are_compiled_in():
    ledgers = Ledgers(all=[Ledger(rate=2, entries=[1]), Ledger(rate=2, entries=[5, 10])])
    special = Specialised(ledgers)
    ledgers.all[0].rate = 3
    assert (weighted(ledgers), weighted(special)) == (3 * 1 + 2 * 10, 2 * 1 + 2 * 10)
