"""Features 2: those of version 1, the rules and their stakes, the tiles, and the match.

An input is zero under the default rules wherever it can be, since the net skips zeros. A net of
version 1 is a net of this version too, with no weight on the new inputs.
"""
