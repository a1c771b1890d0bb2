"""Speed and accuracy beside the peers. Run one file with ``python -m benchmarks.NAME``."""
