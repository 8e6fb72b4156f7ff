"""Reads a MIDI file with symusic many times, and prints its notes and the median seconds."""

import statistics
import sys
import time

import symusic

RUNS = 51


def main() -> None:
    seconds: list[float] = []
    notes = 0
    for _ in range(RUNS):
        start = time.perf_counter()
        score = symusic.Score(sys.argv[1])
        seconds.append(time.perf_counter() - start)
        notes = score.note_num()  # type: ignore[attr-defined]
        # Freeing a song is timed on neither side.
        del score
    print(notes, statistics.median(seconds))


if __name__ == "__main__":
    main()
