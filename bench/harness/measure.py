"""Checks and times the contenders on one problem."""

import math
import os
import signal
import subprocess
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from . import build
from .contenders import REFERENCE, Contender
from .kernels import BadUsage, Failure, Kernel

ARENA_BYTES = 1 << 36  # Only the pages that are touched exist.
TURN_SECONDS = 2e-3  # Long enough for the clock, and short enough to fit between disturbances.
# Long calls may overrun the budget by this factor to collect this many samples.
OVERRUN = 4
WANTED_SAMPLES = 12
ROOF_SHARE = 0.25  # Of a contender's budget, for each roof.


class Worker:
    """One contender in a process of its own (worker.cpp), which is stopped between its turns. So
    idle threads cannot spin into another's timing, and rival runtimes never meet."""

    def __init__(self, kernel: Kernel, contender: Contender, size: str, threads: int, files):
        self.title = f"{contender.name} on {kernel.name} {size}"
        counts = {f"{name}_NUM_THREADS": str(threads) for name in ("OMP", "OPENBLAS", "BLIS", "HL")}
        command = [build.program(kernel, contender), contender.name, threads, *files]
        self.process = subprocess.Popen(
            [*map(str, command), *size.split("x")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            pass_fds=files,
            env={**os.environ, **counts, **contender.environment},
        )
        *numbers, description = self.answer().split(" ", 3)
        self.operations, self.peak_factor, self.peak_operations = map(float, numbers)
        self.description = description or build.description(kernel, contender)

    def answer(self) -> str:
        line = self.process.stdout.readline()
        if not line:
            if self.process.wait() == 2:
                raise BadUsage(f"cannot run {self.title}")
            raise Failure(f"{self.title} crashed")
        os.kill(self.process.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        return line.rstrip("\n")

    def ask(self, request: str) -> str:
        print(request, file=self.process.stdin, flush=True)
        os.kill(self.process.pid, signal.SIGCONT)
        return self.answer()

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()


@dataclass
class Series:
    """The samples of one thing to time."""

    worker: Worker
    what: str
    budget: float
    spent: float = 0
    samples: list[float] = field(default_factory=list)

    def wants_turn(self) -> bool:
        return self.spent < self.budget * (OVERRUN if len(self.samples) < WANTED_SAMPLES else 1)

    def take_turn(self) -> None:
        last = self.samples[-1] if self.samples else TURN_SECONDS * 5
        calls = math.ceil(TURN_SECONDS / max(last, 1e-8))
        # Refills the caches and wakes the threads; a long call does not need it.
        warm_ups = 1 + calls // 8 if last < 5 * TURN_SECONDS else 0
        self.samples.append(float(self.worker.ask(f"time {self.what} {warm_ups} {calls}")) / calls)
        self.spent += self.samples[-1] * (warm_ups + calls)

    def seconds(self, quantile: float) -> float:
        return sorted(self.samples, reverse=True)[round(quantile * (len(self.samples) - 1))]


def take_turns(everyone: list[Series]) -> None:
    """Whoever is furthest behind goes next, so that a change in load or clock falls on all."""
    while waiting := [series for series in everyone if series.wants_turn()]:
        min(waiting, key=lambda series: series.spent / series.budget).take_turn()


class Problem:
    """A kernel at one size, with the arrays that all contenders share and the right outputs."""

    def __init__(self, kernel: Kernel, size: str):
        self.kernel, self.size = kernel, size
        self.files = (os.memfd_create("arrays"), os.memfd_create("expected"))
        for file in self.files:
            os.ftruncate(file, ARENA_BYTES)
        with self.start(REFERENCE, 1) as reference:
            reference.ask("expect")

    def close(self) -> None:
        for file in self.files:
            os.close(file)

    def start(self, contender: Contender, threads: int):
        return closing(Worker(self.kernel, contender, self.size, threads, self.files))

    def measure(self, contenders: list[Contender], threads: int, budget: float, quantile: float):
        """Returns a row of results, and each contender's description."""
        with ExitStack() as stack:
            series = {}
            for contender in contenders:
                worker = stack.enter_context(self.start(contender, threads))
                verdict = worker.ask(f"check {'ours' if contender.is_ours else 'peers'}")
                if verdict != "right":
                    raise Failure(f"{worker.title} gives a wrong result: {verdict}")
                series[contender.name] = Series(worker, "run", budget)
            reference = stack.enter_context(self.start(REFERENCE, threads))
            peak, *traffic = (
                Series(reference, roof, budget * ROOF_SHARE)
                for roof in ("peak", "traffic", "traffic-streaming")
            )
            take_turns([*series.values(), peak, *traffic])

        def whole_seconds(timed: Series) -> float:
            done = timed.worker.operations
            return timed.seconds(quantile) * (reference.operations / done if done else 1)

        peak_rate = reference.peak_factor * reference.peak_operations / peak.seconds(quantile)
        row = {
            "size": self.size,
            "threads": threads,
            "operations": reference.operations,
            "seconds": {name: whole_seconds(timed) for name, timed in series.items()},
            "roofs": {
                "arithmetic": reference.operations / peak_rate,
                "memory": min(timed.seconds(quantile) for timed in traffic),
            },
        }
        return row, {name: timed.worker.description for name, timed in series.items()}
