"""Games and simulators, one family a module."""
