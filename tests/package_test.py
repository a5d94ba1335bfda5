#!/usr/bin/env python3
"""The .deb, the CMake package and FetchContent, as an outside project meets them.

The class FromSource builds the whole tool again, so only `./dev package --check` runs it.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOL = Path(os.environ.get("LOOPWRIGHT", ROOT / "build/bin/loopwright")).resolve()
BUILD = TOOL.parent.parent

# Covers the checkout and its build with empty folders, for one command.
HIDING = ["unshare", "-rm", "sh", "-c",
          'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"',
          "sh", str(BUILD), str(ROOT)]
CAN_HIDE = subprocess.run([*HIDING, "true"], cwd="/", capture_output=True).returncode == 0
SUM = 3 * 4950 + 100


def run(*command, cwd="/", code=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, text=True, timeout=7200,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert (done.returncode == 0) == (code == 0), f"{command}\n{done.stdout}"
    return done.stdout


def outside(*command, **options):
    return run(*(HIDING if CAN_HIDE else []), *command, **options)


class ProjectTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source = Path(shutil.copytree(ROOT / "tests/package", self.folder / "my project"))
        self.build = self.folder / "my build"

    def configure(self, *options, generator="Ninja", code=0):
        return outside("cmake", "-S", self.source, "-B", self.build, "-G", generator, *options,
                       code=code)

    def make(self, code=0):
        return outside("cmake", "--build", self.build, code=code)

    def result(self, *launcher):
        return int(outside(*launcher, self.build / "main"))

    def output(self):
        (path,) = self.build.glob("loopwright/kernels/*/scale.c")
        return path.read_text()

    def edit(self, name, old, new):
        text = (self.source / name).read_text()
        self.assertIn(old, text)
        (self.source / name).write_text(text.replace(old, new))

    def repository(self):
        """The URL of a repository that holds the checkout's files as they are now."""
        copy = self.folder / "repository"
        shutil.copytree(ROOT, copy, ignore=lambda folder, names: [
            name for name in names
            if Path(folder) == ROOT and re.fullmatch(r"build(-.*)?|tests|bench|\..*", name)])
        git = ("git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@localhost")
        run(*git, "init", "-q", "-b", "main")
        run(*git, "add", ".")
        run(*git, "commit", "-q", "--no-gpg-sign", "-m", "All")
        return copy.as_uri()

    def check_embedder(self, tool):
        kernel = self.folder / "k.c"
        kernel.write_text("void f(int n, int* x) { for (int i = 0; i < n; ++i) x[i] = V; }\n")
        (self.folder / "k.lua").write_text('kernel("f"):split("i", 4)')
        expected = outside(tool, "apply", kernel, "-s", self.folder / "k.lua", "-t", "scalar",
                           "--", "-DV=7")
        printed = outside(self.build / "embedder", kernel, "-DV=7")
        self.assertIn(expected, printed)
        self.assertRegex(printed, 'script:2: .*"nowhere"')


