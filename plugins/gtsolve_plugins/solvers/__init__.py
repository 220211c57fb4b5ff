"""Solvers, one family a module."""
