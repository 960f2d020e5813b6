"""How fast the arena is. Each figure is set against a baseline from the same run.

`./run benchmarks [NAME...]` runs them; docs/performance.md holds the current figures.
"""
