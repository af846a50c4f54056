"""Times each kind of source, mode and output at three scales, through flags, a preset, a batch and the library.

    cargo build --release --bins --examples && python3 benches/matrix.py [WORD ...]

Prints the table of docs/performance.md, or its rows that hold one of the words. Needs GNU time and ffmpeg.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Options = dict[str, str | int | bool]

SCALES: dict[str, Options] = {
    "1 x 320x180": {"size": "320x180", "frames": 1},
    "4 x 3840x2160": {"size": "3840x2160", "frames": 4},
    "3,000 x 160x90": {"size": "160x90", "frames": 3000},
}
SHADER: Options = {"input": f"{ROOT}/benches/shaders/waves.glsl", "output": "out.gif"}
RAW: Options = {**SHADER, "output": "-", "format": "raw"}
ROWS: dict[str, Options] = {
    "Built-in scene": {**RAW, "input": "multi-light"},
    "GLSL": RAW,
    "GLSL, texture": {
        **RAW,
        "input": f"{ROOT}/benches/inputs/tunnel.frag",
        "texture": f"iChannel0={ROOT}/presets/copper.png",
    },
    "GLSL, feedback": {**RAW, "input": f"{ROOT}/benches/inputs/trails.frag"},
    "Mesh": {**RAW, "extends": f"{ROOT}/presets/doughnut.toml", "input": f"{ROOT}/presets/doughnut.frag"},
    "WebGL page": {**RAW, "input": f"{ROOT}/tests/pages/site/doughnut.html"},
    "2D canvas page": {**RAW, "input": f"{ROOT}/benches/inputs/canvas.html"},
    "`--samples 2`": {**RAW, "samples": 2},
    "`--motion-blur 4`": {**RAW, "motion-blur": 4},
    **{f"`--mode {mode}`, GIF": {**SHADER, "mode": mode} for mode in ("ascii", "emoji", "blocks", "braille")},
    "GIF": SHADER,
    "GIF, `--bounce`": {**SHADER, "bounce": True},
    "GIF, `--max-size 1MB`": {**SHADER, "max-size": "1MB"},
    "PNGs": {**SHADER, "output": "frames/"},
    "APNG": {**SHADER, "output": "out.apng"},
    "Contact sheet": {**SHADER, "output": "out.png", "format": "sheet"},
    "MP4": {**SHADER, "output": "out.mp4"},
    "WebM": {**SHADER, "output": "out.webm"},
    "Text": {**SHADER, "output": "out.txt", "mode": "ascii"},
    "Asciicast": {**SHADER, "output": "out.cast", "mode": "ascii"},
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


def measure(command: list[str], options: Options) -> tuple[float, int]:
    """Seconds and peak megabytes; a short run is the best of three."""
    runs: list[tuple[float, int]] = []
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < 0.3:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "job.toml").write_text(preset(options))
            timed = ["time", "--format=%M", "--output=peak", *command]
            began = time.perf_counter()
            done = subprocess.run(
                timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
            )
            seconds = time.perf_counter() - began
            if done.returncode:
                raise SystemExit(f"{' '.join(command)}\n{preset(options)}\n{done.stderr}")
            runs.append((seconds, int(Path(folder, "peak").read_text()) // 1024))
    return min(runs)


def cell(built: Path, options: Options) -> str:
    binary = str(built / "fragreel")
    seconds, megabytes = measure([binary, "render", *flags(options)], options)
    others = [[binary, "render", "job.toml"], [str(built / "examples/preset"), "job.toml"]]
    if options["output"] != "-":
        others.append([binary, "batch", "job.toml"])
    slowest = max(measure(command, options)[0] for command in others)
    return f"{1e3 * seconds:,.0f} ({1e3 * slowest:,.0f}), {megabytes} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--built", type=Path, default=ROOT / "target/release")
    args = parser.parse_args()
    print(f"| | {' | '.join(SCALES)} |\n|---|---|---|---|")
    for name, options in ROWS.items():
        if not args.words or any(word in name for word in args.words):
            cells = (cell(args.built.resolve(), {**options, **scale}) for scale in SCALES.values())
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
