"""Prints the seconds that music21 takes to read the files. Needs `pip install music21`."""

import sys
import time
from pathlib import Path

from music21 import converter

texts: list[str] = [Path(path).read_text("utf-8", "replace") for path in sys.argv[1:]]
converter.parseData("**kern\n4c\n*-\n", format="humdrum")
start: float = time.perf_counter()
for text in texts:
    converter.parseData(text, format="humdrum")
print(time.perf_counter() - start)
