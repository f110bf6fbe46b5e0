"""The names of the ways in which the transformer can show a stream's newest words."""

WAITS = {"wait0": 0, "wait1": 1, "wait2": 2}
"""The number of later words that each of these decodings waits for before it shows a tag."""
PROPHECIES = {
    "prophecy": "greedy",
    "prophecy-beam": "beam",
    "prophecy-top-k": "top-k",
    "prophecy-top-p": "top-p",
}
"""The search with which each of these decodings has GPT-2 guess the next words."""
DECODINGS = (*WAITS, *PROPHECIES)
DEFAULT_DECODING = "wait0"
