"""The teacher: a large encoder, too slow to ship, whose probabilities the taggers learn from."""
