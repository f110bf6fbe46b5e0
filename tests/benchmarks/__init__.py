"""Benchmarks, each run as `python -m tests.benchmarks.NAME`; see docs/developer/benchmarks.md."""
