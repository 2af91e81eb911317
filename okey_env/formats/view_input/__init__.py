"""Reading a view from outside. `reader` is Python; the rest is kernels, which exports share."""
