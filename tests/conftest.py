"""Settings for the whole suite."""

import os

# The suite runs a worker on each core. Torch and BLAS read these when they are first imported,
# in the tests' child processes too.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"
