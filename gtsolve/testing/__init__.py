"""Tools for testing a plugin. `strategies` needs Hypothesis."""
