"""Times each kind of source, mode and output through flags, a preset, a batch and the library, and beside a peer.

    cargo build --release --bins --examples && npm ci && python3 benches/peers/matrix.py [WORD ...]

Prints the table of docs/performance.md, or its rows that hold one of the words. Needs GNU time, ffmpeg, chafa, Mesa
and Chromium.
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import mesh
from frames import FPS, TORUS_SEGMENTS

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "benches/inputs"
Options = dict[str, str | int | bool]

# The second has ten times the frames of the first, and the third ten times the pixels.
SCALES = [(12, "608x342"), (120, "608x342"), (12, "1920x1080")]


@dataclass
class Row:
    """A job, and the shell line by which a peer does the same.

    In both, `{shader}` is the shader, `{made}` the folder that `make_inputs` fills, and `{frames}` their number. In the
    line, `{source}` writes the input's raw frames with llvmpipe or plays it in Chromium, and `{encode}` pipes them
    into ffmpeg.
    """

    options: Options
    peer: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    is_still: bool = False
    is_class: bool = False


@dataclass(order=True)
class Cost:
    seconds: float
    megabytes: int
    written: int


def raw(source: object, more: Options | None = None) -> Options:
    return {"input": str(source), "output": "-", "format": "raw", **(more or {})}


def export(ending: str, more: Options | None = None) -> Options:
    return {"input": "{shader}", "output": f"out{ending}", **(more or {})}


PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse"
X264 = "{encode} -c:v libx264 -preset veryfast -crf 16 -pix_fmt yuv420p out.mp4"
VP9 = "libvpx-vp9 -row-mt 1 -deadline realtime -cpu-used 6 -lag-in-frames 0 -b:v 0 -crf 22"
DECODE = "ffmpeg -v error -i {made}/in"
TO_RAW = "-pix_fmt rgba -f rawvideo -"
# Bitmaps are the quickest way into chafa. Its cells are ours, of 10x20 pixels.
CHAFA = "{encode} %04d.bmp && chafa -f symbols -c full -w 9 --stretch -s {grid} *.bmp --symbols"
COPPER = ROOT / "presets/copper.png"
ROWS = {
    "Built-in scene": Row(raw("multi-light")),
    "GLSL": Row(raw("{shader}"), "{source}"),
    "GLSL, texture": Row(
        raw(INPUTS / "tunnel.frag", {"texture": f"iChannel0={COPPER}"}), f"{{source}} --texture {COPPER}"
    ),
    "GLSL, video texture": Row(raw(INPUTS / "tunnel.frag", {"texture": "iChannel0={made}/in.mp4"})),
    "GLSL, sound texture": Row(raw(INPUTS / "tunnel.frag", {"texture": "iChannel0={made}/in.mp3"})),
    "GLSL, feedback": Row(raw(INPUTS / "trails.frag"), "{source}"),
    "ISF filter, two passes": Row(raw(INPUTS / "bloom.fs", {"texture": "inputImage={made}/in.jpg"})),
    "Mesh": Row(raw("{made}/torus.frag", {"extends": "{made}/torus.toml"}), "{source}"),
    "WebGL page": Row(raw(ROOT / "tests/pages/site/doughnut.html"), "{source}"),
    "2D canvas page": Row(raw(INPUTS / "canvas.html"), "{source}"),
    "p5.js sketch": Row(raw(INPUTS / "sketch.js"), "{source}"),
    "Photo": Row(raw("{made}/in.jpg"), f"{DECODE}.jpg {TO_RAW}", is_still=True),
    "Animation": Row(raw("{made}/in.gif"), f"{DECODE}.gif {TO_RAW}"),
    "Video": Row(raw("{made}/in.mp4"), f"{DECODE}.mp4 {TO_RAW}"),
    "Video, to GIF": Row(export(".gif", {"input": "{made}/in.mp4"}), f"{DECODE}.mp4 -lavfi '{PALETTE}' out.gif"),
    "Video, `--speed 0.5`": Row(
        raw("{made}/in.mp4", {"speed": "0.5"}), f"{DECODE}.mp4 -vf 'setpts=2*PTS' -frames:v {{frames}} {TO_RAW}"
    ),
    "`--samples 2`": Row(raw("{shader}", {"samples": 2}), "{encode} -vf scale=iw/2:ih/2:flags=area -f null -"),
    "`--motion-blur 4`": Row(raw("{shader}", {"motion-blur": 4}), "{encode} -vf tmix=4,framestep=4 -f null -"),
    "Recho notebook, GIF": Row(export(".gif", {"input": f"{ROOT}/src/cli/starter/text.recho.js"})),
    "play.core program, GIF": Row(export(".gif", {"input": f"{INPUTS}/plasma.js"})),
    "`--mode ascii`, GIF": Row(export(".gif", {"mode": "ascii"})),
    "`--mode blocks`, GIF": Row(export(".gif", {"mode": "blocks"})),
    "`--mode blocks`, text": Row(export(".txt", {"mode": "blocks"}), f"{CHAFA} block+space"),
    "`--mode braille`, text": Row(export(".txt", {"mode": "braille"}), f"{CHAFA} braille"),
    "`--ascii-style shape`, text": Row(export(".txt", {"mode": "ascii", "ascii-style": "shape"}), f"{CHAFA} ascii"),
    "GIF": Row(export(".gif"), f"{{encode}} -lavfi '{PALETTE}' out.gif"),
    "GIF, `--max-size`": Row(export(".gif", {"max-size": "{budget}"})),
    "WebP": Row(export(".webp"), "{encode} -c:v libwebp_anim -quality 90 out.webp"),
    "WebP, lossless": Row(
        export(".webp", {"quality": 100}), "{encode} -c:v libwebp_anim -lossless 1 -compression_level 1 out.webp"
    ),
    "PNGs": Row(export("/"), "{encode} -pix_fmt rgb24 out%04d.png"),
    "APNG": Row(export(".apng"), "{encode} -pix_fmt rgb24 out.apng"),
    "16-bit PNG": Row(export(".png", {"depth": 16}), "{encode} -pix_fmt rgb48be widened.png", is_still=True),
    "JPEG": Row(export(".jpg"), "{encode} -q:v 2 -pix_fmt yuvj444p out.jpg", is_still=True),
    "MP4": Row(export(".mp4"), X264),
    "MP4, built in": Row(export(".mp4"), X264, {"FRAGREEL_FFMPEG": ""}),
    "MP4, `--max-size`": Row(export(".mp4", {"max-size": "{budget}"})),
    "WebM": Row(export(".webm"), f"{{encode}} -c:v {VP9} -pix_fmt yuv420p out.webm"),
    "ProRes": Row(export(".mov"), "{encode} -c:v prores_ks -profile:v 4444 -pix_fmt yuv444p10le out.mov"),
    "A class, a frame from each": Row({"input": "{made}/class", "output": "marks/", "frames": 1}, is_class=True),
}


def make_inputs(made: Path, program: Path, shader: Path, frames: int, size: str) -> None:
    made.mkdir()
    mesh.write_scene(made, *mesh.torus(*TORUS_SEGMENTS), antialias=True)
    render = [str(program), "render", str(shader), f"--size={size}", f"--frames={frames}", f"--fps={FPS}"]
    subprocess.run([*render, "-oin.mp4", "-oin.gif", "-oin.jpg"], cwd=made, check=True, capture_output=True)
    noise = f"ffmpeg -v error -f lavfi -i anoisesrc=d={frames / FPS}:c=pink:r=44100:seed=1 in.mp3"
    subprocess.run(noise.split(), cwd=made, check=True)
    (made / "class").mkdir()
    for student in range(frames):
        work = [shader, INPUTS / "canvas.html", ROOT / "tests/pages/site/doughnut.html"][student % 3]
        shutil.copy(work, made / f"class/student{student}{work.suffix}")


def flags(options: Options) -> list[str]:
    rest = {key: value for key, value in options.items() if key not in ("input", "extends")}
    written = [f"--{key}" if value is True else f"--{key}={value}" for key, value in rest.items()]
    return [str(options.get("extends", options["input"])), *written]


def preset(options: Options) -> str:
    def line(key: str, value: object) -> str:
        name, _, file = str(value).partition("=")
        if key == "texture":
            return f"texture.{name} = {json.dumps(file)}"
        return f"{key} = {value if key == 'speed' else json.dumps(value)}"

    return "\n".join(line(key, value) for key, value in options.items())


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Trial:
    """A row at one scale."""

    def __init__(self, args: argparse.Namespace, row: Row, made: Path, frames: int, size: str) -> None:
        width, height = map(int, size.split("x"))
        frames = 1 if row.is_still else frames
        self.args, self.row = args, row
        # A hundredth of a byte for each pixel is less than any format takes by default.
        self.values = {"shader": args.shader, "made": made, "frames": frames, "budget": frames * width * height // 100}
        self.values["grid"] = f"{width // 10}x{height // 20}"
        given = {key: it.format(**self.values) if isinstance(it, str) else it for key, it in row.options.items()}
        self.options: Options = {"size": size, "frames": frames, "fps": FPS, **given}

    def run(self, command: list[str]) -> Cost:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "job.toml").write_text(preset(self.options))
            began, before = time.time(), processor_time()
            done = subprocess.run(
                ["time", "--format=%M", "--output=peak", *command],
                cwd=folder,
                env=os.environ | self.row.environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
            ended, used = time.time(), processor_time() - before
            if done.returncode:
                raise SystemExit(f"{shlex.join(command)}\n{done.stderr}")
            # Python's start-up is free.
            started = (folder / "started").read_text() if (folder / "started").exists() else f"{began} 0"
            began, spent = map(float, started.split())
            outputs = [*folder.glob("out*"), *folder.glob("out/*")]
            written = sum(output.stat().st_size for output in outputs if output.is_file())
            megabytes = int((folder / "peak").read_text()) // 1024
            return Cost(used - spent if self.args.cpu else ended - began, megabytes, written)

    def best(self, command: list[str]) -> Cost:
        """Of three runs, or of as many as start within half a second."""
        runs: list[Cost] = []
        while len(runs) < 3 and sum(run.seconds for run in runs) < 0.5:
            runs.append(self.run(command))
        return min(runs)

    def by_flags(self) -> Cost:
        verb = ["batch", "--submissions"] if self.row.is_class else ["render"]
        return self.best([str(self.args.built / "fragreel"), *verb, *flags(self.options)])

    def by_other_ways(self) -> float:
        """The seconds of the slowest of a preset, a batch and the library."""
        program = str(self.args.built / "fragreel")
        ways = [[program, "render"], [str(self.args.built / "examples/preset")]]
        ways += [[program, "batch", "--root=/"]] if self.options["output"] != "-" else []
        return max(self.best([*way, "job.toml"]).seconds for way in ways)

    def by_peer(self) -> Cost:
        options = self.options
        size = "x".join(str(int(side) * int(options.get("samples", 1))) for side in str(options["size"]).split("x"))
        frames = int(options["frames"]) * int(options.get("motion-blur", 1))
        source = shlex.join([sys.executable, str(Path(__file__).with_name("frames.py")), str(options["input"])])
        source += f" --size={size} --frames={frames}"
        encode = f"{source} | ffmpeg -v error -f rawvideo -pix_fmt rgba -s {size} -r {FPS} -i -"
        line = self.row.peer.format(source=source, encode=encode, **self.values)
        return self.best(["bash", "-o", "pipefail", "-c", line])


def cells(trials: list[Trial], *, is_alone: bool) -> list[str]:
    row, shown, slowdowns = trials[0].row, [], []
    for trial in trials:
        if row.is_still and trial is trials[1]:
            shown.append("")
            continue
        ours, theirs = trial.by_flags(), trial.by_peer() if row.peer and not is_alone else None
        shown.append(f"{1e3 * ours.seconds:,.0f}" + (f" ({theirs.seconds / ours.seconds:.1f}x)" if theirs else ""))
        if not row.is_class and not is_alone and trial is not trials[1]:
            slowdowns.append(f"{1e3 * trial.by_other_ways():,.0f}")
    share = f"{ours.written / theirs.written:.2f}x" if theirs and theirs.written else ""
    return [*shown, "; ".join(slowdowns), str(ours.megabytes), share]


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help="parts of the rows' names, or whole names")
    parser.add_argument("--built", type=absolute, default=ROOT / "target/release")
    parser.add_argument("--shader", type=absolute, default=ROOT / "benches/shaders/julia.glsl")
    parser.add_argument("--cpu", action="store_true", help="count processor time, which suits a busy machine")
    parser.add_argument("--alone", action="store_true", help="through flags only, and with no peer")
    args = parser.parse_args()
    columns = [*(f"{frames} x {size}" for frames, size in SCALES), "Other ways", "MB", "Bytes"]
    print(f"| | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    with tempfile.TemporaryDirectory() as folder:
        scales = [(Path(folder, str(index)), *scale) for index, scale in enumerate(SCALES)]
        for made, frames, size in scales:
            make_inputs(made, args.built / "fragreel", args.shader, frames, size)
        for name, row in ROWS.items():
            if not args.words or any(word == name if word in ROWS else word in name for word in args.words):
                trials = [Trial(args, row, *scale) for scale in scales]
                print(f"| {name} | {' | '.join(cells(trials, is_alone=args.alone))} |", flush=True)


if __name__ == "__main__":
    main()
