"""Agents for programs without Python: the same kernels, compiled for the web or as a C library."""