class Deb(ProjectTest):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder,
            "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd", cwd=folder)
        (cls.deb,) = folder.glob("*.deb")
        run("dpkg-deb", "-x", cls.deb, folder / "root")
        cls.prefix = (folder / "root/usr").rename(folder / "moved here")
        cls.tool = cls.prefix / "bin/loopwright"
        cls.found = f"-DCMAKE_PREFIX_PATH={cls.prefix}"

    def test_contents(self):
        depends = run("dpkg-deb", "-f", self.deb, "Depends")
        for package in ("libclang-cpp", "libclang-common-", "libllvm", "libz3", "liblua5.4", "g++"):
            self.assertIn(package, depends)
        for name in ("include/loopwright.h", "share/loopwright/scripts/loopwright/methods.lua",
                     "lib/loopwright/liblw_emulator.a", "share/man/man1/loopwright.1",
                     "share/bash-completion/completions/loopwright"):
            self.assertTrue((self.prefix / name).is_file(), name)
        for path in self.prefix.rglob("*.cmake"):
            self.assertNotIn(f"{ROOT}/", path.read_text())

    def test_a_link_works_and_a_stray_copy_says_why_not(self):
        job = ("show", self.source / "main.c", "-t", "scalar")
        (self.folder / "link").symlink_to(self.tool)
        self.assertIn("for i in", outside(self.folder / "link", *job))
        shutil.copy(self.tool, self.folder / "copy")
        self.assertIn("there is no share/loopwright", outside(self.folder / "copy", *job, code=2))

    def reruns(self):
        return "Scheduling kernels/scale.c" in self.make()

    def check_reruns(self):
        self.assertTrue(self.reruns())
        self.assertEqual(self.result(), SUM)
        self.assertFalse(self.reruns())
        self.edit("CMakeLists.txt", "main main.c)", "main main.c)\nset_property(TARGET main "
                  "PROPERTY COMPILE_DEFINITIONS UNRELATED)")
        (self.prefix / "share/loopwright/hwlib/neon/rows.h").touch()
        self.assertFalse(self.reruns())

        self.edit("config/bias.h", "1", "2")
        self.assertTrue(self.reruns())
        self.assertEqual(self.result(), SUM + 100)

    def check_failure_and_deleted_input(self):
        self.edit("kernels/scale.lua", 'require("sizes").block', "-1")
        (self.source / "kernels/sizes.lua").unlink()
        for _ in range(2):
            self.assertRegex(self.make(code=1), r"kernels/scale\.lua:2: error: ")
        self.edit("kernels/scale.lua", "-1", "8")
        self.assertTrue(self.reruns())
        self.assertFalse(self.reruns())

    def test_ninja_and_the_library(self):
        self.configure(self.found, "-DLOOPWRIGHT_TARGETS=scalar", "-DWITH_LIBRARY=ON")
        self.check_reruns()
        self.edit("CMakeLists.txt", "(1 + 2)", "(2 + 2)")
        self.assertTrue(self.reruns())
        self.assertEqual(self.result(), SUM + 100 + 4950)
        self.edit("kernels/sizes.lua", "16", "24")
        self.assertTrue(self.reruns())
        self.assertIn("24", self.output())
        (self.prefix / "share/loopwright/hwlib/scalar/library.h").touch()
        self.assertTrue(self.reruns())
        self.check_embedder(self.tool)

    def test_make(self):
        self.configure(self.found, "-DLOOPWRIGHT_TARGETS=scalar", generator="Unix Makefiles")
        self.check_reruns()
        self.check_failure_and_deleted_input()

    def test_cross_build(self):
        self.configure(self.found, "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
                       "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc", "-DCMAKE_C_FLAGS=-static",
                       "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-cpu;cortex-a53")
        self.make()
        self.assertIn("vmulq_f32", self.output())
        self.assertEqual(self.result("qemu-aarch64"), SUM)
        self.assertRegex(outside("ctest", "--test-dir", self.build, "-V", "--no-tests=error"),
                         r"(?s)both versions agree.*aarch64-linux-gnu-gcc.*cortex-a53")

    def test_git_url_with_this_tool(self):
        self.configure(f"-DREPOSITORY={self.repository()}", f"-DLOOPWRIGHT_EXECUTABLE={self.tool}")
        self.make()
        self.assertEqual(self.result(), SUM)
        (summary,) = self.build.glob("loopwright/kernels/*/summary.json")
        self.assertIn(f"generated for {json.loads(summary.read_text())['target']}", self.output())


class FromSource(ProjectTest):
    def test_git_url(self):
        self.configure(f"-DREPOSITORY={self.repository()}", "-DWITH_LIBRARY=ON",
                       "-DCMAKE_CXX_FLAGS=-ffast-math")
        self.make()
        self.assertEqual(self.result(), SUM)
        self.assertNotIn("Scheduling", self.make())
        outside("ctest", "--test-dir", self.build, "--no-tests=error")
        (tool,) = self.build.glob("_deps/*/host/bin/loopwright")
        self.check_embedder(tool)


class Manual(unittest.TestCase):
    def complete(self, *words):
        script = run(TOOL, "reference", "--completion", "bash")
        call = ('COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); '
                '_loopwright "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return run("bash", "-c", script + call, "bash", "loopwright", *words).split()

    def test_every_option_is_described_and_completed(self):
        page = run(TOOL, "reference", "--man").replace("\\-", "-")
        zsh = run(TOOL, "reference", "--completion", "zsh")
        commands = re.findall(r"^  (\w+)  ", run(TOOL, "--help").split("Subcommands:")[1], re.M)
        self.assertIn("apply", commands)
        self.assertLessEqual(set(commands), set(self.complete("")))
        for command in commands:
            options = set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", run(TOOL, command, "--help"), re.M))
            self.assertEqual(options, set(self.complete(command, "--")))
            section = page.split(f".SS {command}\n")[1].split("\n.S")[0]
            for option in options - {"--help"}:
                self.assertIn(f"\\fB{option}\\fR", section)
                self.assertIn(f"'*{option}[", zsh.split(f"  {command})\n")[1].split(";;")[0])

    def test_targets_are_completed(self):
        self.assertEqual(self.complete("apply", "k.cpp", "-t", "av"), ["avx2", "avx512"])
        self.assertEqual(self.complete("hwcheck", "ne"), ["neon"])
        self.assertEqual(self.complete("apply", "av"), [])


if __name__ == "__main__":
    unittest.main()
