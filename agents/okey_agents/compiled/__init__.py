"""Agents that are kernels from a seat's knowledge to its turn. Python and exports run the same."""
