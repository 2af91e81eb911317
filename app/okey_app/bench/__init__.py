"""The measurements of `okey bench`."""
