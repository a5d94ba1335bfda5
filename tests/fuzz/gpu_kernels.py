"""Random kernels for a GPU, each with a schedule that may or may not be accepted.

A kernel has a block for each `SPAN` elements of x and y. Inside, loops over teams, serial loops and
conditions nest freely, and pass values through shared, private and global memory. Most loops over
teams are independent by construction, so what is tried is mainly where barriers and waits must be.
"""

import random
from dataclasses import dataclass, field, replace

SPAN = 256
THREADS = {"warpgroups": 128, "warps": 32}

PRELUDE = """\
local k = kernel("f")
-- An earlier step may have removed what this one names.
local function attempt(step)
  local is_done, problem = pcall(k.try, k, step)
  if not is_done and tostring(problem):find("internal") then error(problem, 0) end
end
-- The statement so many places on; the same one if there is none.
local function after(statement, places)
  local body = statement:parent():body()
  for at, each in ipairs(body) do
    if each == statement then return body[at + places] or statement end
  end
  return statement
end
"""


@dataclass(frozen=True)
class Scope:
    """What the code for one team may touch."""

    level: str = "blocks"
    start: str = "0"  # of the team's part of each array
    length: int = SPAN
    arrays: tuple[str, ...] = ("y",)
    scalars: tuple[str, ...] = ("n",)  # readable
    own: tuple[str, ...] = ()  # also writable
    counters: tuple[str, ...] = ()  # of serial loops
    registers: tuple[str, ...] = ()
    depth: int = 0


