"""How an animation, as a viewer shows it, differs from the frames that it was made from."""

import itertools
import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

Levels = NDArray[np.float32]

# Motion is judged on means of this many pixels a side, in which dither cancels.
BLOCK = 4
# A source that changes by less than this, in levels, has no motion to share out.
LEAST_MOTION = 0.1
STREAK_LENGTH = 8


@dataclass(frozen=True)
class Looks:
    soft_psnr: float  # In dB, after a blur of one pixel, which forgives dither and punishes bands.
    judder: float  # 0 if each frame shows its own share of the motion, and 1 if every other frame is held.
    streaks: float  # In levels: how much more error survives averaging along rows than along columns.


def levels(image: Image.Image) -> Levels:
    return np.asarray(image.convert("RGB"), np.float32)


def mean_square(values: Levels) -> float:
    return float(np.square(values).mean())


def psnr(squared_error: float, *, at_most: float) -> float:
    return min(10 * math.log10(255**2 / squared_error), at_most) if squared_error else at_most


def blurred(values: Levels) -> Levels:
    """Four means of neighbours each way are the binomial kernel whose deviation is one pixel."""
    for _ in range(4):
        values = values[1:] + values[:-1]
        values = values[:, 1:] + values[:, :-1]
    return values / np.float32(4**4)


def block_means(values: Levels, rows: int, columns: int) -> Levels:
    height, width = len(values) // rows * rows, values.shape[1] // columns * columns
    total = np.zeros((height // rows, width // columns, 3), np.float32)
    for row, column in itertools.product(range(rows), range(columns)):
        total += values[row:height:rows, column:width:columns]
    total /= rows * columns
    return total


def on_screen(gif: Path, fps: int) -> Iterator[Levels]:
    """The picture at each of the source's frames. A coder may merge equal frames into a longer one."""
    with Image.open(gif) as animation:
        elapsed_ms = shown = 0
        for frame in ImageSequence.Iterator(animation):
            elapsed_ms += frame.info["duration"]
            due = round(elapsed_ms * fps / 1000)
            yield from itertools.repeat(levels(frame), due - shown)
            shown = due


def judge(gif: Path, sources: Iterable[Path], fps: int) -> Looks:
    soft_errors, streaks, coarse = [], [], []
    for file, shown in zip(sources, on_screen(gif, fps), strict=True):
        source = levels(Image.open(file))
        error = shown - source
        soft_errors.append(mean_square(blurred(error)))
        along, down = (mean_square(block_means(error, *shape)) for shape in ((1, STREAK_LENGTH), (STREAK_LENGTH, 1)))
        streaks.append(math.sqrt(along) - math.sqrt(down))
        coarse.append(np.stack([block_means(picture, BLOCK, BLOCK) for picture in (source, shown)]))
    steps = (after - before for before, after in itertools.pairwise(coarse))
    misses = [
        (float((wanted * got).mean()) / mean_square(wanted) - 1) ** 2
        for wanted, got in steps
        if mean_square(wanted) > LEAST_MOTION**2
    ]
    judder = math.sqrt(statistics.fmean(misses)) if misses else 0.0
    return Looks(psnr(statistics.fmean(soft_errors), at_most=70), judder, statistics.fmean(streaks))
