"""Tournaments: every pair of agents, their ratings and the report."""
