"""Time and memory for PriMock57's 45 consultations, and for ten copies of them."""

import sys
import tempfile
from pathlib import Path

from clinic.system.files import write_files
from clinic.training.corpora.source import corpus_files
from tests.benchmarks.timing import clinic, compare_sizes

if __name__ == "__main__":
    files, runs = corpus_files(Path(sys.argv[1]), "day*.TextGrid"), {}
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            for copy in range(copies):
                # Empty lines at the end keep a copy from being the same visit.
                distinct = {name: content + b"\n" * copy for name, content in files.items()}
                write_files(Path(folder, "in", str(copy)), distinct)
            arguments = (f"{folder}/in", "--out", f"{folder}/{copies}")
            runs[f"{copies * len(files) // 2} consultations"] = clinic("analyze", *arguments)
    compare_sizes(runs)
