"""Agents that play from trained weights."""
