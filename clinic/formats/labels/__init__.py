"""Speakers' labels in running text, as typed turns, captions, tables and tiers all have them."""
