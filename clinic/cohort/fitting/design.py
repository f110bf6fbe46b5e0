"""The fusion network's sizes and schedule. A methods paragraph reads them without loading torch."""

WINDOWS = {"sound": 20, "words": 10}
"""The steps that each branch reads at a time, as in Rohanian, Hough and Purver 2020."""
UNITS, LAYERS = 16, 2
"""The size of each branch's LSTM, in each direction."""
HIGHWAY_LAYERS = 3
INPUTS = 32
"""The most inputs that an LSTM takes from the word vectors, or from the acoustic statistics."""

NETWORKS = 3
"""The networks in one model, each of which leaves out an equal share of the people."""
LEARNING_RATE = 0.005
FEWEST_UPDATES, MOST_UPDATES = 40, 300
"""Between these, a network gets one update for every two people."""
BATCH_ROWS, STEPS_PER_ROW = 32, 40
"""An update reads so many rows, and from each as many random windows as hold so many steps."""
