"""Keep a student's processes within their limits while the judge waits for them."""

import contextlib
import os
import signal
import sys
import time
from dataclasses import dataclass

import psutil

from labcheck.failures import Stopped

from ..model.files import MB
from ..model.limits import Limits
from .channel import PATIENCE
from .scratch import MOST_FILES, Scratch

# A machine this many times too slow is our trouble, and never the student's.
WALL_CLOCK_FACTOR = 20
BRIEF_SHARE = 0.1
SECONDS_TO_STOP = 3  # after an interrupt


class GraderFault(BaseException):
    """Grading itself went wrong. Not an Exception, so that no test can take it for a failure."""


class Crashed(Stopped):
    """The process ended by itself, or a machine that is short of memory ended it."""


class TooSlow(Stopped):
    """One cell or call used up its time."""


@dataclass
class Budget:
    """The time of one run of a notebook, over all the processes that it takes."""

    limits: Limits
    spent: float = 0

    def charge(self, seconds: float) -> None:
        self.spent += seconds
        if self.spent > (most := self.limits.total_cpu_seconds):
            raise Stopped(f"the notebook used up its {most:g} seconds in all")


class Watchdog:
    def __init__(self, budget: Budget, pid: int, scratch: Scratch) -> None:
        self.budget, self.limits, self.pid, self.scratch = budget, budget.limits, pid, scratch
        self.interrupts = False  # whether a slow request may end by itself, and the process live
        self.brief = False  # whether the request is likely to hang, as another has
        self.start_request()

    def start_request(self) -> None:
        self.began = self.looked = time.monotonic()
        self.spent = 0.0
        self.interrupted: TooSlow | None = None
        self.cpu: dict[int, float] | None = None

    def __call__(self) -> None:
        """Raise `Stopped` if a limit has been passed. It is cheap to call often."""
        now, limits = time.monotonic(), self.limits
        if now - self.looked < PATIENCE or not self.pid:
            return
        waited, self.looked = min(now - self.looked, 5 * PATIENCE), now
        cpu, memory, asleep = self._measure()
        if self.cpu is not None:
            used = sum(max(0, seconds - self.cpu.get(pid, 0)) for pid, seconds in cpu.items())
            if sys.platform == "darwin":  # There psutil calls every process "running".
                asleep = used < waited / 100
            # Sleeping is the code's own choice. Waiting for a processor is not.
            charge = max(used, waited if asleep else 0)
            self.spent += charge
            self.budget.charge(charge)
        self.cpu = cpu

        if self.brief and self.spent > BRIEF_SHARE * limits.cpu_seconds:
            raise TooSlow("it calls code that had to be stopped")
        if self.spent > limits.cpu_seconds:
            too_slow = TooSlow(f"it was still running after {limits.cpu_seconds:g} seconds")
            if not self.interrupts or self.spent > limits.cpu_seconds + SECONDS_TO_STOP:
                raise too_slow
            if not self.interrupted:
                self.interrupted = too_slow
                self._signal(signal.SIGINT)
        if len(cpu) > limits.processes:
            raise Stopped(f"it started more than {limits.processes} processes")
        if len(cpu) > 1 and memory > 2 * limits.memory_mb * MB:
            raise Stopped(self.out_of_memory)
        size, count = self.scratch.written()
        if size > limits.scratch_mb * MB or count > MOST_FILES:
            raise Stopped(f"it wrote more than {limits.scratch_mb:g} MB, or thousands of files")
        if now - self.began > WALL_CLOCK_FACTOR * max(limits.cpu_seconds, 30):
            raise GraderFault("The machine was too busy, or the process was paused. Grade again.")

    @property
    def out_of_memory(self) -> str:
        return f"it needed more than {self.limits.memory_mb:g} MB of memory"

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self.pid = 0

    def _signal(self, number: int) -> None:
        if self.pid:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def _processes(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self.pid:
                    found.append(psutil.Process(pid))
        return found

    def _measure(self) -> tuple[dict[int, float], int, bool]:
        cpu, memory, asleep = {}, 0, True
        with contextlib.suppress(psutil.Error):
            for process in self._processes():
                with contextlib.suppress(psutil.Error), process.oneshot():
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    memory += process.memory_info().rss
                    asleep &= process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
        if sys.platform != "linux" and memory > self.limits.memory_mb * MB:
            raise Stopped(self.out_of_memory)  # Linux refuses the memory in the first place.
        return cpu, memory, asleep
