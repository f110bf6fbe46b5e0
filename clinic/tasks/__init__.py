"""The memory-clinic visit: finding its tasks, and scoring each. docs/tasks.md has the rules."""
