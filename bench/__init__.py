"""The benchmarks. bench/run is their command, and docs/performance.md their method."""
