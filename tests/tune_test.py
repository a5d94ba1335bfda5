#!/usr/bin/env python3
"""`loopwright tune`, as a user meets it. No test depends on which candidate is the fastest."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import time
import unittest
from contextlib import closing
from pathlib import Path
from xml.dom import minidom

from cli_test import ROOT, TOOL, ToolTest

KERNEL = """\
void sweep(int n, float* restrict y) {
  for (int i = 1; i < n; ++i) y[i] += y[i - 1];
}
"""
SCRIPT = """\
local k = kernel("sweep")
if choose("threads", { false, true }) then k:parallelize("i") end
k:split("i", choose("tile", { 2, 4, 8, 16, 32 }))
"""
# Flags that a compiler announces in macros make some candidates misbehave.
DRIVER = """\
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "k.c"
int main(void) {
  float y[40] = {1, 2, 3};
  sweep(40, y);
#if defined(__OPTIMIZE_SIZE__)
  raise(SIGSEGV);
#elif defined(__NO_INLINE__)
  pause();
#elif defined(__SSP_ALL__)
  void* volatile block = malloc(8L << 30);
  if (!block) return 7;
#endif
#ifdef __NO_MATH_ERRNO__
  y[39] = 0;
#else
  usleep(PAUSE);
#endif
  printf("%a\\n", y[39]);
}
"""
# A mock machine. It notes each run, and hangs from the run whose number is in the file `hang`.
LAUNCHER = """\
#!/bin/sh
name=$1
shift
echo $name >> runs
if [ -f hang ] && [ $(wc -l < runs) -ge $(cat hang) ]; then echo $$ > hanging; exec sleep 600; fi
exec "$@"
"""
JOB = ("tune", "k.c", "-k", "sweep", "-s", "s.lua", "-t", "scalar", "-o", "out.lua")
SEARCH = (*JOB, "--records", "r.db", "--budget", "800")
DRIVEN = (*SEARCH, "--driver", "main.c")


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


class TuneTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("k.c", KERNEL)
        self.write("s.lua", SCRIPT)
        self.write("main.c", DRIVER.replace("PAUSE", "0"))
        self.program("launch", LAUNCHER)

    def program(self, name, text):
        self.write(name, text)
        (self.folder / name).chmod(0o755)

    def query(self, sql):
        with closing(sqlite3.connect(self.folder / "r.db")) as database:
            return database.execute(sql).fetchall()


class Search(TuneTest):
    def test_writes_a_script_that_takes_the_winning_options(self):
        # Only one tile is allowed, and it is not the first.
        self.write(
            "s.lua",
            """\
local k = kernel("sweep")
k:assume("n % 4 == 1")
if choose("threads", { false, true }) then k:parallelize("i") end
k:split("i", choose("tile", { 3, 4 }), { tail = "perfect" })
""",
        )
        result = self.data(*SEARCH, "--size", "n=9,101", "--plot", "p.svg")
        self.assertEqual(result["choices"], {"threads": "false", "tile": "4"})
        self.assertEqual(result["arguments"], "n = 9; n = 101")
        # The refusal of the threads stands for every tile.
        verdicts = sorted(candidate["verdict"] for candidate in result["candidates"])
        self.assertEqual(verdicts, ["measured", "refused", "refused"])
        self.assertTrue(result["exhaustive"])
        self.assertGreater(result["original_seconds"], 0)
        self.assertIn(
            "4 * io", self.run_tool("apply", "k.c", "-s", "out.lua", "-t", "scalar").stdout
        )
        self.assertTrue(self.read("out.lua").endswith(self.read("s.lua")))
        self.assertEqual(
            len(minidom.parseString(self.read("p.svg")).getElementsByTagName("circle")), 3
        )


class Faults(TuneTest):
    def test_a_candidate_that_fails_costs_only_itself(self):
        self.write("s.lua", 'kernel("sweep"):split("i", choose("tile", { 2, "many" }))\n')
        self.write("main.c", DRIVER.replace("PAUSE", "100000"))
        flags = "-Os|-fno-inline|-fstack-protector-all|-fno-such-flag|-fno-math-errno"
        done = self.run_tool(*DRIVEN, "--try-flags", flags, "--memory", "4096", "--json")
        result = json.loads(done.stdout)
        outcomes = {
            each["choices"]
            .get("(flags 1)", "script")
            .strip('"'): f"{each['verdict']} {each['note']}"
            for each in result["candidates"]
        }
        expected = {
            "": "measured",
            "script": "failed split needs an integer",
            "-Os": "failed Segmentation fault",
            "-fno-inline": "timed-out",
            "-fstack-protector-all": "failed it exits with 7",
            "-fno-such-flag": "failed .* cannot compile",
            "-fno-math-errno": "measured",
        }
        self.assertEqual(outcomes.keys(), expected.keys())
        for name, pattern in expected.items():
            self.assertRegex(outcomes[name], pattern)
        # However fast, flags that change the results do not win.
        self.assertIn("its results change with -fno-math-errno", done.stderr)
        self.assertEqual(result["flags"], [])

    def test_a_compiler_that_hangs_is_ended(self):
        self.program("cc", "#!/bin/sh\necho $$ > hanging\nexec sleep 600\n")
        done = self.run_tool(*DRIVEN, "--compiler", "./cc", "--limit", "3", "--trials", "1", code=1)
        self.assertIn("it takes more than 3 s", done.stderr)
        self.assertEqual(self.query("SELECT verdict FROM measurements"), [("timed-out",)])
        if (self.folder / "hanging").exists():
            wait_until(lambda: not is_running(int(self.read("hanging"))))


class Resuming(TuneTest):
    def test_a_killed_run_loses_no_measurement_and_leaves_no_process(self):
        self.write("s.lua", 'kernel("sweep"):split("i", choose("tile", { 2, 4, 8 }))\n')
        arguments = (*DRIVEN, "--launcher", "./launch a", "--jobs", "1")
        for ending, hanging_run, finished in ((signal.SIGKILL, 2, 1), (signal.SIGINT, 4, 2)):
            self.write("hang", str(hanging_run))
            self.write("hanging", "")
            process = subprocess.Popen(
                [TOOL, *arguments, "--quiet"],
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(self.folder)},
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            self.addCleanup(process.kill)
            wait_until(lambda: self.read("hanging") or process.poll() is not None)
            process.send_signal(ending)
            self.assertEqual(process.wait(), -ending)
            wait_until(lambda: not is_running(int(self.read("hanging"))))
            self.assertEqual(
                self.query("SELECT verdict FROM measurements"), [("measured",)] * finished
            )
            self.assertFalse((self.folder / "out.lua").exists())
        (self.folder / "hang").unlink()
        result = self.data(*arguments)
        self.assertEqual(result["resumed"], 2)
        self.assertEqual(
            sorted(c["choices"]["tile"] for c in result["candidates"]), ["2", "4", "8"]
        )


class Elsewhere(TuneTest):
    def test_launchers_work_at_once_and_a_broken_one_is_dropped(self):
        self.write("s.lua", 'kernel("sweep"):split("i", choose("tile", { 2, 4, 8 }))\n')
        # After the first candidate, a run starts only when the other machine has one too.
        self.program(
            "meet",
            """\
