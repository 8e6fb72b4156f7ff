#!/usr/bin/env python3
"""Writes music21's analysed Bach chorales into a folder, for `cargo xtask bench chords`.

Usage: chorales.py DIR

Each becomes NUMBER.mid and NUMBER.json. The JSON has the analyst's chords and those of music21's `chordify`, each as
[start, end, root, triad], with times in quarter notes from the first note and the root as a pitch class.
"""

import json
import sys
from pathlib import Path

import mido  # type: ignore[import-untyped]
from music21 import chord, corpus, meter, roman, stream

PPQ = 480
# The analysis of number 11 does not line up with any score in the package.
NUMBERS = [number for number in range(1, 21) if number != 11]
# Their BWV numbers, in order.
SCORES = "269 347 153.1 86.6 267 281 17.7 40.8 248.12-2 38.6 41.6 65.2 33.6 184.5 277.krn 311 145.5 318 351 302"
# These scores are in another key than their analyses.
TRANSPOSED = {14: "P4", 17: "-M2"}

Label = tuple[float, float, int, str]


def load(name: str) -> stream.Score:
    score = corpus.parse(name)
    assert isinstance(score, stream.Score)
    return score


def labels(chords: list[chord.Chord], end: float) -> list[Label]:
    starts = [float(each.offset) for each in chords]
    spans = zip(chords, starts, [*starts[1:], end], strict=True)
    return [(start, stop, each.root().pitchClass, each.quality) for each, start, stop in spans if stop > start]


def track(events: list[tuple[float, mido.Message]]) -> mido.MidiTrack:
    messages, now = mido.MidiTrack(), 0
    for beat, message in sorted(events, key=lambda event: (event[0], event[1].type == "note_on")):
        messages.append(message.copy(time=round(beat * PPQ) - now))
        now = round(beat * PPQ)
    return messages


def midi(score: stream.Score) -> mido.MidiFile:
    """The notes and the meter, with repeats not taken, as in the analyses. It has no key signature."""
    signature = score.recurse().getElementsByClass(meter.TimeSignature)[0]
    first, second = list(score.parts[0].getElementsByClass(stream.Measure))[:2]
    # A meter change cuts a bar short, which makes the pickup.
    time = mido.MetaMessage("time_signature", numerator=signature.numerator, denominator=signature.denominator)
    file = mido.MidiFile(ticks_per_beat=PPQ)
    file.tracks.append(track([(float(first.offset), time), (float(second.offset), time)]))
    for part in score.parts:
        events = []
        for note in part.stripTies().flatten().notes:
            for pitch in note.pitches if note.quarterLength else ():
                events.append((float(note.offset), mido.Message("note_on", note=pitch.midi, velocity=80)))
                events.append((float(note.offset + note.quarterLength), mido.Message("note_off", note=pitch.midi)))
        file.tracks.append(track(events))
    return file


def main() -> None:
    folder = Path(sys.argv[1])
    for number in NUMBERS:
        name = SCORES.split()[number - 1]
        score = load(f"bach/bwv{name}" if name.endswith(".krn") else f"bach/bwv{name}.mxl")
        score.transpose(TRANSPOSED.get(number, "P1"), inPlace=True)
        analysis = load(f"bach/choraleAnalyses/riemenschneider{number:03}.rntxt")
        end = float(score.highestTime)
        sliced = score.chordify()  # type: ignore[no-untyped-call]
        found = {
            "analyst": labels(list(analysis.flatten().getElementsByClass(roman.RomanNumeral)), end),
            "chordify": labels(list(sliced.flatten().getElementsByClass(chord.Chord)), end),
        }
        midi(score).save(folder / f"{number}.mid")
        (folder / f"{number}.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main()
