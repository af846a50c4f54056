"""Holds `--mode blocks` against chafa at its most careful: how near to the picture, and how soon.

    blocks.py --bin B SHADER.glsl...

Both sides' escape codes are painted here, and compared with the shader at the same size, which is also what chafa is
given. The time is for a clip: ours from the shader to an asciicast, and chafa's from PNGs that are already made.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
from looks import Levels, levels, mean_square, psnr
from PIL import Image
from race import run

COLUMNS, ROWS = 80, 22
CELL_WIDTH, CELL_HEIGHT = 8, 16
CLIP_FRAMES = 25
# Nearer than this, in dB, both sides look perfect, and a flat picture would swamp the mean.
PERFECT = 40
CHAFA = f"chafa -f symbols -c full -w 9 -O 0 --symbols block+space --stretch -s {COLUMNS}x{ROWS}".split()
COUNTS = {"ONE": 1, "THREE": 3, "FIVE": 5, "SEVEN": 7}
FRACTIONS = {"EIGHTH": 8, "QUARTER": 4, "HALF": 2}
EVEN = {"SPACE": 0.0, "LIGHT SHADE": 0.25, "MEDIUM SHADE": 0.5, "DARK SHADE": 0.75, "FULL BLOCK": 1.0}
TOKEN = re.compile(r"\x1b\[(?P<colours>[\d;]*)m|\x1b\[[\d;?]*[A-Za-z]|(?P<glyph>[^\r\n])")
ATTRIBUTE = re.compile(r"([34]8);2;(\d+);(\d+);(\d+)|(\d+)")


def inked(glyph: str) -> Levels:
    """How much of each pixel of a cell a block element covers. Its name in Unicode says."""
    name = unicodedata.name(glyph)
    down, across = (np.indices((CELL_HEIGHT, CELL_WIDTH)) + 0.5) / [[[CELL_HEIGHT]], [[CELL_WIDTH]]]
    depth = {"UPPER": down, "LOWER": 1 - down, "LEFT": across, "RIGHT": 1 - across}
    if name in EVEN:
        return np.full(down.shape, EVEN[name], np.float32)
    if name.startswith("QUADRANT"):
        corners = re.findall(r"(UPPER|LOWER) (LEFT|RIGHT)", name)
        return np.array(sum((depth[row] < 0.5) & (depth[column] < 0.5) for row, column in corners), np.float32)
    side, *count, fraction, _ = name.split()
    share = (COUNTS[count[0]] if count else 1) / FRACTIONS[fraction.removesuffix("S")]
    return np.array(depth[side] < share, np.float32)


def paint(text: str) -> Levels:
    """What a black terminal shows."""
    cells: list[Levels] = []
    colours = {"38": np.zeros(3, np.float32), "48": np.zeros(3, np.float32)}
    is_swapped = False
    for token in TOKEN.finditer(text):
        for layer, *rgb, plain in ATTRIBUTE.findall(token["colours"] or ""):
            if layer:
                colours[layer] = np.array(rgb, np.float32)
            elif plain in ("0", "7"):
                is_swapped = plain == "7"
        if token["glyph"]:
            ink, paper = (colours["48"], colours["38"]) if is_swapped else (colours["38"], colours["48"])
            cells.append(paper + inked(token["glyph"])[..., None] * (ink - paper))
    grid = np.reshape(cells, (ROWS, COLUMNS, CELL_HEIGHT, CELL_WIDTH, 3))
    return grid.swapaxes(1, 2).reshape(ROWS * CELL_HEIGHT, COLUMNS * CELL_WIDTH, 3)


def contest(binary: str, shader: Path, folder: Path) -> tuple[float, float]:
    """Our PSNR less chafa's, and chafa's time over ours."""
    render = [binary, "render", str(shader), "--start=2"]
    pixels = [*render, f"--size={COLUMNS * CELL_WIDTH}x{ROWS * CELL_HEIGHT}"]
    blocks = [*render, "--mode=blocks", f"--grid={COLUMNS}x{ROWS}"]
    still = str(folder / "still.png")
    run([*pixels, "--samples=2", "-o", still])
    source = levels(Image.open(still))
    ours, theirs = (
        psnr(mean_square(paint(run(command, wants_output=True)[1].decode()) - source), at_most=PERFECT)
        for command in ([*blocks, "--frames=1", "--format=txt", "-o-"], [*CHAFA, still])
    )
    run([*pixels, f"--frames={CLIP_FRAMES}", "-o", str(folder / "frame%02d.png")])
    our_seconds = run([*blocks, f"--frames={CLIP_FRAMES}", "--format=cast", "-o-"])[0]
    their_seconds = run([*CHAFA, "--duration=0", *map(str, sorted(folder.glob("frame*.png")))])[0]
    print(f"{shader.stem}: {ours:.1f} dB in {our_seconds:.2f} s; chafa {theirs:.1f} dB in {their_seconds:.2f} s")
    return ours - theirs, their_seconds / our_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shaders", type=Path, nargs="+")
    parser.add_argument("--bin", required=True)
    args = parser.parse_args()
    results = []
    for shader in args.shaders:
        with tempfile.TemporaryDirectory() as folder:
            try:
                results.append(contest(args.bin, shader, Path(folder)))
            except subprocess.SubprocessError as error:
                print(f"{shader.name} is left out: {error}", file=sys.stderr)
    if not results:
        sys.exit("no shader was compared")
    gains, speeds = zip(*results, strict=True)
    print(
        f"{len(gains)} shaders: {statistics.fmean(gains):+.2f} dB over chafa (worst {min(gains):+.1f}); "
        f"{statistics.geometric_mean(speeds):.1f}x its speed (worst {min(speeds):.1f}x)"
    )


if __name__ == "__main__":
    main()
