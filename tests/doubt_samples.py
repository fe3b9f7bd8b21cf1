"""An honest table of labels and predictions, for the tests of doubts to spoil."""

import io
import sys

import numpy as np
import polars as pl

N = 2000
RANDOM = np.random.default_rng(0)
ROW, TRUTH, SURE = np.arange(N), RANDOM.integers(2, size=N), RANDOM.random(N)
SCORED = pl.DataFrame({"label": TRUTH, "score": 0.3 * TRUTH + 0.7 * SURE})
FAILED = SURE < 0.25


def guesses(error, truth=TRUTH, seed=1):
    return np.where(np.random.default_rng(seed).random(truth.size) < error, 1 - truth, truth)


IS_RIGHT = guesses(0.02) == TRUTH
ANSWERS = (ROW * 7919 % 10007).astype(str)  # all different


def rows(**more):
    return pl.DataFrame({"label": TRUTH, "prediction": guesses(0.02), **more})


def pipe(monkeypatch, frame):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(frame.write_csv().encode()))))


class Trickle(io.RawIOBase):
    """A pipe that gives so many lines at a time."""

    def __init__(self, text, lines):
        every = text.encode().splitlines(keepends=True)
        self.pieces = (b"".join(every[start : start + lines]) for start in range(0, len(every), lines))

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = next(self.pieces, b"")
        buffer[: len(piece)] = piece
        return len(piece)


def said(certificate):
    return " ".join(doubt.text for doubt in certificate.doubts)
