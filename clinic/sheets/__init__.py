"""The one reader of the tables that users keep: visits, tasks, labels and features."""
