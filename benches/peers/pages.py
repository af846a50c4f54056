"""Holds real pages against headless Chromium: the same picture at 1 s, and a clip of PNGs from then on in less time.

    pages.py --bin B --pictures FOLDER CHECKOUT... [--count 4]

A fixed sample is taken of each checkout's pages that have a canvas. Chromium plays each under fragreel's clock, and
reads its largest canvas as fast as it can; its time includes starting, but not waiting for files. Every request goes to
a server here, so a page that needs the network draws nothing there, and is left out. Both sides' first pictures are kept.
"""

import argparse
import base64
import html
import io
import json
import re
import statistics
import subprocess
import tempfile
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, urlsplit

import chromium
import numpy as np
from looks import levels
from PIL import Image
from race import run
from sample import shuffled

FPS = 25
WINDOW = 1280, 1024
# A page has loaded when it has asked for nothing for this long, in seconds.
SETTLED = 0.25
ALIKE = 0.97  # The share of pixels within 16 levels.
HAS_CANVAS = re.compile(rb"<canvas|p5(\.min)?\.js|three(\.module|\.min)?\.js", re.IGNORECASE)
PAGE_START = re.compile(rb"(\xef\xbb\xbf)?(\s|<!--.*?-->)*(<!doctype[^>]*>)?", re.IGNORECASE | re.DOTALL)


class Site(ThreadingHTTPServer):
    """Serves a checkout as Chromium's proxy, and takes what recorder.js sends."""

    def __init__(self, root: Path, page: Path, frames: int) -> None:
        super().__init__(("127.0.0.1", 0), lambda *given: Visit(*given, directory=str(root)))
        # Students' laptops ignore the letter case of a path, and so does fragreel.
        self.paths = {str(path).lower(): str(path) for path in root.rglob("*")}
        self.page, self.shots = root / page, [1000 * (1 + frame / FPS) for frame in range(frames)]
        self.frames: list[bytes] = []
        self.last_request, self.waited = time.perf_counter(), 0.0
        self.ended = threading.Event()

    def recorded_page(self) -> bytes:
        recorder = Path(__file__).with_name("recorder.js").read_text()
        script = f'<script data-shots="{html.escape(json.dumps(self.shots))}">{recorder}</script>'.encode()
        return PAGE_START.sub(lambda start: start[0] + script, self.page.read_bytes(), count=1)

    def settle(self) -> None:
        began = self.last_request = time.perf_counter()
        while (left := self.last_request + SETTLED - time.perf_counter()) > 0:
            time.sleep(left)
        self.waited += time.perf_counter() - began

    def handle_error(self, *_: object) -> None:
        """Chromium is stopped with requests still open."""


class Visit(SimpleHTTPRequestHandler):
    server: Site

    def translate_path(self, path: str) -> str:
        file = super().translate_path(path)
        return self.server.paths.get(file.lower(), file)

    def answer(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        if address.netloc != "localhost":
            return self.send_error(404)
        self.path, self.server.last_request = address.path, time.perf_counter()
        if Path(self.translate_path(self.path)) == self.server.page:
            return self.answer(self.server.recorded_page())
        return super().do_GET()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match urlsplit(self.path).path:
            case "/settle":
                self.server.settle()
            case "/frame":
                self.server.frames.append(base64.b64decode(body.partition(b",")[2]))
            case "/end":
                self.server.ended.set()
        self.answer(b"")

    def log_message(self, *_: object) -> None:
        pass


def in_chromium(root: Path, page: Path, frames: int, timeout: int) -> tuple[Image.Image, float] | None:
    """The first picture, over black, and the seconds that the clip took."""
    with Site(root, page, frames) as site, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        proxy = [f"--proxy-server=127.0.0.1:{site.server_port}", "--proxy-bypass-list=<-loopback>"]
        flags = [*proxy, f"--window-size={WINDOW[0]},{WINDOW[1]}", f"http://localhost/{quote(page.as_posix())}"]
        began = time.perf_counter()
        command = chromium.command(profile, timeout, *flags)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
            has_ended = site.ended.wait(timeout)
            seconds = time.perf_counter() - began - site.waited
            browser.terminate()
        site.shutdown()
    if not (has_ended and site.frames and site.frames[0]):
        return None
    canvas = Image.open(io.BytesIO(site.frames[0])).convert("RGBA")
    picture = Image.alpha_composite(Image.new("RGBA", canvas.size, "black"), canvas)
    return (picture, seconds) if np.ptp(levels(picture), axis=(0, 1)).any() else None


def share_alike(ours: Image.Image, theirs: Image.Image) -> float:
    """At half size, which forgives how edges are smoothed."""
    half = max(theirs.width // 2, 1), max(theirs.height // 2, 1)
    a, b = (levels(picture.resize(half, Image.Resampling.BOX)) for picture in (ours, theirs))
    return float((np.abs(a - b).max(axis=2) <= 16).mean())


def contest(args: argparse.Namespace, root: Path, page: Path) -> tuple[float, float | None] | None:
    """The share of pixels that are alike, and Chromium's time over ours if we drew."""
    name = f"{root.name}/{page.as_posix()}"
    if not (peer := in_chromium(root, page, args.frames, args.timeout)):
        print(f"{name}: left out, as Chromium draws nothing in time", flush=True)
        return None
    kept = args.pictures / re.sub(r"\W+", "-", name)
    theirs, their_seconds = peer
    theirs.save(f"{kept}-chromium.png")
    clip = [f"--root={root}", "--background=black", "--start=1", f"--fps={FPS}", f"--frames={args.frames}"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            our_seconds = run([args.bin, "render", str(root / page), *clip, "-o", f"{folder}/"])[0]
        except subprocess.SubprocessError as error:
            print(f"{name}: {error}", flush=True)
            return 0.0, None
        ours = Image.open(min(Path(folder).glob("*.png")))
        ours.save(f"{kept}-fragreel.png")
    share = share_alike(ours, theirs)
    print(f"{name}: {share:.1%} alike, in {our_seconds:.2f} s against {their_seconds:.2f} s", flush=True)
    return share, their_seconds / our_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", type=lambda path: Path(path).resolve(), nargs="+")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--pictures", type=Path, required=True)
    parser.add_argument("--count", type=int, default=4, help="pages of each checkout")
    parser.add_argument("--frames", type=int, default=25)
    parser.add_argument("--timeout", type=int, default=60, help="Chromium's seconds for each page")
    args = parser.parse_args()
    args.pictures.mkdir(parents=True, exist_ok=True)
    results = []
    for root in args.checkouts:
        pages = (page.relative_to(root) for page in root.rglob("*.html") if HAS_CANVAS.search(page.read_bytes()))
        results += [result for page in shuffled(pages)[: args.count] if (result := contest(args, root, page))]
    speeds = [speed for _, speed in results if speed]
    if not speeds:
        parser.error("no page was drawn by both sides")
    print(
        f"{len(speeds)} of {len(results)} render; {sum(share >= ALIKE for share, _ in results)} match; "
        f"{statistics.geometric_mean(speeds):.1f}x Chromium's speed (worst {min(speeds):.1f}x)"
    )


if __name__ == "__main__":
    main()
