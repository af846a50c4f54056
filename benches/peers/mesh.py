"""Holds fragreel against llvmpipe on a spinning torus of 100,000 triangles: the same picture, in less time.

    mesh.py --bin B [--size 800x800] [--segments 250x200] [--keep FOLDER]

Both sides draw the same OBJ with the same two shaders, with and without four samples a pixel, and read each frame back.
"""

import argparse
import ctypes
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from llvmpipe import link, open_context  # It chooses PyOpenGL's platform, so it comes first.

# isort: split
from numpy.typing import NDArray
from OpenGL import GL
from PIL import Image
from scene import Pixels

FPS, FRAMES = 25, 60
VERTEX = """#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform float uTime;
out vec3 place, facing;
void main() {
    float c = cos(uTime), s = sin(uTime);
    mat3 turn = mat3(1, 0, 0, 0, c, s, 0, -s, c) * mat3(c, 0, -s, 0, 1, 0, s, 0, c);
    place = turn * position - vec3(0, 0, 8);
    facing = turn * normal;
    gl_Position = vec4(2.4 * place.xy, -1.2 * place.z - 2.2, -place.z);
}
"""
FRAGMENT = """#version 300 es
precision highp float;
in vec3 place, facing;
out vec4 color;
void main() {
    vec3 n = normalize(facing), light = normalize(vec3(1, 1, 1));
    float shine = pow(max(dot(reflect(normalize(place), n), light), 0.), 30.);
    color = vec4(vec3(.9, .5, .2) * (.15 + max(dot(n, light), 0.)) + shine, 1);
}
"""
PRESET = """input = "torus.frag"
vertex = "torus.vert"
[mesh]
shape = "torus.obj"
fit = false
antialias = {antialias}
"""


def torus(columns: int, rows: int) -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
    """Positions beside normals, and triangles."""
    column, row = (grid.ravel() for grid in np.meshgrid(np.arange(columns), np.arange(rows)))
    around, across = 2 * np.pi * column / columns, 2 * np.pi * row / rows
    spoke = np.stack([np.cos(around), np.sin(around), 0 * around], 1)
    normals = spoke * np.cos(across)[:, None] + np.outer(np.sin(across), [0, 0, 1])
    a, b, c, d = ((row + up) % rows * columns + (column + right) % columns for up in (0, 1) for right in (0, 1))
    triangles = np.stack([a, b, c, b, d, c], 1).reshape(-1, 3)
    return np.hstack([2 * spoke + 0.8 * normals, normals]).astype(np.float32), triangles.astype(np.uint32)


def write_obj(path: Path, vertices: NDArray[np.float32], triangles: NDArray[np.uint32]) -> None:
    with path.open("w") as file:
        np.savetxt(file, vertices, "v %.9g %.9g %.9g\nvn %.9g %.9g %.9g")
        np.savetxt(file, np.repeat(triangles + 1, 2, axis=1), "f %d//%d %d//%d %d//%d")


def write_scene(folder: Path, vertices: NDArray[np.float32], triangles: NDArray[np.uint32], antialias: bool) -> Path:
    """The files that fragreel needs. Gives the preset."""
    write_obj(folder / "torus.obj", vertices, triangles)
    (folder / "torus.vert").write_text(VERTEX)
    (folder / "torus.frag").write_text(FRAGMENT)
    (folder / "torus.toml").write_text(PRESET.format(antialias=str(antialias).lower()))
    return folder / "torus.toml"


