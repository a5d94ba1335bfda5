#!/usr/bin/env python3
"""`loopwright mcp`, through the official SDK's client, which `./dev test` installs."""

import json
import subprocess
import sys
import tempfile
import unittest
from contextlib import asynccontextmanager
from pathlib import Path

from cli_test import ROOT, TOOL

sys.path.insert(0, str(ROOT / "build/mcp-sdk"))

KERNEL = """\
void product(int n, const float* restrict a, const float* restrict b, float* restrict c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
"""
OPENING = {"file": "k.c", "kernel": "product", "target": "scalar"}
SECRET = "the_secret_word"


class ServerTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.outside = Path(temporary.name)
        self.folder = self.outside / "project"
        self.folder.mkdir()
        (self.folder / "k.c").write_text(KERNEL)
        if "Landlock" in self.exchange("").stderr:
            print("this kernel has no Landlock, so the server does not start")
            sys.exit(77)

    def exchange(self, text):
        return subprocess.run(
            [TOOL, "mcp"], cwd=self.folder, input=text, capture_output=True, text=True, timeout=600
        )

    @asynccontextmanager
    async def connected(self, *options, mode="auto"):
        from mcp import Client, StdioServerParameters

        server = StdioServerParameters(command=TOOL, args=["mcp", *options], cwd=self.folder)
        async with Client(server, mode=mode) as self.client:
            yield

    async def call(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        self.assertFalse(result.is_error, result.content)
        self.assertEqual(json.loads(result.content[0].text), result.structured_content)
        return result.structured_content

    async def error(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        self.assertTrue(result.is_error, result.content)
        self.assertNotIn(SECRET, result.content[0].text)
        return result.structured_content["error"]


class Session(ServerTest):
    async def test_an_agent_goes_from_a_file_to_a_saved_script(self):
        async with self.connected():
            self.assertEqual(self.client.protocol_version, "2026-07-28")
            self.assertIn("'open' first", (await self.error("show"))["message"])
            self.assertEqual((await self.call("scan", file="k.c"))["total"]["nests"], 1)
            self.assertIn("k:tile", (await self.call("manual"))["text"])
            await self.call("open", **OPENING)

            refusal = await self.error("parallelize", loop="k")
            self.assertEqual((refusal["kind"], refusal["rule"]), ("unsafe", "race"))
            self.assertRegex("\n".join(refusal["witness"]), r"with n = 2.*k = 0.*\n.*k = 1")
            self.assertIn("must fit", (await self.error("split", loop="i", factor="4"))["message"])
            self.assertIn(
                "returns early", (await self.error("lua", code="do return end"))["message"]
            )

            self.assertIn('kernel("product")', (await self.call("suggest"))["script"])
            step = await self.call("reorder", loop=["k", "j"])
            self.assertEqual([line.split()[0] for line in step["loops"]], ["i", "k", "j"])
            await self.call("operator", name="tile", arguments=[["i", "k"], [4, 4]])
            self.assertEqual((await self.call("undo"))["loops"], step["loops"])
            step = await self.call("split", loop="i", factor=2, tail="cut")
            inner = step["results"][1]["handle"]
            extent = await self.call("query", name="extent", arguments=[inner])
            self.assertEqual(extent["results"][0], 2)
            await self.call("unroll", loop=inner)

            self.assertIn("+", (await self.call("diff"))["diff"])
            self.assertGreater((await self.call("verify"))["kernels"][0]["fast_path"], 0)
            profile = (await self.call("profile", sizes={"n": 64}))["kernels"][0]
            self.assertGreater(profile["scheduled"]["seconds"], 0)
            self.assertEqual(profile["roofline"]["operations"], 2 * 64**3)
            self.assertEqual(profile["roofline"]["bytes"], 3 * 4 * 64**2)
            self.assertGreater(profile["hot_loops"][0]["cycles"], 0)
            self.assertRegex("\n".join(profile["hot_loops"][0]["assembly"]), "mul")
            await self.call("save", path="k.lua")
            self.assertIn("exists", (await self.error("save", path="k.lua"))["message"])

            similar = (await self.call("examples", count=1))["examples"][0]
            self.assertEqual(similar["name"], "sgemm")
            self.assertIn("kernel(", similar["script"])

        name = inner[1:]
        self.assertEqual(
            (self.folder / "k.lua").read_text(),
            'local k = kernel("product")\nk:reorder("k", "j")\n'
            f'local _, {name} = k:split("i", 2, {{ tail = "cut" }})\nk:unroll({name})\n',
        )
        self.assertEqual({p.name for p in self.folder.iterdir()}, {"k.c", "k.lua", ".loopwright"})


class Promises(ServerTest):
    async def test_only_the_user_grants_opt_ins_and_facts(self):
        (self.folder / "users.lua").write_text('kernel("product"):assume("n % 4 == 0")\n')
        async with self.connected("--allow", "contract,range"):
            await self.call("open", **OPENING, script="users.lua")
            await self.call("allow", name=["contract"])
            await self.call("range", array="a", low=0, high=1)
            for tool, arguments in (
                ("allow", {"name": ["contract", "reassociate"]}),
                ("assume", {"condition": "n % 8 == 0"}),
                ("operator", {"name": "disjoint", "arguments": ["a", "b"]}),
                ("lua", {"code": 'k["sha" .. "pe"](k, "a", "n", "n")'}),
            ):
                self.assertIn("has not granted", (await self.error(tool, **arguments))["message"])
            await self.call("lua", code='if target.name == "sse" then k:allow("finite") end')
            saved = await self.call("save", path="k.lua")
            self.assertNotRegex(saved["script"], "reassociate|% 8|disjoint|sha")
            await self.call("open", **OPENING, script="k.lua")
            error = await self.error("open", **OPENING | {"target": "sse"}, script="k.lua")
            self.assertIn("--allow finite", error["rendered"])
        done = subprocess.run(
            [TOOL, "mcp", "--allow", "all"], cwd=self.folder, input=b"", capture_output=True
        )
        self.assertEqual(done.returncode, 2)


class Confinement(ServerTest):
    async def test_nothing_outside_the_folder_is_read_or_written(self):
        (self.outside / "secret.h").write_text(f"#error {SECRET}\n")
        (self.outside / "secret.lua").write_text(f'error("{SECRET}")\n')
        (self.outside / "shared").mkdir()
        (self.outside / "shared/size.h").write_text("#define SIZE 4\n")
        (self.folder / "up").symlink_to(self.outside)
        (self.folder / "linked.lua").symlink_to(self.outside / "secret.lua")
        (self.folder / "dangling.lua").symlink_to(self.outside / "new.lua")
        (self.folder / "mine.lua").write_text("return 4\n")
        (self.folder / "includes.c").write_text('#include "../secret.h"\n' + KERNEL)
        (self.folder / "allowed.c").write_text('#include "../shared/size.h"\n' + KERNEL)
        (self.folder / "main.c").write_text(
            '#include <stdio.h>\nint main(void) { return fopen("../made", "w") ? 0 : 9; }\n'
        )
        before = {p: p.read_bytes() for p in self.outside.iterdir() if p.is_file()}

        async with self.connected("--read", "../shared", mode="legacy"):
            for change in (
                {"file": "../secret.h"},
                {"file": str(self.outside / "secret.h")},
                {"file": "up/secret.h"},
                {"file": "missing/../up/secret.h"},
                {"script": "linked.lua"},
                {"target": "../shared"},
                {"build": "up"},
                {"flags": ["-Iup"]},
            ):
                error = await self.error("open", **OPENING | change)
                self.assertIn("outside the folder", error["message"], change)
            for flag in ("-include../secret.h", "-fplugin=x.so", "@flags", "-Wl,-Map=../map", "-I"):
                error = await self.error("open", **OPENING, flags=[flag])
                self.assertIn("does not pass", error["message"], flag)
            error = await self.error("open", **OPENING | {"file": "includes.c"})
            self.assertIn("Permission denied", error["rendered"])

            await self.call("open", **OPENING | {"file": "allowed.c"}, flags=["-DN=1", "-I."])
            await self.call("lua", code='k:split("i", require("mine"))')
            for module in ("linked", "up.secret"):
                error = await self.error("lua", code=f'require("{module}")')
                self.assertIn("Permission denied", error["message"])
            for path in ("../new.lua", "up/new.lua", "linked.lua", "dangling.lua"):
                error = await self.error("save", path=path, overwrite=True)
                self.assertIn("outside the folder", error["message"], path)
            self.assertIn(".lua", (await self.error("save", path="k.c", overwrite=True))["message"])
            self.assertIn(
                "exits with 9", (await self.error("time", drivers=["main.c"]))["rendered"]
            )
        self.assertEqual({p: p.read_bytes() for p in self.outside.iterdir() if p.is_file()}, before)


class Protocol(ServerTest):
    async def test_each_primitive_is_a_tool(self):
        from jsonschema import Draft202012Validator

        async with self.connected():
            listed = (await self.client.list_tools()).tools
        tools = {tool.name: tool.input_schema for tool in listed}
        self.assertEqual(len(tools), len(listed))
        for schema in tools.values():
            Draft202012Validator.check_schema(schema)
        reference = json.loads(subprocess.check_output([TOOL, "reference", "--json"]))
        for primitive in reference["primitives"]:
            names = [parameter["name"] for parameter in primitive["parameters"]]
            self.assertEqual(list(tools[primitive["name"]]["properties"]), names)

    def test_bad_messages_get_errors_and_the_server_goes_on(self):
        def request(method, **parameters):
            return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})

        exchanges = (
            ("{", -32700),
            ("[" * 100000 + "]" * 100000, -32700),
            ("7", -32600),
            ('{"jsonrpc": "2.0", "id": {}, "method": "ping"}', -32600),
            (request("no/such"), -32601),
            (request("tools/call", name="no such"), -32602),
            (request("tools/call", name="show", arguments=[]), -32602),
            (request("tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "1"}), -32022),
            (request("ping"), None),
        )
        notification = '{"jsonrpc": "2.0", "method": "notifications/initialized"}\n'
        done = self.exchange(notification + "\n".join(line for line, _ in exchanges))
        codes = [json.loads(line).get("error", {}).get("code") for line in done.stdout.splitlines()]
        self.assertEqual((codes, done.returncode), ([code for _, code in exchanges], 0))


if __name__ == "__main__":
    unittest.main()
