"""A progress bar for a long job, and Ctrl-C as a request to stop it in good order."""

import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, Self


class Progress:
    """A context in which the first Ctrl-C sets `interrupted`, and only a second one raises.

    The bar goes to standard error once the job has taken half a second. With `show=None` it
    appears in a terminal or a notebook only. `on_interrupt` is called at the first Ctrl-C.
    """

    def __init__(
        self,
        description: str,
        total: float | None = None,
        *,
        unit: str = "step",
        show: bool | None = None,
        on_interrupt: Callable[[], object] = lambda: None,
    ) -> None:
        self.interrupted = False
        self._on_interrupt = on_interrupt
        self._catches = False
        self._bar: Any = None
        if show or (show is None and _is_watched()):
            from tqdm import tqdm

            self._bar = tqdm(
                desc=description, total=total, unit=unit, unit_scale=True, delay=0.5, leave=False
            )

    def __enter__(self) -> Self:
        # An enclosing job, or a program with its own handler, keeps Ctrl-C for itself.
        self._catches = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if self._catches:
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *error: object) -> None:
        if self._catches:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._bar is not None:
            self._bar.close()

    def advance(self, amount: float = 1, note: str = "") -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(amount)

    def _interrupt(self, *signal_and_frame: object) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        self.interrupted = True
        self._on_interrupt()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
