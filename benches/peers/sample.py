"""Copies a fixed sample of public Shadertoy shaders into a folder, for the other scripts here.

    git clone --depth 1 https://github.com/GabeRundlett/shadertoy-api-shaders
    sample.py shadertoy-api-shaders single-pass --count 60 --into single-pass

Shaders are taken in the order of their names' hashes, so a larger sample begins with the smaller one. Each is saved as
its export, and one of a single pass also as GLSL. They belong to their authors: commit none.
"""

import argparse
import hashlib
import itertools
import json
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item")
Tabs = list[dict[str, Any]]

# The peers have no sound, video or camera.
CHANNELS = {"texture", "cubemap", "volume", "buffer", "keyboard"}


def shuffled(names: Iterable[Item]) -> list[Item]:
    """An order that nobody chose, and that is the same everywhere."""
    return sorted(names, key=lambda name: hashlib.sha256(str(name).replace("\\", "/").encode()).digest())


def kind_of(tabs: Tabs) -> str | None:
    channels = {entry["ctype"] for tab in tabs for entry in tab["inputs"]}
    types = {tab["type"] for tab in tabs}
    if not channels <= CHANNELS:
        return None
    if types & {"buffer", "cubemap"}:
        return "multi-pass"
    if channels:
        return "textured"
    return "single-pass" if types == {"image"} else None


def exports(checkout: Path, kind: str, holding: str) -> Iterator[tuple[str, bytes, Tabs]]:
    def git(*words: str) -> bytes:
        return subprocess.check_output(["git", "-C", str(checkout), *words])

    for name in shuffled(git("ls-tree", "--name-only", "HEAD:shaders").decode().split()):
        export = git("show", f"HEAD:shaders/{name}")
        tabs = json.loads(export).get("Shader", {}).get("renderpass", [])
        if kind_of(tabs) == kind and any(holding in tab["code"] for tab in tabs):
            yield name, export, tabs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("kind", choices=["single-pass", "textured", "multi-pass"])
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many, for a sample that was not tuned to")
    parser.add_argument("--holding", default="", help="only shaders with this text, such as iTime")
    parser.add_argument("--into", type=Path, required=True)
    args = parser.parse_args()
    args.into.mkdir(parents=True, exist_ok=True)
    found = exports(args.checkout, args.kind, args.holding)
    for name, export, tabs in itertools.islice(found, args.skip, args.skip + args.count):
        (args.into / name).write_bytes(export)
        if args.kind == "single-pass":
            (args.into / name).with_suffix(".glsl").write_text(tabs[0]["code"], encoding="utf-8")


if __name__ == "__main__":
    main()
