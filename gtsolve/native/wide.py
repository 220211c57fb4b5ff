"""Numbers of about 32 digits for compiled code, each the sum of two floats (Dekker, 1971).

`np.empty(shape, WIDE)` makes an array of them. They mix with floats and integers under `+ - * /`,
comparisons, `min`, `max` and `float`, so a method that is written for floats and Fractions takes
them unchanged. They must stay finite.

numba learns of them when it first meets `WIDE`, and by then it has looked up that function's
built-in names. So apply `min`, `max` and `float` to them only in functions that are called later.
"""

from typing import Any


class _Wide:
    @property
    def _numba_type_(self) -> Any:
        from gtsolve.native import wide_lowering

        return wide_lowering.DTYPE


WIDE: Any = _Wide()
