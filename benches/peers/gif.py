"""Times a shader to a GIF beside llvmpipe with ffmpeg and with gifski, and holds its bytes and looks against gifski's.

    gif.py --bin B SHADER.glsl...

Prints a table for docs/performance.md. Every coder has its default settings. The peers' times leave out starting
Python, and gifski's leaves out writing the PNGs that it reads. looks.py defines the scores.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from frames import FPS
from looks import Looks, judge
from matrix import PALETTE
from race import run


@dataclass(frozen=True)
class Result:
    our_seconds: float
    ffmpeg_seconds: float
    gifski_seconds: float
    our_bytes: int
    gifski_bytes: int
    ours: Looks
    gifski: Looks

    @property
    def speed(self) -> float:
        return min(self.ffmpeg_seconds, self.gifski_seconds) / self.our_seconds

    @property
    def size(self) -> float:
        return self.our_bytes / self.gifski_bytes

    @property
    def psnr_gain(self) -> float:
        return self.ours.soft_psnr - self.gifski.soft_psnr


def llvmpipe_seconds(clip: list[str], reader: list[str], folder: Path) -> float:
    """From when llvmpipe begins until the command that reads its frames has ended."""
    command = [sys.executable, str(Path(__file__).resolve().with_name("frames.py")), *clip]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=folder) as shading:
        subprocess.run(reader, stdin=shading.stdout, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        ended, log = time.time(), shading.communicate()[1].decode(errors="replace")
    if shading.returncode:
        raise subprocess.SubprocessError(f"llvmpipe: {log.strip()[:200]}")
    return ended - float((folder / "started").read_text().split()[0])


def contest(binary: str, shader: Path, size: str, frames: int, folder: Path) -> Result:
    clip = [str(shader.resolve()), f"--size={size}", f"--frames={frames}"]
    ours, gifski = folder / "ours.gif", folder / "gifski.gif"
    render = [binary, "render", *clip, f"--fps={FPS}", "-o"]
    our_seconds = min(run([*render, str(ours)])[0] for _ in range(2))
    run([*render, str(folder / "%04d.png")])
    sources = sorted(folder.glob("*.png"))

    raw = f"-f rawvideo -pix_fmt rgba -s {size} -r {FPS} -i - -lavfi vflip,{PALETTE}".split()
    ffmpeg_seconds = llvmpipe_seconds(clip, ["ffmpeg", *raw, str(folder / "ffmpeg.gif")], folder)
    coding = ["gifski", f"--fps={FPS}", f"--width={size.split('x')[0]}", f"--output={gifski}", *map(str, sources)]
    gifski_seconds = llvmpipe_seconds(clip, ["cat"], folder) + run(coding)[0]
    sizes = ours.stat().st_size, gifski.stat().st_size
    looks = judge(ours, sources, FPS), judge(gifski, sources, FPS)
    return Result(our_seconds, ffmpeg_seconds, gifski_seconds, *sizes, *looks)


def summary(results: list[Result]) -> str:
    speeds, sizes = [each.speed for each in results], [each.size for each in results]
    in_all = sum(each.our_bytes for each in results) / sum(each.gifski_bytes for each in results)
    return (
        f"{len(results)} clips: {statistics.geometric_mean(speeds):.1f}x the faster peer (worst {min(speeds):.1f}x); "
        f"{statistics.geometric_mean(sizes):.2f}x gifski's bytes (worst {max(sizes):.2f}x, in all {in_all:.2f}x); "
        f"soft PSNR {statistics.fmean(each.psnr_gain for each in results):+.1f} dB; "
        f"worst judder {max(each.ours.judder for each in results):.2f} "
        f"({max(each.gifski.judder for each in results):.2f}); "
        f"mean streaks {statistics.fmean(each.ours.streaks for each in results):.2f} "
        f"({statistics.fmean(each.gifski.streaks for each in results):.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shaders", type=Path, nargs="+")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--size", default="640x360")
    parser.add_argument("--frames", type=int, default=50)
    args = parser.parse_args()
    print("| | fragreel | ffmpeg | gifski | Bytes (of gifski's) | Soft PSNR, over gifski's | Judder (gifski's) |")
    print("|---" * 7 + "|")
    results = []
    for shader in args.shaders:
        with tempfile.TemporaryDirectory() as folder:
            try:
                row = contest(args.bin, shader, args.size, args.frames, Path(folder))
            except subprocess.SubprocessError as error:
                print(f"{shader.name} is left out: {error}", file=sys.stderr)
                continue
        results.append(row)
        print(
            f"| {shader.stem} | {row.our_seconds:.2f} s | {row.ffmpeg_seconds:.2f} s | {row.gifski_seconds:.2f} s "
            f"| {row.our_bytes // 1000:,} kB ({row.size:.2f}x) | {row.psnr_gain:+.1f} dB "
            f"| {row.ours.judder:.2f} ({row.gifski.judder:.2f}) |",
            flush=True,
        )
    if not results:
        sys.exit("no shader was compared")
    print(f"\n{summary(results)}")


if __name__ == "__main__":
    main()
