"""Holds fragreel against llvmpipe on shaders with textures and passes: the same picture, in less time.

    race.py match --bin B --cache FOLDER exports/*.json     after 10 steps, where llvmpipe and Chromium agree
    race.py match --bin B --cache FOLDER book/*/*.frag      files of The Book of Shaders that llvmpipe compiles
    race.py speed --bin B --cache FOLDER exports/*.json [-- --backend interpreter]

Exports are JSON as Shadertoy's API gives it. All sides get the same stand-ins for the site's stock textures. They are
kept in the cache with the peers' pictures, and with fragreel's last ones to look at.
"""

import argparse
import hashlib
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chromium
import numpy as np
import scene as scenes
from PIL import Image

RATE, STEPS = 60, 10
MATCH_SIZE, SPEED_SIZE = (256, 144), (640, 360)
TIMEOUT = 120
ALIKE = 0.98  # The share of pixels within 8 levels.


def run(command: list[str], *, wants_output: bool = False) -> tuple[float, bytes]:
    began = time.perf_counter()
    output = subprocess.PIPE if wants_output else subprocess.DEVNULL
    done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, timeout=TIMEOUT, check=False)
    if done.returncode:
        raise subprocess.SubprocessError(
            " ".join(done.stderr.decode(errors="replace").split())[:240] or f"exit {done.returncode}"
        )
    return time.perf_counter() - began, done.stdout


def share_alike(first: Path, second: Path) -> float:
    a, b = (np.asarray(Image.open(path).convert("RGB"), int) for path in (first, second))
    return float((np.abs(a - b).max(axis=2) <= 8).mean())


@dataclass
class Contest:
    shader: Path
    program: list[str]
    cache: Path

    @property
    def assets(self) -> Path:
        return self.cache / "assets"

    def picture(self, side: str) -> Path:
        return self.cache / f"{self.shader.stem}-{hashlib.sha256(self.shader.read_bytes()).hexdigest()[:6]}-{side}.png"

    def ours(self, size: tuple[int, int], *arguments: str) -> float:
        if self.shader.suffix == ".json":
            inputs = [f"--assets={self.assets}"]
        else:
            samplers = re.findall(
                r"^\s*uniform\s+sampler2D\s+(\w+)", self.shader.read_text(errors="replace"), re.MULTILINE
            )
            inputs = [f"--texture={name}={self.assets / scenes.BOOK_IMAGE}" for name in samplers]
        return run(
            [*self.program, str(self.shader), *inputs, f"--size={size[0]}x{size[1]}", f"--fps={RATE}", *arguments]
        )[0]

    def llvmpipe(self, size: tuple[int, int], steps: int, *arguments: str) -> dict[str, float]:
        command = [
            sys.executable,
            str(Path(__file__).with_name("llvmpipe.py")),
            str(self.shader),
            f"--assets={self.assets}",
        ]
        timings = run([*command, f"--size={size[0]}x{size[1]}", f"--steps={steps}", *arguments], wants_output=True)[1]
        return dict(json.loads(timings))

    def cached(self, side: str, render: Callable[[Path], object]) -> Path | None:
        """A peer's picture, unless it cannot make one."""
        png = self.picture(side)
        failure = png.with_suffix(".failed")
        if not png.exists() and not failure.exists():
            try:
                render(png)
            except subprocess.SubprocessError as error:
                failure.write_text(str(error))
        return png if png.exists() else None

    def reference(self) -> Path | None:
        return self.cached("llvmpipe", lambda png: self.llvmpipe(MATCH_SIZE, STEPS, f"--png={png}"))

    def is_stable(self, reference: Path) -> bool:
        if self.shader.suffix != ".json":
            return True
        other = self.cached(
            "chromium", lambda png: chromium.render(self.shader, self.assets, MATCH_SIZE, STEPS, png, TIMEOUT)
        )
        return other is not None and share_alike(reference, other) >= ALIKE

    def speed_ratios(self) -> tuple[float, float] | None:
        """llvmpipe's time over ours: for each step after the first, and for the first. A still is not raced."""
        steps = min(max(int(0.6 / self.llvmpipe(SPEED_SIZE, 3)["later"]), 5), 400)
        if not self.moves():
            return None
        theirs = min((self.llvmpipe(SPEED_SIZE, steps) for _ in range(2)), key=lambda timings: timings["later"])
        first, whole = (
            min(self.ours(SPEED_SIZE, f"--frames={frames}", "--format=raw", "-o-") for _ in range(2))
            for frames in (1, steps)
        )
        return theirs["later"] * (steps - 1) / max(whole - first, whole / 10), theirs["first"] / first

    def moves(self) -> bool:
        """fragreel shades a picture that cannot change only once, which says nothing of its speed."""
        clip = [str(self.shader), f"--assets={self.assets}", "--size=2x2", "--fps=100", "--feedback-rate=0.01"]
        return len(run([*self.program, *clip, "--format=raw", "-o-"], wants_output=True)[1]) > 2 * 2 * 4


def match(contests: list[Contest], *, is_thorough: bool) -> bool:
    tried = rendered = counted = matched = 0
    for contest in contests:
        reference = contest.reference()
        if reference is None and contest.shader.suffix != ".json":
            continue
        tried, share = tried + 1, 0.0
        try:
            contest.ours(MATCH_SIZE, f"--start={(STEPS - 1) / RATE}", f"-o{contest.picture('fragreel')}")
            rendered += 1
            share = share_alike(reference, contest.picture("fragreel")) if reference else 0.0
        except subprocess.SubprocessError as error:
            print(f"{contest.shader}: {error}", flush=True)
        if reference and ((share >= ALIKE and not is_thorough) or contest.is_stable(reference)):
            counted, matched = counted + 1, matched + (share >= ALIKE)
            if share < ALIKE:
                print(f"{contest.shader}: only {share:.1%} of pixels within 8 levels", flush=True)
    are_exports = all(contest.shader.suffix == ".json" for contest in contests)
    print(f"{rendered} of {tried} render; {matched} of {counted}{' stable ones' * (is_thorough and are_exports)} match")
    # Nothing tells which of the book's files lean on the last bits of sin(), so they need only render.
    return tried > 0 and rendered >= 0.98 * tried and (matched >= 0.95 * counted or not are_exports)


def speed(contests: list[Contest]) -> bool:
    ratios, failed = [], 0
    for contest in contests:
        try:
            if pair := contest.speed_ratios():
                ratios.append(pair)
                print(f"{contest.shader.stem}: {pair[0]:.2f}x a frame, {pair[1]:.2f}x to the first frame", flush=True)
        except subprocess.SubprocessError as error:
            failed += 1
            print(f"{contest.shader.stem}: {error}", flush=True)
    if not ratios:
        return False
    later, first = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    worst = min(ratio for ratio, _ in ratios)
    print(
        f"geometric mean of {len(ratios)}: {later:.2f}x a frame (worst {worst:.2f}x), {first:.2f}x to the first; {failed} failed"
    )
    return later >= 2 and not failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["match", "speed"])
    parser.add_argument("shaders", type=Path, nargs="+")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--quick", action="store_true", help="ask Chromium only where fragreel and llvmpipe differ")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_intermixed_args(sys.argv[1:split])
    (args.cache / "assets").mkdir(parents=True, exist_ok=True)
    contests = [Contest(shader, [args.bin, "render", *sys.argv[split + 1 :]], args.cache) for shader in args.shaders]
    sys.exit(not (match(contests, is_thorough=not args.quick) if args.task == "match" else speed(contests)))


if __name__ == "__main__":
    main()
