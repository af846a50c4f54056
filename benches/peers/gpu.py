"""Holds `--backend gpu` against the CPU's picture and against OpenGL's time, and the CPU against its own threads.

    gpu.py match --bin B SHADER... [-- --assets FOLDER]    the two back ends give the same picture
    gpu.py speed --bin B EXPORT.json...                    1920x1080, read-back included; in both stages with --stages
    gpu.py threads --bin B SHADER...                       from one thread to all, for raw frames and for a GIF

OpenGL is the system's, through llvmpipe.py. sample.py gives exports of a single pass for `speed`.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from race import RATE, Contest

FULL_HD = 1920, 1080
CLIP_SECONDS = 4
ONE_THREAD_SECONDS = 6
RAW = ["--format", "raw", "-o", "-"]


def run(command: list[str], **variables: str) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=60, env=os.environ | variables, check=False
    )
    message = done.stderr.decode(errors="replace")
    if done.returncode:
        raise subprocess.SubprocessError(" ".join(message.split())[:400] or f"exit {done.returncode}")
    return time.perf_counter() - began, message


def match(render: list[str], shaders: list[Path], folder: Path) -> bool:
    def matches(shader: Path) -> bool:
        # An export's feedback is run from time 0, so it is looked at after ten steps.
        start = "0.15" if shader.suffix == ".json" else "2"
        pictures: list[NDArray[np.int_]] = []
        try:
            for backend in ("auto", "gpu"):
                png = folder / f"{shader.stem}-{backend}.png"
                frame = [str(shader), "--size", "320x180", "--start", start, "--backend", backend, "-o", str(png)]
                run([*render, *frame])
                pictures.append(np.asarray(Image.open(png).convert("RGB"), int))
        except subprocess.SubprocessError as error:
            print(f"{shader.stem}: {'GPU' if pictures else 'CPU'}: {error}", flush=True)
            return False
        share = (np.abs(pictures[0] - pictures[1]).max(axis=2) <= 8).mean()
        if share < 0.98:
            print(f"{shader.stem}: only {share:.1%} of pixels within 8 levels", flush=True)
        return bool(share >= 0.98)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        matched = sum(pool.map(matches, shaders))
    print(f"{matched} of {len(shaders)} match")
    return matched >= 0.97 * len(shaders)


def clip(shader: Path, frames: int) -> list[str]:
    """However many frames it has, it spans the same time."""
    return [
        str(shader),
        "--size",
        "x".join(map(str, FULL_HD)),
        "--frames",
        str(frames),
        "--fps",
        str(frames / CLIP_SECONDS),
    ]


def speed(render: list[str], shaders: list[Path], folder: Path, stages: list[str]) -> bool:
    ratios = []
    for shader in shaders:
        theirs = Contest(shader, render, folder).llvmpipe(FULL_HD, CLIP_SECONDS * RATE)["later"]
        # Opening the device takes a varying half second, which a long clip has to drown.
        few, many = 20, min(max(int(8 / theirs), 100), 4000)
        report = f"{shader.stem}: OpenGL {theirs * 1e3:.2f} ms"
        for stage in stages:
            _, short, long = (
                run([*render, *clip(shader, frames), "--backend", "gpu", *RAW], FRAGREEL_GPU_STAGE=stage)[0]
                for frames in (1, few, many)
            )
            ours = (long - short) / (many - few)
            report += f"; {stage} {ours * 1e3:.2f} ms, {theirs / ours:.2f}x, {short:.2f} s for {few} frames"
            ratios += [theirs / ours] if stage == stages[0] else []
        print(report, flush=True)
    print(f"geometric mean of {len(ratios)}: {statistics.geometric_mean(ratios):.2f}x; worst {min(ratios):.2f}x")
    return statistics.geometric_mean(ratios) >= 2


def seconds(command: list[str], frames: int, threads: int) -> float:
    """The best of a few runs, where they are short."""
    whole = [*command, "--frames", str(frames), "--threads", str(threads)]
    return min(run(whole)[0] for _ in range(1 + threads // 8 + (frames == 1)))


def scaling(render: list[str], shaders: list[Path], folder: Path) -> bool:
    """Start-up and compiling, which one thread does, are taken out."""
    counts = [1 << power for power in range((os.cpu_count() or 1).bit_length())]
    jobs = {"raw": ["--size", "1280x720", *RAW], "gif": ["--size", "640x640", "-o", str(folder / "clip.gif")]}
    holds = True
    for shader in shaders:
        for name, job in jobs.items():
            command = [*render, str(shader), *job]
            start = seconds([*render, str(shader), "--size", "8x8", *RAW], 1, 1)
            frames = int(10 * ONE_THREAD_SECONDS / (seconds(command, 10, 1) - start))
            times = [seconds(command, frames, count) - start for count in counts]
            gains = ", ".join(f"{count}: {times[0] / time:.1f}x" for count, time in zip(counts, times, strict=True))
            print(f"{shader.stem} {name}: {frames} frames, {times[0]:.2f} s on one thread; {gains}", flush=True)
            holds &= times[0] / times[-1] >= counts[-1] * 10 / 16
    return holds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["match", "speed", "threads"])
    parser.add_argument("shaders", type=Path, nargs="+")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--stages", action="store_true")
    parser.add_argument("--keep", type=Path, help="leave the pictures here")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_intermixed_args(sys.argv[1:split])
    render = [args.bin, "render", "--quiet", *sys.argv[split + 1 :]]
    with tempfile.TemporaryDirectory() as scratch:
        if args.task == "match":
            holds = match(render, args.shaders, args.keep or Path(scratch))
        elif args.task == "speed":
            holds = speed(render, args.shaders, Path(scratch), ["compute", "fragment"][: 1 + args.stages])
        else:
            holds = scaling(render, args.shaders, Path(scratch))
    sys.exit(not holds)


if __name__ == "__main__":
    main()
