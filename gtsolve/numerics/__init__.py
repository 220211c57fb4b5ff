"""Numerical methods that both the core and plugins use."""
