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
    if size > (available := _available()):
        raise InputError(
            f"{job} needs about {min(size, 1e300) / 2**30:,.1f} GB of memory, "
            f"and {available / 2**30:,.1f} GB are available."
        )


def _available() -> int:
    """The machine's free memory, or less under a cap such as `ulimit -v`."""
    import psutil

    free, process = psutil.virtual_memory().available, psutil.Process()
    if not hasattr(psutil, "RLIMIT_AS"):  # only Linux and FreeBSD have it
        return free
    cap, _ = process.rlimit(psutil.RLIMIT_AS)
    return free if cap == psutil.RLIM_INFINITY else min(free, cap - process.memory_info().vms)