@dataclass
class Generator:
    random: random.Random
    steps: list[str] = field(default_factory=list)
    loops: list[str] = field(default_factory=list)
    names: int = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def element(self, scope: Scope, array: str, offset: str) -> str:
        block = f"b * {SPAN} + " if array in "xy" else ""
        return f"{array}[{block}{scope.start} + {offset}]"

    def offset(self, scope: Scope, lane: str | None = None, count: int = 1) -> str:
        """Differs for each of `count` values of `lane`."""
        pick, last = self.random.choice, scope.length - 1
        forms = [str(pick([0, 0, 1, last]))] if lane is None else [lane, lane, f"{last} - {lane}"]
        if lane is not None:
            forms.append(f"({lane} + {pick([1, 5, 32])}) % {scope.length}")
        for counter in scope.counters:
            forms.append(f"({lane or 0} + {counter}) % {scope.length}")
            if 2 * count <= scope.length:
                forms += [f"({counter} + {pick([0, 1])}) % 2 * {count} + {lane or 0}"] * 2
        return pick(forms)

    def value(self, scope: Scope, lane: str | None = None, count: int = 1, but: str = "") -> str:
        arrays = [array for array in (*scope.arrays, *scope.arrays, "x") if array != but]
        terms = [self.random.choice([*scope.scalars, *scope.counters, "b"])]
        for array in self.random.choices(arrays, k=self.random.choice([1, 1, 2])):
            offset = self.offset(scope, lane if self.chance(0.85) else None, count)
            if array not in "xy" and self.chance(0.1):
                offset = f"({terms[-1]} & 15)"
            terms.append(self.element(scope, array, offset))
        if lane is not None:
            terms += [lane, *(f"{each}[{lane}]" for each in scope.registers if self.chance(0.5))]
        return f"(({' + '.join(terms)}) * 5 & 4095)"

    def condition(self, scope: Scope) -> str:
        counter = self.random.choice([*scope.counters, "b", "n"])
        on_data = f"{self.value(scope)} % 3 != 0"
        return self.random.choice([on_data, on_data, f"{counter} % 2 == 0", f"{counter} < n"])

    def loop(self, counter: str, count: int | str, body: str, level: str = "") -> str:
        self.loops.append(counter)
        if level:
            self.steps.append(f'k:distribute("{counter}", "{level}")')
        return f"for (int {counter} = 0; {counter} < {count}; ++{counter}) {{\n{body}}}\n"

    def lanes(self, scope: Scope) -> str:
        lane = self.name("l")
        count = self.random.choice([scope.length, scope.length // 2, scope.length // 2 + 3, 7])
        array = self.random.choice(scope.arrays)
        target = self.element(scope, array, self.offset(scope, lane, count))
        if scope.registers and self.chance(0.3):
            target = f"{self.random.choice(scope.registers)}[{lane}]"
        body = f"{target} {self.random.choice(['=', '^='])} {self.value(scope, lane, count, array)};\n"
        if self.chance(0.2):
            body = f"if ({self.value(scope, lane, count, array)} % 3 != 0) {body}"
        return self.loop(lane, count, body, "lanes")

    def teams(self, scope: Scope) -> str:
        level = self.random.choice([each for each in THREADS if THREADS[each] < scope.length])
        team, size = self.name("w"), THREADS[level]
        inner = replace(scope, level=level, start=f"{scope.start} + {team} * {size}", length=size,
                        own=(), registers=())
        count = self.random.choice([scope.length // size, scope.length // size - 1])
        return self.loop(team, count, self.block(inner), level)

    def serial(self, scope: Scope) -> str:
        counter = self.name("t")
        body = self.block(replace(scope, counters=(*scope.counters, counter)))
        if self.chance(0.15):
            leave = f"if (!({self.condition(scope)})) break;\n"
            body = self.random.choice([leave + body, body + leave])
            if self.chance(0.5):
                self.steps.append(f'k:cut("{counter}", 1)')
        bounds = [2, 3, "n", "n", *(f"({scalar} & 3)" for scalar in scope.scalars if scalar not in scope.own)]
        return self.loop(counter, self.random.choice(bounds), body)

    def branch(self, scope: Scope) -> str:
        otherwise = f" else {{\n{self.block(scope)}}}" if self.chance(0.4) else ""
        return f"if ({self.condition(scope)}) {{\n{self.block(scope)}}}{otherwise}\n"

    def assignment(self, scope: Scope) -> str:
        element = self.element(scope, self.random.choice(scope.arrays), self.offset(scope))
        return f"{self.random.choice([element, *scope.own])} ^= {self.value(scope)};\n"

    def reduction(self, scope: Scope) -> str:
        lane, array = self.name("l"), self.random.choice(scope.arrays)
        total, value = self.element(scope, array, self.offset(scope)), self.value(scope, lane, 1, array)
        if scope.level == "blocks" and self.chance(0.4):
            self.steps.append(f'k:spread("{lane}", 64)')
        else:
            self.steps.append(f'k:distribute("{lane}", "lanes", {{ atomic = "{array}" }})')
        return self.loop(lane, scope.length - 3, f"{total} = std::max({total}, {value});\n")

    def copy(self, scope: Scope, array: str, is_whole: bool) -> str:
        """From x, four elements to a thread, at once or asynchronously."""
        lane, run = self.name("l"), self.name("e")
        half = f"{self.random.choice([*scope.counters, '1'])} % 2 * {SPAN // 2}"
        offset = f"{'0' if is_whole else half} + 4 * {lane} + {run}"
        body = f"{array}[{offset}] = x[b * {SPAN} + 4 * {lane} + {run}];\n"
        is_later = self.chance(0.4)
        self.steps.append(f'k:replace("{run}", "{"cp_async16" if is_later else "copy16"}_i32")')
        code = self.loop(lane, SPAN // (4 if is_whole else 8), self.loop(run, 4, body), "lanes")
        if is_later:
            pending, delay = self.random.choice([0] * 9 + [1]), self.random.choice([0, 0, 1])
            self.steps.append(
                f'local commit = k:insert("{lane}", "cp_async_commit", {{ place = "after" }}) '
                f'k:insert(after(commit, {delay}), "cp_async_wait", '
                f'{{ place = "after", arguments = {{ {pending} }} }})')
        return code

    def declare(self, scope: Scope) -> tuple[str, Scope]:
        kinds = ["p", "s", "s", "s", "r"] if scope.level == "blocks" else ["p"]
        name, lane = self.name(self.random.choice(kinds)), self.name("l")
        if name[0] == "p":
            code = f"int {name} = {self.value(scope)};\n"
            return code, replace(scope, scalars=(*scope.scalars, name), own=(*scope.own, name))
        memory = self.random.choice(["shared", "shared", "shared_swizzled128", "shared_swizzled32"])
        self.steps.append(f'k:set_memory("{name}", "{memory if name[0] == "s" else "registers"}")')
        code = f"int {name}[{SPAN}];\n"
        if name[0] == "s" and self.chance(0.3):
            code += self.copy(scope, name, True)
        else:
            code += self.loop(lane, SPAN, f"{name}[{lane}] = {self.value(scope, lane, SPAN)};\n", "lanes")
        if name[0] == "r":
            return code, replace(scope, registers=(*scope.registers, name))
        # Dropping an array lets a later one take its place.
        kept = [array for array in scope.arrays if array == "y" or self.chance(0.6)]
        return code, replace(scope, arrays=(*kept, name, name))

    def block(self, scope: Scope) -> str:
        scope, code = replace(scope, depth=scope.depth + 1), ""
        for _ in range(self.random.randint(3, 6) if scope.depth == 1 else self.random.randint(1, 3)):
            if self.chance(0.4 if scope.depth == 1 else 0.2):
                declaration, scope = self.declare(scope)
                code += declaration
            kinds = [self.lanes] * 5 + [self.assignment] * 2 + [self.reduction]
            if scope.depth < 4:
                kinds += [self.serial] * 2 + [self.branch] + [self.teams] * 2 * (scope.level != "warps")
            if scope.level == "blocks" and scope.arrays[-1] != "y":
                kinds.append(lambda scope: self.copy(scope, scope.arrays[-1], False))
            code += self.random.choice(kinds)(scope)
        # What the block computed must be observed.
        if scope.arrays[-1] != "y" and scope.depth == 1:
            lane = self.name("l")
            value = f"{scope.arrays[-1]}[{self.offset(scope, lane, SPAN)}]"
            code += self.loop(lane, SPAN, f"y[b * {SPAN} + {lane}] ^= {value};\n", "lanes")
        return code

    def disturbance(self) -> str:
        """A rewrite of code that is on a GPU already."""
        loop = f'k:loop("{self.random.choice(self.loops)}")'
        return self.random.choice([
            f"k:swap({loop}, after({loop}, 1))",
            f"k:fuse({loop}, after({loop}, 1))",
            f"k:fission({loop})",
            f"k:hoist({loop})",
            f"k:pipeline({loop}, 1)",
            f"k:unswitch({loop}:parent())",
            f"k:reorder({loop}, {loop}:parent())",
            f'k:specialize({loop}, "n > 2")',
            f"k:split({loop}, 2)",
            f"k:cut({loop}, 1)",
            f'k:stage({loop}, "x", {{ memory = "shared" }})',
        ])


def generate(seed: int) -> tuple[str, str, bool]:
    """The kernel `f`, its schedule, and whether x and y may be one array."""
    generator = Generator(random.Random(seed))
    body = generator.block(Scope())
    steps = ['k:distribute("b", "blocks")', *generator.steps]
    steps += [generator.disturbance() for _ in range(generator.random.choice([0, 2, 4]))]
    may_overlap = generator.chance(0.4)
    restrict = "" if may_overlap else " __restrict"
    shapes = "".join(f"lw::shape({name}, m * {SPAN});\n" for name in "xy" if generator.chance(0.7))
    kernel = (
        "#include <loopwright.h>\n#include <algorithm>\n"
        f"void f(int m, int n, const int*{restrict} x, int*{restrict} y) {{\n"
        f"{shapes}for (int b = 0; b < m; ++b) {{\n{body}}}\n}}\n"
    )
    schedule = PRELUDE + "".join(f"attempt(function() {step} end)\n" for step in steps)
    return kernel, schedule, may_overlap
