"""Times WebP, JPEG, 16-bit PNG, ProRes, the built-in MP4 encoder and the reading of video, beside ffmpeg.

    python3 benches/peers/formats.py PROGRAM [WORD ...]

Prints the table of docs/performance.md, or its rows that hold one of the words. Our time is the whole export of a shader.
ffmpeg's is for encoding alone, from raw frames in a file.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHADER = Path(__file__).resolve().parents[1] / "shaders/cells.glsl"
SCALES = [("320x180", 50), ("1920x1080", 12)]
RAW = "-f rawvideo -pix_fmt rgba -s {size} -r 25 -i in.raw"
PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse"
# The output's ending, our input and flags, and ffmpeg's.
ROWS = {
    "Built-in MP4": ("mp4", "{clip}", f"{RAW} -c:v libx264 -preset veryfast -crf 16 -pix_fmt yuv420p"),
    "WebP": ("webp", "{clip}", f"{RAW} -c:v libwebp_anim -quality 90"),
    "WebP, lossless": ("webp", "{clip} --quality 100", f"{RAW} -c:v libwebp_anim -lossless 1 -compression_level 1"),
    "ProRes 4444": ("mov", "{clip}", f"{RAW} -c:v prores_ks -profile:v 4444 -pix_fmt yuv444p10le"),
    "JPEG, one frame": ("jpg", "{shader}", f"{RAW} -frames:v 1 -q:v 2 -pix_fmt yuvj444p"),
    "16-bit PNG, one frame": ("png", "{shader} --depth 16", "-i in.png"),
    "From video, to GIF 320 wide": ("gif", "in.mp4 --size 320", f"-i in.mp4 -lavfi scale=320:-1,{PALETTE}"),
    "From video, to raw frames": ("raw", "in.mp4", "-i in.mp4 -pix_fmt rgba -f rawvideo"),
}


def measure(line: str, output: Path, *, has_ffmpeg: bool = True) -> str:
    """Run a command that writes `output`, and say what it took."""
    environment = os.environ if has_ffmpeg else {**os.environ, "FRAGREEL_FFMPEG": ""}
    began = time.perf_counter()
    subprocess.run([*shlex.split(line), output], cwd=output.parent, env=environment, check=True, capture_output=True)
    return f"{(time.perf_counter() - began) * 1000:,.0f} ms, {output.stat().st_size // 1000:,} kB"


def main() -> None:
    """Print the table."""
    render, words = f"{shlex.quote(str(Path(sys.argv[1]).resolve()))} render", sys.argv[2:]
    cells: dict[str, list[str]] = {name: [] for name in ROWS if not words or any(word in name for word in words)}
    for size, frames in SCALES:
        shader = f"{shlex.quote(str(SHADER))} --size {size}"
        values = {"size": size, "shader": shader, "clip": f"{shader} --frames {frames}"}
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            measure(f"{render} {values['clip']} -o in.raw -o", folder / "in.mp4")
            measure(f"{render} {shader} --depth 16 -o", folder / "in.png")
            for name, row in cells.items():
                ending, ours, theirs = (part.format(**values) for part in ROWS[name])
                row.append(measure(f"{render} {ours} -o", folder / f"a.{ending}", has_ffmpeg=ending != "mp4"))
                row.append(measure(f"ffmpeg -y {theirs}", folder / f"b.{ending}"))
    print("| |" + "".join(f" {frames} x {size} | ffmpeg |" for size, frames in SCALES))
    print("|---" * (1 + 2 * len(SCALES)) + "|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
