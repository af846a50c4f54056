"""A Shadertoy export as plain data that any OpenGL can run, and stand-ins for the site's stock files."""

import json
import struct
import zlib
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

PASSES = {257: "A", 258: "B", 259: "C", 260: "D", 41: "cube"}
SAMPLERS = {"cubemap": "samplerCube", "volume": "sampler3D"}
NOISE_IDS = {15: 64, 16: 64, 17: 256, 30: 256}
# How the names of the site's textures of one channel begin: three noises, the Bayer matrix and the pebbles.
GREY = ("0c7bf5fe", "0a405623", "27012b4e", "85a6d686", "ad56fba9")
BOOK_IMAGE = "book.png"

VERTEX = """#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0, 1); }
"""
HEAD = """#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;
precision highp sampler3D;
#define HW_PERFORMANCE 1
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame, peer_face;
uniform vec4 iMouse, iDate;
out vec4 peer_out;
void peer_main();
void main() { peer_main(); }
vec3 peer_ray() {
    vec2 p = gl_FragCoord.xy / iResolution.xy * 2. - 1.;
    vec3 rays[6] = vec3[](vec3(1, -p.yx), vec3(-1, -p.y, p.x), vec3(p.x, 1, p.y), vec3(p.x, -1, -p.y),
        vec3(p.x, -p.y, 1), vec3(-p, -1));
    return normalize(rays[peer_face]);
}
"""
FLAT_CALL = "mainImage(peer_color, gl_FragCoord.xy)"
CUBE_CALL = "mainCubemap(peer_color, gl_FragCoord.xy, vec3(0), peer_ray())"


class Channel(TypedDict):
    unit: int
    kind: str  # texture, cubemap or volume
    source: str  # a pass, or a key of the scene's images
    filter: str
    wrap: str


class Pass(TypedDict):
    name: str
    code: str
    channels: list[Channel]


class Scene(TypedDict):
    passes: list[Pass]
    images: dict[str, Pixels]  # layer, row, column, RGBA


def as_read(texels: Pixels, path: Path) -> Pixels:
    if path.name.startswith(GREY):
        texels[..., 1:] = 0, 0, 255
    return texels


def stand_in(entry: dict[str, Any], assets: Path) -> Pixels:
    """Writes the file that fragreel will find, and returns the texels that it holds."""
    path = assets / Path(entry["src"]).name
    random = np.random.default_rng(zlib.crc32(path.name.encode()))
    if entry["ctype"] == "volume":
        volume = random.integers(0, 256, (32, 32, 32, 4), np.uint8)
        path.write_bytes(b"BIN\0" + struct.pack("<IIIBBH", 32, 32, 32, 4, 0, 0) + volume.tobytes())
        return as_read(volume, path)
    layers = []
    for face in range(6 if entry["ctype"] == "cubemap" else 1):
        if side := NOISE_IDS.get(entry["id"]):
            image = Image.fromarray(random.integers(0, 256, (side, side, 4), np.uint8))
        else:
            blotches = Image.fromarray(random.integers(0, 256, (12, 12, 3), np.uint8))
            image = blotches.resize((256, 256), Image.Resampling.BICUBIC).convert("RGBA")
        # Always PNG, whatever the ending, because JPEG decoders differ in their last bits.
        file = path.with_stem(f"{path.stem}_{face}") if face else path
        if not file.exists():
            image.save(file, "PNG")
        layers.append(np.asarray(image)[:: -1 if entry["sampler"]["vflip"] == "true" else 1])
    return as_read(np.stack(layers), path)


def wrap(code: str, call: str = FLAT_CALL) -> str:
    return f"{HEAD}{code}\nvoid peer_main() {{ vec4 peer_color = vec4(0); {call}; peer_out = peer_color; }}\n"


def read(export: Path, assets: Path) -> Scene:
    tabs = json.loads(export.read_text())["Shader"]["renderpass"]
    common = "\n".join(tab["code"] for tab in tabs if tab["type"] == "common")
    drawn = {PASSES[tab["outputs"][0]["id"]]: tab for tab in tabs if tab["type"] in ("buffer", "cubemap")}
    drawn = dict(sorted(drawn.items())) | {"image": next(tab for tab in tabs if tab["type"] == "image")}
    scene = Scene(passes=[], images={})
    for name, tab in drawn.items():
        channels, samplers = [], ["sampler2D"] * 4
        for entry in tab["inputs"]:
            kind = entry["ctype"] if entry["ctype"] in SAMPLERS else "texture"
            samplers[entry["channel"]] = SAMPLERS.get(kind, "sampler2D")
            source = PASSES.get(entry["id"], f"{entry['id']}-{entry['sampler']['vflip']}")
            if entry["ctype"] == "keyboard":
                scene["images"][source] = np.full((1, 3, 256, 4), (0, 0, 0, 255), np.uint8)
            elif entry["id"] not in PASSES:
                scene["images"][source] = stand_in(entry, assets)
            elif source not in drawn:
                continue
            how = entry["sampler"]
            channels.append(
                Channel(unit=entry["channel"], kind=kind, source=source, filter=how["filter"], wrap=how["wrap"])
            )
        declarations = "".join(f"uniform {sampler} iChannel{unit};\n" for unit, sampler in enumerate(samplers))
        code = wrap(f"{declarations}{common}\n{tab['code']}", CUBE_CALL if name == "cube" else FLAT_CALL)
        scene["passes"].append(Pass(name=name, code=code, channels=channels))
    return scene


def read_book(shader: Path, assets: Path) -> Scene:
    """A file of The Book of Shaders, with the same image on its first two samplers."""
    image = stand_in({"src": BOOK_IMAGE, "ctype": "texture", "id": 0, "sampler": {"vflip": "true"}}, assets)
    channels = [Channel(unit=unit, kind="texture", source="photo", filter="linear", wrap="repeat") for unit in (0, 1)]
    # Mesa would run mediump in 16 bits, which desktop browsers do not.
    code = "#version 100\n#define mediump highp\n#define lowp highp\n" + shader.read_text(
        encoding="utf-8-sig", errors="replace"
    )
    return Scene(passes=[Pass(name="image", code=code, channels=channels)], images={"photo": image})
