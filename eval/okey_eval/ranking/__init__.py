"""Tournaments: every pair of agents, and their ratings."""
