"""Small dense linear systems, which compiled code solves sooner than it could call LAPACK."""

from gtsolve.native import Floats, Ints, Matrix, helper


@helper
def factor(matrix: Matrix, swaps: Ints) -> float:
    """Overwrite `matrix` with its LU factors, and give the sign of its determinant.

    A singular matrix leaves infinities or NaNs in whatever is solved with it.
    """
    size, sign = len(matrix), 1.0
    for step in range(size):
        best = step
        for row in range(step + 1, size):
            if abs(matrix[row, step]) > abs(matrix[best, step]):
                best = row
        swaps[step] = best
        if best != step:
            sign = -sign
            for column in range(size):
                kept = matrix[step, column]
                matrix[step, column] = matrix[best, column]
                matrix[best, column] = kept
        if matrix[step, step] < 0:
            sign = -sign
        inverse, source = 1 / matrix[step, step], matrix[step, step + 1 :]
        for row in range(step + 1, size):
            multiple = matrix[row, step] = matrix[row, step] * inverse
            if multiple != 0:
                target = matrix[row, step + 1 :]
                for column in range(len(source)):
                    target[column] -= multiple * source[column]
    return sign


@helper
def solve(factors: Matrix, swaps: Ints, vector: Floats) -> None:
    """Overwrite `vector` with the solution of `matrix @ x = vector`."""
    size = len(factors)
    for row in range(size):
        total = vector[swaps[row]]
        vector[swaps[row]] = vector[row]
        for column in range(row):
            total -= factors[row, column] * vector[column]
        vector[row] = total
    for row in range(size - 1, -1, -1):
        total = vector[row]
        for column in range(row + 1, size):
            total -= factors[row, column] * vector[column]
        vector[row] = total / factors[row, row]


@helper
def solve_transposed(factors: Matrix, swaps: Ints, vector: Floats) -> None:
    """Overwrite `vector` with the solution of `x @ matrix = vector`."""
    size = len(factors)
    for row in range(size):
        vector[row] /= factors[row, row]
        for column in range(row + 1, size):
            vector[column] -= factors[row, column] * vector[row]
    for row in range(size - 1, -1, -1):
        for column in range(row):
            vector[column] -= factors[row, column] * vector[row]
    for row in range(size - 1, -1, -1):
        vector[row], vector[swaps[row]] = vector[swaps[row]], vector[row]
