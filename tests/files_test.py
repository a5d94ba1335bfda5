#!/usr/bin/env python3
"""No kill, lack of room or second run leaves a file damaged."""

import os
import resource
import shutil
import signal
import subprocess
import unittest

from cli_test import JOB, KERNEL, TOOL, ToolTest

OUTPUTS = (("-i",), ("-o", "out.cpp", "--depfile", "out.d"))
# Nothing else that a run does can change a file.
CHANGING_CALLS = "write,fchown,fchmod,fsync,flock,linkat,rename,renameat,renameat2"


class FileTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.reset()

    def reset(self):
        for path in self.folder.glob(".loopwright-*"):
            path.unlink()
        self.write("k.cpp", KERNEL)
        for name in ("out.cpp", "out.d", "trace.lua"):
            self.write(name, "old\n")

    def contents(self):
        return {path.name: data for path, (data, _) in self.snapshot().items()}

    def start(self, *wrapper, outputs, job=JOB, **options):
        return subprocess.Popen([*wrapper, TOOL, "apply", *job, "--trace", "trace.lua", *outputs],
                                cwd=self.folder, stderr=subprocess.PIPE, text=True, **options)

    def finish(self, process):
        errors = process.communicate(timeout=600)[1]
        return process.returncode, errors


class Faults(FileTest):
    def setUp(self):
        super().setUp()
        if not shutil.which("strace") or subprocess.run(
                ["strace", "-qq", "-e", "none", "true"], capture_output=True).returncode:
            self.skipTest("strace does not work here")

    def at_each_call(self, fault, outputs, calls):
        """Yields how the run ended, and the files before it, after it and after a whole run."""
        strace = ("strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=" + calls)
        self.reset()
        old = self.contents()
        code, log = self.finish(self.start(*strace, outputs=outputs))
        self.assertEqual(code, 0, log)
        new = self.contents()
        self.assertIn("linkat(", log)
        for call in calls.split(","):
            for count in range(1, log.count(f" {call}(") + 1):
                self.reset()
                inject = ("-e", f"inject={call}:{fault}:when={count}")
                ending = self.finish(self.start("strace", "-f", "-qq", "-e", "trace=" + call,
                                                *inject, outputs=outputs))
                yield ending, old, self.contents(), new

    def test_kill(self):
        for (code, _), old, now, new in self.at_each_call("signal=KILL", ("-i",), CHANGING_CALLS):
            self.assertEqual(code, -signal.SIGKILL)
            for name, data in now.items():
                self.assertIn(data, (old[name], new[name]) if name in old else new.values())

    def test_interrupt(self):
        for (code, _), old, now, new in self.at_each_call("signal=INT", ("-i",), "fsync,linkat"):
            self.assertNotEqual(code, 0)
            self.assertIn(now, (old, new))

    def test_full_disk(self):
        for outputs in OUTPUTS:
            for (code, log), old, now, _ in self.at_each_call("error=ENOSPC", outputs,
                                                              "write,fsync,linkat"):
                self.assertEqual(code, 2)
                self.assertRegex(log, "cannot write '.*': No space left")
                self.assertEqual(now, old)


class Limits(FileTest):
    def test_file_that_fits_only_in_part(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        for outputs in OUTPUTS:
            before = self.snapshot()
            self.assertNotEqual(self.finish(self.start(outputs=outputs, preexec_fn=limit))[0], 0)
            self.assertEqual(self.snapshot(), before)

    def test_full_standard_output(self):
        before = self.snapshot()
        with open("/dev/full", "w") as full:
            self.assertEqual(self.finish(self.start(outputs=("-i", "--json"), stdout=full))[0], 2)
        self.assertEqual(self.snapshot(), before)

    def test_links_and_modes_are_kept(self):
        (self.folder / "link.cpp").symlink_to("later.cpp")
        self.run_tool("apply", *JOB, "-o", "link.cpp")
        (self.folder / "later.cpp").chmod(0o640)
        self.run_tool("apply", *JOB, "-o", "link.cpp")
        self.assertTrue((self.folder / "link.cpp").is_symlink())
        self.assertEqual((self.folder / "later.cpp").stat().st_mode & 0o777, 0o640)


class TwoRuns(FileTest):
    def held(self, name, outputs):
        """Starts a run whose script is a pipe. It has read the source once that can be opened."""
        os.mkfifo(self.folder / name)
        process = self.start(outputs=outputs, job=("k.cpp", "-s", name, "-t", "scalar"))
        return process, open(self.folder / name, "w")

    def race(self, outputs):
        runs = [self.held(f"{size}.lua", outputs) for size in (4, 6)]
        for size, (_, pipe) in zip((4, 6), runs):
            pipe.write(f'kernel("scale"):split("j#1", {size})')
        for _, pipe in runs:
            pipe.close()
        return sorted(self.finish(process) for process, _ in runs)

    def check_pair(self, output):
        self.write("k0.cpp", KERNEL)
        self.run_tool("apply", "k0.cpp", "-s", "trace.lua", "-t", "scalar", "--check", output)

    def test_same_output(self):
        self.assertEqual(self.race(("-o", "out.cpp")), [(0, ""), (0, "")])
        self.check_pair("out.cpp")

    def test_in_place_has_one_winner(self):
        won, lost = self.race(("-i",))
        self.assertEqual((won[0], lost[0]), (0, 2))
        self.assertIn("'k.cpp' changed during this run", lost[1])
        self.check_pair("k.cpp")

    def test_an_edit_is_not_lost(self):
        process, pipe = self.held("slow.lua", ("-i",))
        self.write("k.cpp", KERNEL + "// saved meanwhile\n")
        with pipe:
            pipe.write(self.read("s.lua"))
        self.assertEqual(self.finish(process)[0], 2)
        self.assertEqual(self.read("k.cpp"), KERNEL + "// saved meanwhile\n")
        self.assertEqual(self.read("trace.lua"), "old\n")


if __name__ == "__main__":
    unittest.main()
