"""What the machine has to offer: its cores, and memory for a job before it starts."""

from gtsolve.errors import InputError

_ALWAYS_FITS = 2**27  # bytes; asking the system about less would cost more than the job


def cores() -> int:
    """The number of cores that this process may use, given its affinity and any quota."""
    from joblib import cpu_count

    return cpu_count()


def require_memory(size: float, job: str) -> None:
    """Raise unless `size` more bytes are available for `job`, such as "Soccer 99x99"."""
    if size <= _ALWAYS_FITS:
        return
    import psutil

    available = psutil.virtual_memory().available
    if size > available:
        raise InputError(
            f"{job} needs about {min(size, 1e300) / 2**30:,.1f} GB of memory, "
            f"and {available / 2**30:,.1f} GB are available."
        )
