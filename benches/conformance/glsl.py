"""Runs the cases of Khronos's GLSL ES 3.00 language tests that state what a shader must compute.

    git clone --depth 1 https://github.com/KhronosGroup/VK-GL-CTS
    glsl.py --bin target/release/fragreel VK-GL-CTS/data/gles3/shaders [--backend interpreter]

A case lists several values for each input and output. It becomes a fragment shader in which each column of pixels takes
one of them, so that nothing is constant, and is white if every output is right. Cases that set uniforms are not run, nor
those that must fail to compile, since fragreel accepts more than ES 3.00.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# The other files test linking, or what a compiler refuses.
TOPICS = """arrays conditionals constant_expressions constants conversions functions indexing large_constant_arrays loops
    preprocessor scoping switch swizzle_math_operations swizzles""".split()  # noqa: SIM905
CASE = re.compile(r"^\s*case\s+(\w+)\s*$(.*?)^\s*end\s*$", re.MULTILINE | re.DOTALL)
SOURCE = re.compile(r'^\s*both\s*""\s*?\n(.*?)""', re.MULTILINE | re.DOTALL)
VARIABLE = re.compile(r"^[\s{]*(?:values\s*{\s*)?(input|output)\s+(\w+)\s+(\w+)\s*=([^;]+);", re.MULTILINE)
OTHER_KIND = re.compile(r"\bexpect\s+(?!pass)|\buniform\b")
PLACEHOLDER = re.compile(r"\$\{(\w+)(?::[\w-]+)?\}")
MAIN_OPENING = re.compile(r"\bvoid\s+main\s*\([^)]*\)\s*\{")
# Of a float, both absolute and relative. Khronos's own harness allows 0.05.
TOLERANCE = 0.01


@dataclass(frozen=True)
class Variable:
    is_output: bool
    type: str
    name: str
    values: list[str]

    def declaration(self) -> str:
        return f"{'' if self.type.startswith('b') else 'highp '}{self.type} {self.name};"

    def value(self) -> str:
        """That of this pixel's column."""
        choices = (f"int(gl_FragCoord.x) == {x} ? {self.type}({value}) : " for x, value in enumerate(self.values[:-1]))
        return f"({''.join(choices)}{self.type}({self.values[-1]}))"

    def is_right(self) -> str:
        if not re.match("float|vec|mat", self.type):
            return f"{self.name} == {self.value()}"
        parts = [f"[{column}]" for column in range(int(self.type[3]))] if self.type.startswith("mat") else [""]
        pairs = ((self.name + part, self.value() + part) for part in parts)
        return " && ".join(
            f"distance({got}, {wanted}) <= {TOLERANCE} * (1. + length({wanted}))" for got, wanted in pairs
        )


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    variables: list[Variable]

    def shader(self) -> str:
        loads = " ".join(f"{each.name} = {each.value()};" for each in self.variables if not each.is_output)
        outputs = [each for each in self.variables if each.is_output]
        parameters = ", ".join(each.declaration().removesuffix(";") for each in outputs)
        # Our functions come first, out of reach of the case's macros, and on one line, to keep its line numbers.
        declarations = [
            "out highp vec4 verdict;",
            *(each.declaration() for each in self.variables),
            f"void load_inputs() {{ {loads} }}",
            f"void judge({parameters}) {{ verdict = vec4({' && '.join(each.is_right() for each in outputs)}); }}",
        ]
        texts = {
            "DECLARATIONS": " ".join(" ".join(declarations).split()),
            "OUTPUT": f"judge({', '.join(each.name for each in outputs)});",
            "POSITION_FRAG_COLOR": "verdict",
        }
        source = PLACEHOLDER.sub(lambda found: texts.get(found[1], ""), self.source)
        return MAIN_OPENING.sub(r"\g<0> load_inputs();", source)

    def failure(self, render: list[str], folder: Path) -> str | None:
        file, columns = folder / f"{self.name}.frag", max(len(each.values) for each in self.variables)
        file.write_text(self.shader(), encoding="utf-8")
        command = [*render, str(file), f"--size={columns}x1", "--frames=1", "--format=raw", "-o-"]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode:
            return done.stderr.decode(errors="replace").partition("\n")[0]
        return None if set(done.stdout) == {255} else "an output is wrong"


def cases(file: Path) -> Iterator[Case]:
    for number, (name, body) in enumerate(CASE.findall(file.read_text(encoding="utf-8", errors="replace"))):
        source, heading = SOURCE.search(body), re.sub(r"#.*", "", body.partition('""')[0])
        variables = [
            Variable(role == "output", kind, variable, values.strip().strip("[]").split("|"))
            for role, kind, variable, values in VARIABLE.findall(heading.replace(";", ";\n"))
        ]
        has_result = any(each.is_output for each in variables) and not OTHER_KIND.search(heading)
        if source and has_result and "${OUTPUT}" in source[1]:
            yield Case(f"{file.stem}-{number}-{name}", textwrap.dedent(source[1]).replace("\\\\", "\\"), variables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="of the .test files")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--only", default="", help="only cases whose name matches this regular expression")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the shaders")
    args = parser.parse_args()
    chosen = [
        case for topic in TOPICS for case in cases(args.folder / f"{topic}.test") if re.search(args.only, case.name)
    ]
    render = [args.bin, "render", f"--backend={args.backend}", "--threads=1"]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(lambda case: case.failure(render, args.keep or Path(scratch)), chosen))
    for case, failure in zip(chosen, failures, strict=True):
        if failure:
            print(f"{case.name}: {failure}")
    print(f"{failures.count(None)} of {len(chosen)} cases pass")
    sys.exit(any(failures) or not chosen)


if __name__ == "__main__":
    main()
