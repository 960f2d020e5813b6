"""Speed, as ratios measured in one run: `./run benchmarks`."""
