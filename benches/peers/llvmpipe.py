"""Runs a Shadertoy export or a Book of Shaders file on the system's OpenGL, which without a GPU is Mesa llvmpipe.

    llvmpipe.py SHADER --assets FOLDER --size 256x144 --steps 10 --png last.png

Step i is at i / 60 s. It prints the seconds of the first step, compiling included, and the mean of the later ones.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from ctypes import c_void_p
from pathlib import Path

os.environ.update(EGL_PLATFORM="surfaceless", PYOPENGL_PLATFORM="egl", MESA_SHADER_CACHE_DISABLE="true")
os.environ["glsl_zero_init"] = "true"  # noqa: SIM112 (as WebGL does; the name is Mesa's)

import numpy as np
import OpenGL

OpenGL.ERROR_CHECKING = False  # It would add Python's time to every call.

import scene as scenes
from OpenGL import EGL, GL
from PIL import Image
from scene import Channel, Pass, Pixels, Scene

RATE = 60
CUBE_SIDE = 1024
TARGETS = {"texture": GL.GL_TEXTURE_2D, "cubemap": GL.GL_TEXTURE_CUBE_MAP, "volume": GL.GL_TEXTURE_3D}
FILTERS = {"nearest": GL.GL_NEAREST, "linear": GL.GL_LINEAR, "mipmap": GL.GL_LINEAR_MIPMAP_LINEAR}
BOOK_VERTEX = "#version 100\nattribute vec4 corner; void main() { gl_Position = corner; }"


def open_context() -> None:
    display = EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY)
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    version = (EGL.EGLint * 5)(EGL.EGL_CONTEXT_MAJOR_VERSION, 4, EGL.EGL_CONTEXT_MINOR_VERSION, 3, EGL.EGL_NONE)
    context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, version)
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
    GL.glBufferData(GL.GL_ARRAY_BUFFER, np.array([-1, -1, 3, -1, -1, 3], np.float32), GL.GL_STATIC_DRAW)
    GL.glEnableVertexAttribArray(0)
    GL.glVertexAttribPointer(0, 2, GL.GL_FLOAT, False, 0, None)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
    GL.glEnable(GL.GL_TEXTURE_CUBE_MAP_SEAMLESS)


def link(fragment: str, vertex: str | None = None) -> int:
    program = GL.glCreateProgram()
    vertex = vertex or (scenes.VERTEX if fragment.startswith("#version 300") else BOOK_VERTEX)
    for stage, text in ((GL.GL_VERTEX_SHADER, vertex), (GL.GL_FRAGMENT_SHADER, fragment)):
        shader = GL.glCreateShader(stage)
        GL.glShaderSource(shader, text)
        GL.glCompileShader(shader)
        GL.glAttachShader(program, shader)
    GL.glLinkProgram(program)
    if not GL.glGetProgramiv(program, GL.GL_LINK_STATUS):
        sys.exit((GL.glGetShaderInfoLog(shader) or b"it does not link").decode(errors="replace"))
    return int(program)


class Texture:
    def __init__(self, kind: str, texels: Pixels, storage: int) -> None:
        self.name, self.target = GL.glGenTextures(1), TARGETS[kind]
        layers, height, width, _ = texels.shape
        self.size = (width, height, layers if kind == "volume" else 1)
        self.faces = (
            [GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X + face for face in range(6)] if kind == "cubemap" else [self.target]
        )
        GL.glBindTexture(self.target, self.name)
        if kind == "volume":
            GL.glTexImage3D(self.target, 0, storage, *self.size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, texels.tobytes())
        else:
            for face, layer in zip(self.faces, texels, strict=True):
                GL.glTexImage2D(face, 0, storage, width, height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, layer)
        self.has_stale_mipmaps = True

    def bind(self, channel: Channel) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + channel["unit"])
        GL.glBindTexture(self.target, self.name)
        if channel["filter"] == "mipmap" and self.has_stale_mipmaps:
            GL.glGenerateMipmap(self.target)
            self.has_stale_mipmaps = False


def sampler_for(channel: Channel) -> int:
    sampler = GL.glGenSamplers(1)
    GL.glSamplerParameteri(sampler, GL.GL_TEXTURE_MIN_FILTER, FILTERS[channel["filter"]])
    GL.glSamplerParameteri(sampler, GL.GL_TEXTURE_MAG_FILTER, FILTERS[channel["filter"].replace("mipmap", "linear")])
    for axis in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T, GL.GL_TEXTURE_WRAP_R):
        GL.glSamplerParameteri(sampler, axis, GL.GL_REPEAT if channel["wrap"] == "repeat" else GL.GL_CLAMP_TO_EDGE)
    return int(sampler)


class Runner:
    """One pass, with what does not change from step to step already set."""

    def __init__(self, plan: Pass, textures: dict[str, Texture], spare: Texture) -> None:
        self.plan, self.textures, self.spare = plan, textures, spare
        self.program = link(plan["code"])
        self.samplers = [sampler_for(channel) for channel in plan["channels"]]
        GL.glUseProgram(self.program)
        for unit in range(4):
            GL.glUniform1i(self.where(f"iChannel{unit}"), unit)
            GL.glUniform1i(self.where(f"u_tex{unit}"), unit)
        for channel in plan["channels"]:
            size = textures[channel["source"]].size
            GL.glUniform3f(self.where(f"iChannelResolution[{channel['unit']}]"), *size)
            GL.glUniform2f(self.where(f"u_tex{channel['unit']}Resolution"), *size[:2])
        GL.glUniform3f(self.where("iResolution"), *spare.size)
        GL.glUniform2f(self.where("u_resolution"), *spare.size[:2])
        for name, value in (("iTimeDelta", 1 / RATE), ("iFrameRate", RATE), ("iSampleRate", 44100)):
            GL.glUniform1f(self.where(name), value)
        self.clock = [self.where(name) for name in ("iTime", "u_time", "iFrame", "iDate", "peer_face")]

    def where(self, name: str) -> int:
        return int(GL.glGetUniformLocation(self.program, name))

    def draw(self, step: int, rate: int) -> None:
        GL.glUseProgram(self.program)
        seconds, book_seconds, frame, date, face_index = self.clock
        GL.glUniform1f(seconds, step / rate)
        GL.glUniform1f(book_seconds, step / rate)
        GL.glUniform1i(frame, step)
        GL.glUniform4f(date, 2025, 0, 1, step / rate)
        GL.glBindTextures(0, 4, None)
        for channel, sampler in zip(self.plan["channels"], self.samplers, strict=True):
            self.textures[channel["source"]].bind(channel)
            GL.glBindSampler(channel["unit"], sampler)
        target, name = self.spare, self.plan["name"]
        GL.glViewport(0, 0, *target.size[:2])
        for index, face in enumerate(target.faces):
            GL.glUniform1i(face_index, index)
            GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, face, target.name, 0)
            if name == "image":
                GL.glClear(GL.GL_COLOR_BUFFER_BIT)
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
        target.has_stale_mipmaps = True
        self.spare, self.textures[name] = self.textures[name], target


def blank(name: str, width: int, height: int) -> Texture:
    if name == "cube":
        return Texture("cubemap", np.zeros((6, CUBE_SIDE, CUBE_SIDE, 4), np.uint8), GL.GL_RGBA32F)
    return Texture(
        "texture", np.zeros((1, height, width, 4), np.uint8), GL.GL_RGBA8 if name == "image" else GL.GL_RGBA32F
    )


def frames(
    scene: Scene, width: int, height: int, shown: Iterable[int], rate: int = RATE, first: int = 0
) -> Iterator[Pixels]:
    """Runs every step from `first` in turn, and reads back those that are shown."""
    kinds = {channel["source"]: channel["kind"] for plan in scene["passes"] for channel in plan["channels"]}
    textures = {key: Texture(kinds[key], texels, GL.GL_RGBA8) for key, texels in scene["images"].items()}
    textures |= {plan["name"]: blank(plan["name"], width, height) for plan in scene["passes"]}
    pixels, done = np.empty((height, width, 4), np.uint8), first
    runners = [Runner(plan, textures, blank(plan["name"], width, height)) for plan in scene["passes"]]
    for last in shown:
        for step in range(done, last + 1):
            for runner in runners:
                runner.draw(step, rate)
        done = last + 1
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels.ctypes.data_as(c_void_p))
        yield pixels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shader", type=Path)
    parser.add_argument("--assets", type=Path, required=True)
    parser.add_argument("--size", required=True)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--png", type=Path)
    args = parser.parse_args()
    width, height = map(int, args.size.split("x"))
    scene: Scene = (scenes.read if args.shader.suffix == ".json" else scenes.read_book)(args.shader, args.assets)

    open_context()
    times = [time.perf_counter()]
    for step, pixels in enumerate(frames(scene, width, height, range(args.steps)), 1):
        times.append(time.perf_counter())
        if args.png and step == args.steps:
            Image.fromarray(pixels[::-1, :, :3]).save(args.png)
    print(json.dumps({"first": times[1] - times[0], "later": (times[-1] - times[1]) / max(args.steps - 1, 1)}))


if __name__ == "__main__":
    main()
