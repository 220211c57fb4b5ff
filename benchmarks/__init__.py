"""gtsolve beside its peers. Each module has a generator `comparisons()`."""
