"""The measurements behind docs/results.md.

A study is a function that yields the rows of one table. A row maps each heading to text, a count,
or a figure from `cells`.
"""
