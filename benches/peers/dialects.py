"""Counts the files of public collections that render unchanged, to a picture that is not one flat colour.

    dialects.py --bin B --checkouts FOLDER --pictures FOLDER [WORD ...]

CHECKOUTS holds a clone of each repository below, under its own name, and one of patriciogonzalezvivo/lygia. Recho's
examples also need `npm install d3 lodash perlin-noise-3d three` there. Missing textures get stand-ins. There is no peer,
so look at the pictures: a count cannot tell a right one from a wrong one.
"""

import argparse
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from looks import levels
from PIL import Image
from race import run
from sample import shuffled


@dataclass(frozen=True)
class Collection:
    repository: str
    pattern: str
    mark: str = ""  # A regular expression that tells its programs from its other files.

    def files(self, checkouts: Path) -> list[Path]:
        root = checkouts / Path(self.repository).name
        names = shuffled(file.relative_to(root) for file in root.glob(self.pattern))
        return [root / name for name in names if re.search(self.mark, (root / name).read_text(errors="replace"))]


COLLECTIONS = {
    "ISF": Collection("Vidvox/ISF-Files", "ISF/*.fs"),
    "gl-transitions": Collection("gl-transitions/gl-transitions", "transitions/*.glsl"),
    "Bonzomatic": Collection("psenough/livecode.demozoo.org", "public/shader_file_sources/**/*.glsl", "fGlobalTime"),
    "VS Code's Shader Toy": Collection("stevensona/shader-toy", "demos/*.glsl", "main"),
    "glslViewer": Collection("patriciogonzalezvivo/lygia_examples", "*.frag"),
    "Ghostty": Collection("0xhckr/ghostty-shaders", "*.glsl"),
    "play.core": Collection("ertdfgcvb/play.core", "src/programs/*/*.js", "export function main"),
    "Recho": Collection("recho-dev/notebook", "app/examples/*.recho.js", r"recho\.(now|interval)"),
}


def draws(render: list[str], file: Path, picture: Path) -> bool:
    flags = [] if file.suffix == ".js" else ["--size=160x90", "--stand-ins"]
    try:
        run([*render, str(file), *flags, "--start=1.3", "-o", str(picture)])
    except subprocess.SubprocessError as error:
        print(f"{file}: {error}", flush=True)
        return False
    is_flat = np.ptp(levels(Image.open(picture)), axis=(0, 1)).max() <= 2
    if is_flat:
        print(f"{file}: one flat colour", flush=True)
    return not is_flat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help="only collections whose name holds one of these")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--checkouts", type=Path, required=True)
    parser.add_argument("--pictures", type=Path, required=True)
    parser.add_argument("--count", type=int, default=60, help="the most files of one collection")
    args = parser.parse_args()
    render, rows = [args.bin, "render", "-I", str(args.checkouts)], []
    for name, collection in COLLECTIONS.items():
        if args.words and not any(word in name for word in args.words):
            continue
        files = collection.files(args.checkouts)[: args.count]
        if not files:
            parser.error(f"clone https://github.com/{collection.repository} into {args.checkouts}")
        drawn = sum(draws(render, file, args.pictures / name / f"{file.name}.png") for file in files)
        rows.append(f"| {name} | `{collection.repository}` | {drawn} of {len(files)} |")
    print("\n".join(rows))


if __name__ == "__main__":
    main()
