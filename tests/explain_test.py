#!/usr/bin/env python3
"""`show --steps` and `explain`. The page is opened in Chromium."""

import html
import json
import re
import shutil
import subprocess
import unittest

from cli_test import ToolTest

KERNEL = """\
void product(int n, const float* __restrict a, const float* b, float* c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
"""
SCRIPT = """\
local k = kernel("product")
local function block(size)
  k:tile({ "i", "j" }, { size, 4 * size })
end
k:try(function() k:split("k", 3) k:parallelize("ko") end)
block(8)
k:reorder("k", "ji")
k:vectorize("ji")
k:disjoint("b", "c")
k:parallelize("io")
"""
JOB = ("k.cpp", "-s", "s.lua", "-t", "avx2")
SMALL = ("--size", "n=64", "--caches", "1K,16K")


def changed(code, change):
    end = change["at"] + len(change["marks"].replace("+", ""))
    return code[: change["at"]] + change["lines"] + code[end:]


def cells(traversal):
    numbers = traversal["order"]
    triples = zip(numbers[::3], numbers[1::3], numbers[2::3])
    return [divmod(first + n * step, traversal["cells"][1]) for first, step, count in triples for n in range(count)]


def working_sets(scene):
    names = [buffer["name"] for buffer in scene["pictures"]["buffers"]]
    return {
        entry["loop"]: {name: amount["bytes"] for name, amount in zip(names, entry["buffers"])}
        for entry in scene["pictures"]["working_sets"]
    }


