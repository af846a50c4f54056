"""Looks for cliffs: times many single-pass Shadertoy exports against llvmpipe, about half a second each.

    sweep.py --bin B --cache FOLDER exports/*.json [-- --backend jit-avx2] > times.tsv

Both sides draw the same small frames on one thread and are charged CPU time, so a busy machine will do. Each row has the
milliseconds of a frame after the first, the share of pixels on which the two agree, and a hash of fragreel's picture.
llvmpipe's side is kept in the cache. Small frames leave more lanes idle, so the ratios are lower than race.py's.
"""

import argparse
import hashlib
import json
import os
import resource
import signal
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

os.environ["LP_NUM_THREADS"] = "0"

import llvmpipe  # It chooses PyOpenGL's platform, so it comes first.

# isort: split
import numpy as np
import scene as scenes
from OpenGL import GL
from PIL import Image
from race import ALIKE

WIDTH, HEIGHT = 320, 180
RATE, FIRST_STEP, MOST_FRAMES = 25, 50, 100
TIMED_SECONDS, MOST_SECONDS = 0.15, 4
SUSPECT = 3


def time_llvmpipe(export: Path, png: Path) -> tuple[int, float]:
    """How many frames it drew after the first, which it saves, and the seconds of each."""
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)  # It ends this process.
    scene = scenes.read(export, png.parent)
    began, count = 0.0, 0
    steps = range(FIRST_STEP, FIRST_STEP + MOST_FRAMES + 1)
    for count, pixels in enumerate(llvmpipe.frames(scene, WIDTH, HEIGHT, steps, RATE, FIRST_STEP)):
        if count == 0:
            Image.fromarray(pixels[::-1, :, :3]).save(png, compress_level=1)
            began = time.process_time()
        elif time.process_time() - began > TIMED_SECONDS:
            break
    seconds = time.process_time() - began
    GL.glDeleteProgram(GL.glGetIntegerv(GL.GL_CURRENT_PROGRAM))
    return count, seconds / count


class Peer:
    """One llvmpipe process for all the shaders, and another after each that it does not survive."""

    def __init__(self, cache: Path) -> None:
        self.cache, self.pool = cache, self.start()

    @staticmethod
    def start() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, initializer=llvmpipe.open_context)

    def timed(self, export: Path) -> tuple[int, float, Path] | None:
        png, record = self.cache / f"{export.stem}.png", self.cache / f"{export.stem}.json"
        if not record.exists():
            timing = None
            try:
                timing = self.pool.submit(time_llvmpipe, export, png).result()
            except BrokenProcessPool:
                self.pool = self.start()
            except SystemExit:
                pass  # It does not compile there.
            record.write_text(json.dumps(timing))
        timing = json.loads(record.read_text())
        return (timing[0], timing[1], png) if timing else None


def run_fragreel(program: list[str], export: Path, frames: int) -> tuple[float, bytes]:
    """Its CPU time, and the picture if there is only one."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    clip = [f"--size={WIDTH}x{HEIGHT}", f"--fps={RATE}", f"--start={FIRST_STEP / RATE}", f"--frames={frames}"]
    before, output = spent(), subprocess.PIPE if frames == 1 else subprocess.DEVNULL
    command = [*program, str(export), *clip, "--threads=1", "--format=raw", "-o-"]
    done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, check=True)
    return spent() - before, done.stdout


def time_fragreel(program: list[str], export: Path, frames: int, tries: int) -> tuple[float, float, bytes]:
    """The seconds of the first frame and of each of `frames` more, and the first picture."""
    first, picture = min(run_fragreel(program, export, 1) for _ in range(tries))
    whole = min(run_fragreel(program, export, frames + 1)[0] for _ in range(tries))
    return first, max(whole - first, whole / 20) / frames, picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("exports", type=Path, nargs="+")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--cache", type=Path, required=True)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_intermixed_args(sys.argv[1:split])
    args.cache.mkdir(parents=True, exist_ok=True)
    program, peer, ratios = [args.bin, "render", *sys.argv[split + 1 :]], Peer(args.cache), []
    print("id\tfragreel_ms\tllvmpipe_ms\tratio\talike\tfirst_ms\thash")
    for export in args.exports:
        if not (timing := peer.timed(export)):
            continue
        frames, theirs, png = timing
        try:
            first, ours, picture = time_fragreel(program, export, frames, 1)
            # A short run is mostly start-up, whose noise can look like a cliff.
            if theirs < SUSPECT * ours and ours * frames < 2 * TIMED_SECONDS:
                first, ours, picture = time_fragreel(program, export, frames * (4 if frames == MOST_FRAMES else 1), 2)
        except subprocess.CalledProcessError as error:
            print(f"{export}: {' '.join(error.stderr.decode(errors='replace').split())[:240]}", file=sys.stderr)
            continue
        pixels = np.frombuffer(picture, np.uint8).reshape(HEIGHT, WIDTH, 4)[:, :, :3]
        alike = (np.abs(pixels - np.asarray(Image.open(png), np.int16)).max(axis=2) <= 8).mean()
        ratios += [theirs / ours] * int(alike >= ALIKE)
        figures = (f"{figure:.3f}" for figure in (ours * 1e3, theirs * 1e3, theirs / ours, alike, first * 1e3))
        print(export.stem, *figures, hashlib.sha256(picture).hexdigest()[:8], sep="\t", flush=True)
    if ratios:
        mean, slow = statistics.geometric_mean(ratios), sum(ratio < 2 for ratio in ratios)
        print(f"{len(ratios)} with the same picture: {mean:.2f}x in the mean, {slow} under 2x", file=sys.stderr)


if __name__ == "__main__":
    main()