#!/bin/sh
if [ -f first ]; then
  touch $1
  until [ -f a ] && [ -f b ]; do sleep 0.05; done
fi
touch first
shift
exec "$@"
""",
        )
        launchers = ("--launcher", "false", "--launcher", "./meet a", "--launcher", "./meet b")
        done = self.run_tool(*DRIVEN, *launchers, "--jobs", "1")
        self.assertIn("'false' cannot start a program: it exits with 1; going on", done.stderr)
        self.assertEqual(self.query("SELECT verdict FROM measurements"), [("measured",)] * 3)

    def test_a_similar_kernel_starts_from_stored_records(self):
        shutil.copy(ROOT / "tests/records/format-1.sqlite", self.folder / "r.db")
        self.write("k.c", KERNEL.replace("+=", "-="))
        result = self.data(*DRIVEN, "--trials", "2")
        second = result["candidates"][1]
        self.assertEqual((second["proposer"], second["choices"]["tile"]), ("similar", "32"))


class Usage(TuneTest):
    def test_mistakes_show_before_the_search(self):
        for pattern, *extra in (
            ("cannot vary '-ffast-math'", "--try-flags=-O2|-ffast-math"),
            ("cannot vary '-DN=1'", "--try-flags=-DN=1"),
            ("'n=1,2' needs one value, or 3", "--size", "n=1,2", "--size", "m=1,2,3"),
            ("takes NAME=NUMBER", "--size", "n=1,"),
            ("would overwrite 'k.c'", "--plot", "k.c"),
            ("cannot write 'no/p.svg'", "--plot", "no/p.svg"),
            ("must be from", "--limit", "nan"),
        ):
            self.fails(pattern, *SEARCH, *extra)

    def test_errors_in_the_first_candidate_are_located(self):
        self.assertIn(
            "no scalar parameter 'm'", self.run_tool(*SEARCH, "--size", "m=1", code=2).stderr
        )
        self.write("s.lua", 'kernel("sweep"):split("j", choose("tile", { 2, 4 }))\n')
        self.assertRegex(self.run_tool(*SEARCH, code=2).stderr, r"s.lua:1: error.*\n +1 \| kernel")

    def test_an_edit_ends_the_run_and_is_not_held_against_a_candidate(self):
        self.write("k.c", '#include "k.h"\n' + KERNEL)
        for edit in ("echo '#error' > k.h", "echo >> k.c"):
            self.write("k.h", "")
            self.program("edit", f'#!/bin/sh\n{edit}\nexec "$@"\n')
            done = self.run_tool(*DRIVEN, "--launcher", "./edit", "--jobs", "1", code=2)
            self.assertIn("a file has changed during the search", done.stderr)
            self.assertEqual(self.query("SELECT verdict FROM measurements"), [("measured",)])
            (self.folder / "r.db").unlink()

    def test_other_files_are_not_taken_for_records(self):
        self.write("r.db", "some notes\n" * 20)
        self.fails("cannot keep records in 'r.db'", *SEARCH)
        shutil.copy(ROOT / "tests/records/format-1.sqlite", self.folder / "r.db")
        self.query("PRAGMA user_version = 2")
        self.fails("has records in format 2", *SEARCH)
        self.query("PRAGMA application_id = 0")
        self.fails("not of tuning records", *SEARCH)


if __name__ == "__main__":
    unittest.main()
