"""Times each kind of source, mode and output through flags, a preset, a batch and the library, and beside a peer.

    cargo build --release --bins --examples && python3 benches/peers/matrix.py [--growth] [WORD ...]

Prints the table of docs/performance.md, or its rows that hold one of the words. With --growth it prints instead what
ten times the frames and ten times the pixels cost. Needs GNU time, ffmpeg, Mesa and Chromium.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mesh
from frames import FPS, TORUS_SEGMENTS

ROOT = Path(__file__).resolve().parents[2]
TORUS = ROOT / "target/torus"
Options = dict[str, str | int | bool]

SCALES: dict[str, Options] = {
    "1 x 320x180": {"size": "320x180", "frames": 1},
    "4 x 3840x2160": {"size": "3840x2160", "frames": 4},
    "3,000 x 160x90": {"size": "160x90", "frames": 3000},
}
GROWTH_BASE: Options = {"size": "608x342", "frames": 40}
GROWTH: dict[str, Options] = {"10x the frames": {"frames": 400}, "10x the pixels": {"size": "1920x1080"}}

SHADER: Options = {"input": f"{ROOT}/benches/shaders/waves.glsl", "output": "out.gif", "fps": FPS}
RAW: Options = {**SHADER, "output": "-", "format": "raw"}
PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse"
VP9 = "libvpx-vp9 -row-mt 1 -deadline realtime -cpu-used 6 -lag-in-frames 0 -b:v 0 -crf 22"
# Each has its job, and what the peer's frames are given to: ffmpeg with these arguments, or nothing if they are empty.
# None stands where there is no peer.
ROWS: dict[str, tuple[Options, str | None]] = {
    "Built-in scene": ({**RAW, "input": "multi-light"}, None),
    "GLSL": (RAW, ""),
    "GLSL, texture": (
        {**RAW, "input": f"{ROOT}/benches/inputs/tunnel.frag", "texture": f"iChannel0={ROOT}/presets/copper.png"},
        "",
    ),
    "GLSL, feedback": ({**RAW, "input": f"{ROOT}/benches/inputs/trails.frag"}, ""),
    "Mesh": ({**RAW, "extends": f"{TORUS}/torus.toml", "input": f"{TORUS}/torus.frag"}, ""),
    "WebGL page": ({**RAW, "input": f"{ROOT}/tests/pages/site/doughnut.html"}, ""),
    "2D canvas page": ({**RAW, "input": f"{ROOT}/benches/inputs/canvas.html"}, ""),
    "`--samples 2`": ({**RAW, "samples": 2}, "-vf scale=iw/2:ih/2:flags=area -f null -"),
    "`--motion-blur 4`": ({**RAW, "motion-blur": 4}, "-vf tmix=4,framestep=4 -f null -"),
    **{f"`--mode {mode}`, GIF": ({**SHADER, "mode": mode}, None) for mode in ("ascii", "emoji", "blocks", "braille")},
    "GIF": (SHADER, f"-lavfi {PALETTE} out.gif"),
    "GIF, `--bounce`": ({**SHADER, "bounce": True}, f"-lavfi split[f][r];[r]reverse[v];[f][v]concat,{PALETTE} out.gif"),
    "GIF, `--max-size 1MB`": ({**SHADER, "max-size": "1MB"}, None),
    "PNGs": ({**SHADER, "output": "frames/"}, "-pix_fmt rgb24 %04d.png"),
    "APNG": ({**SHADER, "output": "out.apng"}, "-pix_fmt rgb24 out.apng"),
    "Contact sheet": (
        {**SHADER, "output": "out.png", "format": "sheet"},
        r"-vf scale=min(iw\,400):-1,tile=4x4 -frames:v 1 out.png",
    ),
    "MP4": ({**SHADER, "output": "out.mp4"}, "-c:v libx264 -preset veryfast -crf 16 -pix_fmt yuv420p out.mp4"),
    "WebM": ({**SHADER, "output": "out.webm"}, f"-c:v {VP9} -pix_fmt yuv420p out.webm"),
    "Text": ({**SHADER, "output": "out.txt", "mode": "ascii"}, None),
    "Asciicast": ({**SHADER, "output": "out.cast", "mode": "ascii"}, None),
}


def flags(options: Options) -> list[str]:
    rest = {key: value for key, value in options.items() if key not in ("input", "extends")}
    written = [f"--{key}" if value is True else f"--{key}={value}" for key, value in rest.items()]
    return [str(options.get("extends", options["input"])), *written]


def preset(options: Options) -> str:
    def line(key: str, value: object) -> str:
        name, _, file = str(value).partition("=")
        return f"texture.{name} = {json.dumps(file)}" if key == "texture" else f"{key} = {json.dumps(value)}"

    return "\n".join(line(key, value) for key, value in options.items())


def measure(command: list[str], options: Options, is_peer: bool = False) -> tuple[float, int]:
    """Seconds and peak megabytes: the best of two runs, or of three short ones. Python's start-up is free."""
    runs: list[tuple[float, int]] = []
    while len(runs) < (3 if sum(seconds for seconds, _ in runs) < 1 else 2):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "job.toml").write_text(preset(options))
            timed = ["time", "--format=%M", "--output=peak", *command]
            began = time.time()
            done = subprocess.run(
                timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
            )
            ended = time.time()
            if done.returncode:
                raise SystemExit(f"{' '.join(command)}\n{preset(options)}\n{done.stderr}")
            began = float(done.stderr.split()[-1]) if is_peer else began
            runs.append((ended - began, int(Path(folder, "peak").read_text()) // 1024))
    return min(runs)


def peer(options: Options, encoding: str) -> float:
    size = "x".join(str(int(side) * int(options.get("samples", 1))) for side in str(options["size"]).split("x"))
    frames = int(options["frames"]) * int(options.get("motion-blur", 1))
    frames = min(frames, 16) if options.get("format") == "sheet" else frames
    source = [sys.executable, str(Path(__file__).with_name("frames.py")), str(options["input"])]
    source += [f"--size={size}", f"--frames={frames}"]
    source += [f"--texture={str(options['texture']).partition('=')[2]}"] if "texture" in options else []
    ffmpeg = f"ffmpeg -v error -f rawvideo -pix_fmt rgba -s {size} -r {FPS} -i - {encoding}".split()
    pipeline = " | ".join(map(shlex.join, [source, ffmpeg] if encoding else [source]))
    return measure(["bash", "-o", "pipefail", "-c", pipeline], options, is_peer=True)[0]


def cell(built: Path, options: Options, encoding: str | None) -> str:
    binary = str(built / "fragreel")
    seconds, megabytes = measure([binary, "render", *flags(options)], options)
    others = [[binary, "render", "job.toml"], [str(built / "examples/preset"), "job.toml"]]
    if options["output"] != "-":
        others.append([binary, "batch", "job.toml"])
    slowest = max(measure(command, options)[0] for command in others)
    theirs = "" if encoding is None else f"; peer {1e3 * peer(options, encoding):,.0f}"
    return f"{1e3 * seconds:,.0f} ({1e3 * slowest:,.0f}), {megabytes} MB{theirs}"


def growth(built: Path, options: Options) -> list[str]:
    jobs = [{**options, **GROWTH_BASE, **change} for change in [{}, *GROWTH.values()]]
    (seconds, megabytes), *grown = (measure([str(built / "fragreel"), "render", *flags(job)], job) for job in jobs)
    return [f"{later / seconds:.1f}x the time, {memory / megabytes:.1f}x the memory" for later, memory in grown]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--built", type=Path, default=ROOT / "target/release")
    parser.add_argument("--growth", action="store_true")
    args = parser.parse_args()
    TORUS.mkdir(parents=True, exist_ok=True)
    mesh.write_scene(TORUS, *mesh.torus(*TORUS_SEGMENTS), antialias=True)
    built, columns = args.built.resolve(), GROWTH if args.growth else SCALES
    print(f"| | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for name, (options, encoding) in ROWS.items():
        if args.words and not any(word in name for word in args.words):
            continue
        if args.growth:
            cells = growth(built, options)
        else:
            cells = [cell(built, {**options, **scale}, encoding) for scale in SCALES.values()]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