def upload(vertices: NDArray[np.float32], triangles: NDArray[np.uint32]) -> int:
    """Makes the mesh and the program current, and gives the location of the time."""
    program = link(FRAGMENT, VERTEX)
    GL.glUseProgram(program)
    for target, data in ((GL.GL_ARRAY_BUFFER, vertices), (GL.GL_ELEMENT_ARRAY_BUFFER, triangles)):
        GL.glBindBuffer(target, GL.glGenBuffers(1))
        GL.glBufferData(target, data, GL.GL_STATIC_DRAW)
    for location in (0, 1):
        GL.glEnableVertexAttribArray(location)
        GL.glVertexAttribPointer(location, 3, GL.GL_FLOAT, False, 24, ctypes.c_void_p(12 * location))
    GL.glEnable(GL.GL_DEPTH_TEST)
    return int(GL.glGetUniformLocation(program, "uTime"))


def framebuffer(size: tuple[int, int], samples: int) -> int:
    name = GL.glGenFramebuffers(1)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, name)
    for storage, place in ((GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0), (GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT)):
        buffer = GL.glGenRenderbuffers(1)
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
        GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, samples, storage, *size)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, place, GL.GL_RENDERBUFFER, buffer)
    return int(name)


def frames(size: tuple[int, int], antialias: bool, clock: int, corners: int, count: int) -> Iterator[Pixels]:
    shown = framebuffer(size, 0)
    drawn = framebuffer(size, 4) if antialias else shown
    pixels = np.empty((size[1], size[0], 4), np.uint8)
    GL.glViewport(0, 0, *size)
    for frame in range(count):
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, drawn)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glUniform1f(clock, frame / FPS)
        GL.glDrawElements(GL.GL_TRIANGLES, corners, GL.GL_UNSIGNED_INT, None)
        if antialias:
            GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, shown)
            GL.glBlitFramebuffer(0, 0, *size, 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, shown)
        GL.glReadPixels(0, 0, *size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels.ctypes.data_as(ctypes.c_void_p))
        yield pixels


def peer(size: tuple[int, int], antialias: bool, clock: int, corners: int, png: Path) -> float:
    """The seconds a frame. The last frame is saved."""
    ends = [(time.perf_counter(), pixels) for pixels in frames(size, antialias, clock, corners, FRAMES)]
    Image.fromarray(ends[-1][1][::-1, :, :3]).save(png)
    return (ends[-1][0] - ends[0][0]) / (FRAMES - 1)


def ours(command: list[str], png: Path) -> float:
    """The same."""

    def seconds(*arguments: str) -> float:
        began = time.perf_counter()
        subprocess.run([*command, "--fps", str(FPS), "--quiet", *arguments], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    seconds("--start", str((FRAMES - 1) / FPS), "-o", str(png))
    first, whole = (
        min(seconds("--frames", str(n), "--format", "raw", "-o", "-") for _ in range(3)) for n in (1, FRAMES)
    )
    return (whole - first) / (FRAMES - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--size", default="800x800")
    parser.add_argument("--segments", default="250x200")
    parser.add_argument("--keep", type=Path, help="leave the files and both pictures here")
    args = parser.parse_args()
    width, height = map(int, args.size.split("x"))
    vertices, triangles = torus(*map(int, args.segments.split("x")))
    open_context()
    clock, holds = upload(vertices, triangles), True
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for antialias in (False, True):
            preset = write_scene(folder, vertices, triangles, antialias)
            pictures = [folder / "llvmpipe.png", folder / "fragreel.png"]
            theirs = min(peer((width, height), antialias, clock, triangles.size, pictures[0]) for _ in range(2))
            mine = ours([args.bin, "render", str(preset), "--size", args.size], pictures[1])
            a, b = (np.asarray(Image.open(path).convert("RGB"), int) for path in pictures)
            alike = (np.abs(a - b).max(axis=2) <= 2).mean()
            print(
                f"{len(triangles)} triangles, {4 if antialias else 1}x: llvmpipe {theirs * 1e3:.2f} ms a frame, "
                f"fragreel {mine * 1e3:.2f} ms, {theirs / mine:.2f}x; {alike:.3%} of pixels within 2 levels"
            )
            holds &= mine <= theirs and alike >= 0.999
    sys.exit(not holds)


if __name__ == "__main__":
    main()