class Product(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("k.cpp", KERNEL)
        self.write("s.lua", SCRIPT)

    def scenes(self, *arguments):
        return self.data("show", *JOB, "--steps", *arguments)["kernels"][0]["scenes"]


class Steps(Product):
    def test_steps_are_the_traces_and_their_changes_add_up(self):
        story = self.data("show", *JOB, "--steps", *SMALL)
        source, *scenes = story["kernels"][0]["scenes"]
        self.assertEqual([[place["line"] for place in scene["where"]] for scene in scenes],
                         [[6, 3], [7], [8], [9], [10]])
        self.run_tool("apply", *JOB, "--trace", "trace.lua")
        self.assertEqual([step["call"] for scene in scenes for step in scene["steps"]],
                         self.read("trace.lua").splitlines()[2:])
        code = changed([], source["change"])
        for scene in scenes:
            by_scene = changed(code, scene["change"])
            for step in scene["steps"]:
                code = changed(code, step["change"])
            self.assertEqual(code, by_scene)
        body = self.data("show", *JOB)["kernels"][0]["body"]
        self.assertEqual([story["lines"][place] for place in code],
                         ["  " * line["depth"] + line["text"] for line in body])

        self.assertEqual([entry["hazard"] for entry in scenes[1]["ruled_out"]],
                         ["a floating-point reduction would be regrouped"])
        self.assertIn("race", [entry["rule"] for entry in scenes[4]["ruled_out"]])
        self.assertIn("b and c do not overlap", scenes[2]["guarded"])
        self.assertEqual((scenes[3]["guarded"], scenes[3]["pictures"]), ([], None))

    def test_text(self):
        text = self.run_tool("show", *JOB, "--steps", *SMALL).stdout
        self.assertIn('s.lua:10: k:parallelize("io")\n  steps      parallelize\n'
                      "  ruled out  two iterations would race for an element [race]\n", text)
        self.assertRegex(text, r"- for io in .*\n  \+ parallel for io in ")
        self.assertRegex(text, r"one i of 64 +256 B +16 KiB +256 B +16.5 KiB  memory\n"
                               r" +one j of 64 +256 B +4 KiB +64 B +4.31 KiB  L2\n")
        self.assertRegex(text, r"the output\n  generated for avx2\n")

    def test_a_refusal_follows_the_steps_before_it(self):
        self.write("s.lua", SCRIPT.replace('parallelize("io")', 'parallelize("k#1")'))
        done = self.run_tool("show", *JOB, "--steps", *SMALL, code=1)
        self.assertIn("s.lua:9: k:disjoint", done.stdout)
        self.assertNotIn("the output", done.stdout)
        self.fails(r"s\.lua:10: error: ", "explain", *JOB, "-o", "page.html", code=1)

    def test_regions_kernels_and_targets(self):
        self.write("k.cpp", KERNEL + """void note();
            void parts(int n, float* x, float* y) {
              for (int p = 0; p < n; ++p) x[p] = 0;
              note();
              for (int q = 0; q < n; ++q) y[q] = 0;
            }""")
        self.write("s.lua", 'local k = kernel("parts")\nk:allow("contract")\nk:split("q", 2)\n'
                            'kernel("product")\nreturn k:split("p", 4)')
        kernels = self.data("show", *JOB[:3], "-t", "avx2,scalar", "--steps", *SMALL)["kernels"]
        self.assertEqual([(kernel["name"], kernel["target"], len(kernel["scenes"])) for kernel in kernels],
                         [("parts", "avx2", 4), ("product", "avx2", 1), ("parts", "scalar", 4), ("product", "scalar", 1)])
        self.assertEqual([working_sets(scene)[None] for scene in kernels[0]["scenes"][2:]], [{"y": 256}, {"x": 256}])

    def test_bad_input(self):
        self.fails("requires --script", "show", "k.cpp", "--steps")
        self.fails("no integer parameter 'm'", "explain", *JOB, "--size", "m=1")
        self.fails("'n' cannot be 0.5", "explain", *JOB, "--size", "n=0.5")
        self.fails("--caches", "explain", *JOB, "--caches", "big")
        self.fails("smallest first", "explain", *JOB, "--caches", "1M,32K")
        self.fails("would overwrite 'k.cpp'", "explain", *JOB, "-o", "./k.cpp")
        self.write("s.lua", 'kernel("product"):assume("n > 4")')
        self.fails("declared facts", "explain", *JOB, "--size", "n=2")
        self.write("s.lua", "")
        self.fails("opens no kernel", "explain", *JOB)


class Pictures(Product):
    def test_they_match_a_run_of_the_loops(self):
        n = 40

        def accesses(ios, jos):
            for io in ios:
                for jo in jos:
                    for i in range(8 * io, 8 * io + 8):
                        for k in range(n):
                            for j in range(32 * jo, min(32 * jo + 32, n)):
                                yield from (("a", i, k), ("b", k, j), ("c", i, j))

        def bytes_in(touched):
            lines = {(name, (row * n + column) // 16) for name, row, column in touched}
            return {name: 64 * sum(other == name for other, _ in lines) for name in "abc"}

        everything = list(dict.fromkeys(accesses(range(5), range(2))))
        scenes = self.scenes("--size", f"n={n}")
        for scene in (scenes[2], scenes[3]):  # Reordered, and then in masked vectors.
            sets = working_sets(scene)
            self.assertEqual(sets[None], bytes_in(everything))
            self.assertEqual(sets["io"], bytes_in(accesses([2], range(2))))
            self.assertEqual(sets["jo"], bytes_in(accesses([2], [0])))
            for buffer in scene["pictures"]["buffers"]:
                self.assertEqual(cells(buffer["traversals"][0]),
                                 [(row, column) for name, row, column in everything if name == buffer["name"]])
        by_columns = [(row, column) for column in range(n) for row in range(n)]
        self.assertEqual(cells(scenes[0]["pictures"]["buffers"][1]["traversals"][0]), by_columns)

    def test_sizes_of_any_kind(self):
        self.write("s.lua", 'kernel("product"):assume("n % 3 == 1 && n < 100")')
        size = self.scenes()[0]["pictures"]["sizes"]["n"]
        self.assertTrue(size % 3 == 1 and 50 < size < 100, size)
        self.write("s.lua", 'kernel("product")')
        self.assertEqual(self.scenes("--size", "n=-1")[0]["pictures"]["buffers"], [])
        whole = self.scenes("--size", "n=2000000000")[0]["pictures"]["working_sets"][0]
        self.assertTrue(whole["total"]["at_least"])

    def test_data_may_decide(self):
        self.write("k.cpp", "void f(int n, const int* at, const float* x, float* y) {\n"
                            "  for (int i = 0; i < n; ++i) if (at[i] > 0) y[2 * i] = x[at[i]];\n}\n")
        self.write("s.lua", 'kernel("f")')
        self.assertEqual(working_sets(self.scenes("--size", "n=64")[0])[None], {"at": 256, "x": None, "y": 512})


@unittest.skipUnless(shutil.which("chromium"), "there is no chromium")
class Page(Product):
    MARKUP = '</script><!--<script></style><img src=x><b>&lt; {{story}} " \u2028'

    # Presses keys as a reader would, and leaves what it saw in the page.
    READER = """<script>
    const seen = [], errors = [];
    window.addEventListener("error", (event) => errors.push(event.message));
    const look = () => seen.push({
      address: location.hash, text: document.querySelector("main").textContent,
      added: Array.from(document.querySelectorAll('[data-mark="+"]'), (row) => row.textContent),
      markup: document.querySelectorAll("img, b").length,
      painted: Array.from(document.querySelectorAll("canvas"),
                          (canvas) => canvas.getContext("2d").getImageData(0, 0, 1, 1).data[3] > 0),
    });
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    look();
    for (const key of ["ArrowRight", ".", ".", ",", ...Array(7).fill("ArrowRight")]) {
      press(key);
      for (const fold of document.querySelectorAll(".listing button")) fold.click();
      look();
    }
    document.body.replaceChildren(Object.assign(document.createElement("output"), {
      textContent: JSON.stringify({ seen, errors }) }));
    </script></body>"""

    def test_a_reader_steps_through_it_and_users_text_stays_text(self):
        self.write("k.cpp", f"// {self.MARKUP}\n{KERNEL}")
        self.write("<b>.lua", SCRIPT.replace('k:vectorize("ji")', f'k:vectorize("ji") -- {self.MARKUP}'))
        self.run_tool("explain", "k.cpp", "-s", "<b>.lua", "-t", "avx2", *SMALL, "-o", "page.html")
        page = self.read("page.html")
        self.assertNotRegex(page, r"https?:|<link|<img|url\(")
        self.write("page.html", page.replace("</body>", self.READER))
        # The sandbox of Chromium does not start for root, as which CI may run.
        browser = subprocess.run(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             f"--user-data-dir={self.folder}/profile", "--dump-dom", (self.folder / "page.html").as_uri()],
            capture_output=True, text=True, timeout=600)
        report = json.loads(html.unescape(re.search(r"(?s)<output>(.*)</output>", browser.stdout)[1]))
        seen = report["seen"]
        self.assertEqual(report["errors"], [])
        self.assertEqual([view["address"][3:] for view in seen],
                         "0.0 1.0 1.1 1.2 1.1 2.0 3.0 4.0 5.0 6.0 6.0 6.0".split())
        self.assertEqual({view["markup"] for view in seen}, {0})
        self.assertEqual(seen[0]["painted"], [True] * 6)
        self.assertRegex(seen[0]["text"], r"one j of 64256 B4 KiB64 B4.31 KiBL2")
        self.assertIn('k:split("i", 8', seen[2]["text"])
        self.assertRegex(seen[2]["added"][0], r"^for io in ")
        self.assertIn(self.MARKUP.strip(), seen[6]["text"])
        self.assertIn("<b>.lua:8", seen[6]["text"])
        self.assertIn("two iterations would race", seen[8]["text"])
        self.assertIn(self.MARKUP, seen[-1]["text"])
        self.assertIn("#pragma omp parallel for", "".join(seen[-1]["added"]))


if __name__ == "__main__":
    unittest.main()
