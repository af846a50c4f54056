"""Runs a page, or a Shadertoy export, in headless Chromium."""

import base64
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import scene as scenes
from PIL import Image

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-watchdog",
]
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def command(profile: str, timeout: int, *arguments: str) -> list[str]:
    """`timeout` ends the browser's helper processes as well."""
    return ["timeout", str(timeout), "chromium", *FLAGS, *OFFLINE, f"--user-data-dir={profile}", *arguments]


def title_of(html: str, timeout: int) -> str:
    """What a page leaves in its title once it has loaded."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        page = Path(scratch) / "page.html"
        page.write_text(html)
        dump = command(scratch, timeout, "--dump-dom", page.as_uri())
        shown = subprocess.run(dump, capture_output=True, check=False).stdout
    title = re.search(rb"<title>([\w+/=]+)</title>", shown)
    if not title:
        raise subprocess.SubprocessError("Chromium gave no result")
    return title[1].decode()


def render(export: Path, assets: Path, size: tuple[int, int], steps: int, png: Path, timeout: int) -> None:
    scene = scenes.read(export, assets)
    kinds = {channel["source"]: channel["kind"] for plan in scene["passes"] for channel in plan["channels"]}
    images = {
        key: {"kind": kinds[key], "shape": texels.shape, "base64": base64.b64encode(texels.tobytes()).decode()}
        for key, texels in scene["images"].items()
    }
    job = json.dumps(
        {"passes": scene["passes"], "images": images, "vertex": scenes.VERTEX, "size": size, "steps": steps}
    )
    job = job.replace("<", "\\u003c")
    script = Path(__file__).with_name("webgl.js").read_text()
    picture = title_of(f'<script id="job" type="application/json">{job}</script><script>{script}</script>', timeout)
    pixels = np.frombuffer(base64.b64decode(picture), np.uint8).reshape(size[1], size[0], 4)
    Image.fromarray(pixels[::-1, :, :3]).save(png)
