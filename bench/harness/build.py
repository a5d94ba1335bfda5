"""Builds one program for each kernel and contender, redoing only what has changed."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .contenders import GCC, HALIDE, REFERENCE, Contender
from .kernels import BadUsage, Failure, Kernel

OUT = Path("build/bench")
HARNESS = Path("bench/harness")
MARKERS = Path("include/loopwright.h")
TOOL = Path(os.environ.get("LOOPWRIGHT", "build/bin/loopwright"))
COMMON = ["-std=c++20", "-Wall", "-Wextra", "-Iinclude", "-I."]


@dataclass(frozen=True)
class Settings:
    """How our kernels are made."""

    target: str
    flags: str
    source: Path | None


def program(kernel: Kernel, contender: Contender) -> Path:
    return OUT / kernel.name / contender.name


def description(kernel: Kernel, contender: Contender) -> str:
    """What `build` noted of the compiler and its flags."""
    return program(kernel, contender).with_suffix(".txt").read_text()


def make(output: Path, command: list, inputs: Iterable[Path], note: str = "", **options) -> Path:
    """Runs the command unless it has made `output` from the same contents before."""
    command = list(map(str, command))
    digest = hashlib.sha256(repr((command, note)).encode())
    for file in sorted(inputs):
        digest.update(file.read_bytes())
    stamp = output.with_name(output.name + ".stamp")
    if output.exists() and stamp.exists() and stamp.read_text() == digest.hexdigest():
        return output
    print(f"bench: making {output}", file=sys.stderr)
    output.parent.mkdir(parents=True, exist_ok=True)
    stamp.unlink(missing_ok=True)
    if subprocess.run(command, stdout=sys.stderr, **options).returncode:
        raise Failure(f"cannot make {output}")
    stamp.write_text(digest.hexdigest())
    return output


def compile_object(output: Path, compiler: str, flags: str, source: Path, headers=()) -> Path:
    command = [compiler, *COMMON, *flags.split(), "-c", source, "-o", output]
    return make(output, command, [source, *headers])


def harness_object(name: str, flags: str = "-O2") -> Path:
    source = HARNESS / f"{name}.cpp"
    return compile_object(OUT / f"{name}.o", GCC, flags, source, [HARNESS / "problem.h"])


def scheduled(kernel: Kernel, target: str) -> Path:
    if not TOOL.exists():
        raise BadUsage(f"{TOOL} is missing; run ./dev build")
    output = OUT / "examples" / kernel.example / "scheduled.cpp"
    script = kernel.source.with_suffix(".lua")
    folders = (kernel.source.parent, Path("scripts"), Path("hwlib"))
    return make(
        output,
        [TOOL, "apply", kernel.source, "-s", script, "-t", target, "-o", output],
        [file for folder in folders for file in folder.rglob("*") if file.is_file()],
        note=str(TOOL.stat().st_mtime_ns),
    )


def halide_pipeline(kernel: Kernel, function: str) -> Path:
    output = OUT / kernel.name / function / "pipeline.a"
    compiler = Path("bench/halide/compile.py")
    return make(
        output,
        [sys.executable, "-B", compiler, kernel.name, function, output.with_suffix("")],
        [compiler, *map(compiler.with_stem, (kernel.name, "autoschedule"))],
        note=str(sorted(HALIDE.glob("*.dist-info"))),
        env={**os.environ, "PYTHONPATH": str(HALIDE)},
    )


def build(kernel: Kernel, contender: Contender, settings: Settings) -> None:
    output = program(kernel, contender)
    headers = [*HARNESS.glob("*.h"), *kernel.file.parent.glob("*.h")]
    objects = [harness_object("worker"), harness_object("problem")]
    about = ""
    if contender.macro:
        flags = f"-O2 -D{contender.macro} {contender.flags}"
        caller = output.with_name(f"{contender.package}.o")
        if contender.pipeline:
            objects.append(halide_pipeline(kernel, contender.pipeline))
            flags += f" -I{objects[-1].parent}"
            caller = objects[-1].with_name("caller.o")
            about = objects[-1].with_suffix(".txt").read_text()
            headers.append(objects[-1].with_suffix(".h"))
        objects.insert(0, compile_object(caller, GCC, flags, kernel.file, headers))
    else:
        source, flags = kernel.source, contender.flags
        if contender.is_ours:
            source = settings.source or scheduled(kernel, settings.target)
            flags = f"{settings.flags} -ffp-contract=off -fopenmp"
            # As the AVX-512 target asks, or g++ 12 warns about its own header.
            flags += " -Wno-init-self"
        example = OUT / "examples" / kernel.example / f"{contender.name}.o"
        objects.append(compile_object(example, contender.compiler, flags, source, [MARKERS]))
        caller = output.with_name("caller.o")
        objects.append(compile_object(caller, GCC, "-O2", kernel.file, headers))
        version = subprocess.check_output([contender.compiler, "--version"], text=True)
        about = f"{version.splitlines()[0]}, `{flags}`"
        if contender.is_ours and not settings.source:
            about += f", scheduled for `{settings.target}`"
    if contender is REFERENCE:
        objects.append(harness_object("roof", "-O3 -march=native -ffp-contract=fast -fopenmp"))
    command = [contender.compiler, *objects, *contender.libraries.split(), "-o", output]
    make(output, command, objects)
    output.with_suffix(".txt").write_text(about)
