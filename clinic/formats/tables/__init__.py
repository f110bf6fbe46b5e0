"""Tables of words or turns, as CSV, TSV, Excel or RTTM."""
