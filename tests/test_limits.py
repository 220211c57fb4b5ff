import psutil
import pytest

from gtsolve import InputError
from gtsolve.limits import require_memory


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="needs a cap on the address space")
def test_a_cap_on_the_process_counts_as_well_as_the_free_memory():
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 2**28, before[1]))
    try:
        require_memory(0.6 * 2**28, "Less")
        with pytest.raises(InputError, match=r"More needs about 0.5 GB of memory, and 0.[23] GB"):
            require_memory(2**29, "More")
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)
