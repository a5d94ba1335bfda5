"""Who can be timed, and the settings of each."""

import shutil
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

GCC = "g++"
CLANG = "clang++-19"
HALIDE = Path("build/peers/halide")
ONEDNN = Path("build/peers/onednn")
NATIVE = "-O3 -march=native"
POLLY = f"{NATIVE} -mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine"


@dataclass(frozen=True)
class Contender:
    """Either builds the example with `flags`, or is a library that the kernel's file calls when
    `macro` is defined."""

    name: str
    summary: str
    compiler: str = GCC
    flags: str = ""
    macro: str = ""
    header: str = ""
    libraries: str = ""
    package: str = ""  # As `./dev peers` names it.
    pipeline: str = ""  # For Halide, the function of the kernel's file in bench/halide.
    environment: dict[str, str] = field(default_factory=dict, hash=False)

    @property
    def is_ours(self) -> bool:
        return self.name.startswith("lw-")


OURS = ["lw-gcc", "lw-clang"]
# Gives the right answers, and measures the roofs.
REFERENCE = Contender("reference", "", flags="-O2 -ffp-contract=off", libraries="-fopenmp")
OPENBLAS = dict(macro="PEER_OPENBLAS", header="cblas.h", libraries="-lopenblas", package="openblas")
HALIDE_PEER = dict(
    flags=f"-isystem {HALIDE}/halide/include",
    macro="PEER_HALIDE",
    header="HalideRuntime.h",
    libraries="-pthread -ldl",
    package="halide",
)

ALL = {
    contender.name: contender
    for contender in (
        Contender("lw-gcc", f"the scheduled kernel, built with {GCC}", libraries="-fopenmp"),
        Contender("lw-clang", f"the same with {CLANG}", CLANG, libraries="-fopenmp"),
        Contender("plain", f"the plain kernel under {GCC}", flags=NATIVE),
        Contender(
            "fast-math",
            "the same with -ffast-math, which calls libmvec, on the widest vectors",
            flags=f"{NATIVE} -ffast-math -mprefer-vector-width=512",
            libraries="-lm",
        ),
        Contender(
            "polly",
            "the plain kernel under Polly, whose matrix-multiply path stays serial",
            CLANG,
            POLLY,
            libraries="-lgomp",
            package="polly",
        ),
        Contender(
            "polly-omp",
            "the same with that path off, which lets it use threads",
            CLANG,
            f"{POLLY} -mllvm -polly-pattern-matching-based-opts=false",
            libraries="-lgomp",
            package="polly",
        ),
        Contender("openblas", "OpenBLAS, with the kernels that it picks for this CPU", **OPENBLAS),
        Contender(
            "openblas-avx2",
            "OpenBLAS held to its AVX2 kernels",
            environment={"OPENBLAS_CORETYPE": "Haswell"},
            **OPENBLAS,
        ),
        Contender(
            "blis", "BLIS", macro="PEER_BLIS", header="blis.h", libraries="-lblis", package="blis"
        ),
        Contender(
            "onednn",
            "oneDNN, on OpenMP threads",
            flags=f"-isystem {ONEDNN}/include",
            macro="PEER_ONEDNN",
            header="dnnl.h",
            libraries=f"-L{ONEDNN}/lib -Wl,-rpath,{ONEDNN}/lib -ldnnl -fopenmp",
            package="onednn",
        ),
        Contender(
            "halide",
            "the pipeline in bench/halide, compiled for this CPU",
            pipeline="pipeline",
            **HALIDE_PEER,
        ),
        Contender(
            "halide-stock",
            "the same under the schedule that Halide's authors give for it",
            pipeline="stock",
            **HALIDE_PEER,
        ),
        Contender(
            "halide-adams",
            "the same under Halide's Adams 2019 autoscheduler, with its stock weights",
            pipeline="adams",
            **HALIDE_PEER,
        ),
    )
}


@cache
def obstacle(contender: Contender) -> str:
    """Why it cannot run here, or nothing."""
    if not shutil.which(contender.compiler):
        return f"there is no {contender.compiler}"
    if contender.name.endswith("-avx2") and "avx2" not in Path("/proc/cpuinfo").read_text():
        return "this CPU lacks AVX2"
    if not contender.package:
        return ""
    probe = subprocess.run(
        [contender.compiler, *contender.flags.split(), "-E", "-xc++", "-"],
        input=f"#if !__has_include(<{contender.header or 'stddef.h'}>)\n#error\n#endif\n",
        capture_output=True,
        text=True,
    )
    return f"'./dev peers {contender.package}' installs it" if probe.returncode else ""
