"""What the system tests, the benchmarks and the demo share."""
