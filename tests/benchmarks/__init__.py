"""Benchmarks, each run as `python -m tests.benchmarks.NAME`; see docs/benchmarks.md."""
