"""Reading a view from outside. Kernels check no bounds, so all of it is checked here."""
