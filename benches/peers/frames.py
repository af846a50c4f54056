"""Makes the frames of one of matrix.py's sources with a peer: llvmpipe to standard output, or Chromium in itself.

    frames.py INPUT --size 320x180 --frames 10 [--texture IMAGE]

It writes to the file `started` the Unix time at which Python had started up, and the processor time which that took.
"""

import argparse
import html
import json
import sys
import time
from pathlib import Path

import chromium
import llvmpipe
import mesh
import numpy as np
from PIL import Image
from scene import Channel, Pass, Scene, wrap

FPS = 25
P5 = Path(__file__).resolve().parents[2] / "node_modules/p5/lib/p5.min.js"
TORUS_SEGMENTS = (36, 36)
SANDBOX_NAMES = "#version 100\n#define time u_time\n#define resolution u_resolution\n#define backbuffer u_tex0\n"


def shader_scene(code: str, texture: Path | None) -> Scene:
    if "backbuffer" in code:
        itself = Channel(unit=0, kind="texture", source="image", filter="nearest", wrap="clamp")
        return Scene(passes=[Pass(name="image", code=SANDBOX_NAMES + code, channels=[itself])], images={})
    images = {"file": np.asarray(Image.open(texture).convert("RGBA"))[None, ::-1].copy()} if texture else {}
    channels = [Channel(unit=0, kind="texture", source=key, filter="mipmap", wrap="repeat") for key in images]
    code = wrap(f"uniform sampler2D iChannel0;\n{code}")
    return Scene(passes=[Pass(name="image", code=code, channels=channels)], images=images)


def play(page: Path, width: int, height: int, frames: int) -> None:
    job = html.escape(json.dumps({"width": width, "height": height, "frames": frames, "fps": FPS}))
    stepper = Path(__file__).with_name("stepper.js").read_text()
    sketch = f'<body><script src="{P5.as_uri()}"></script><script src="{page.resolve().as_uri()}"></script>'
    body = sketch if page.suffix == ".js" else page.read_text()
    drawn = chromium.title_of(f'<script data-job="{job}">{stepper}</script>{body}', timeout=600)
    if drawn != str(frames):
        sys.exit(f"Chromium drew {drawn} of {frames} frames")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", type=Path)
    parser.add_argument("--size", required=True)
    parser.add_argument("--frames", type=int, required=True)
    parser.add_argument("--texture", type=Path)
    args = parser.parse_args()
    width, height = map(int, args.size.split("x"))
    Path("started").write_text(f"{time.time()} {time.process_time()}")
    if args.input.suffix in (".html", ".js"):
        play(args.input, width, height, args.frames)
    else:
        llvmpipe.open_context()
        if args.input.stem == "torus":
            vertices, triangles = mesh.torus(*TORUS_SEGMENTS)
            pictures = mesh.frames((width, height), True, mesh.upload(vertices, triangles), triangles.size, args.frames)
        else:
            code = args.input.read_text()
            rate = llvmpipe.RATE if "backbuffer" in code else FPS
            shown = (frame * rate // FPS for frame in range(args.frames))
            pictures = llvmpipe.frames(shader_scene(code, args.texture), width, height, shown, rate)
        for pixels in pictures:
            sys.stdout.buffer.write(pixels.data)


if __name__ == "__main__":
    main()
