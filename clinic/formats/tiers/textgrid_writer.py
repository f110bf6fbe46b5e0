"""Praat TextGrids."""

import tempfile
from pathlib import Path

from praatio import textgrid

from clinic.core.analysis import Analysis
from clinic.formats.tiers.writer import tiers_of


def write(analysis: Analysis) -> bytes:
    tiers = list(tiers_of(analysis))
    end = max(interval[1] for tier in tiers for interval in tier.intervals)
    grid = textgrid.Textgrid(0, end)
    for tier in tiers:
        grid.addTier(textgrid.IntervalTier(tier.name, list(tier.intervals), 0, end))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.TextGrid")
        grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
        return path.read_bytes()
