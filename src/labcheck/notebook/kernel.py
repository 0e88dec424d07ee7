"""In a student's kernel: keep what goes wrong in the course's own cells to a line or two."""

import re
import sys
from typing import Any

from .. import lesson
from ..explain.examples import BLANK, failing, mend_first, state_of
from ..failures import (
    CheckFailed,
    NotAttempted,
    describe_error,
    is_blank,
    left_over_raise,
    not_attempted,
    stopped_with,
)
from ..failures.error_context import context_of, similar_name
from .profiler import Profiler

WARN_AT = 1 / 3  # of the time limit, since the grading machine may be slower


class CellWatcher:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.passed: dict[str, bool] = {}  # each visible test that has run, by its code
        self.slow: dict[str, str] = {}  # an answer that was slow -> where its time went
        self.test = ""  # the code of the one that is running
        self.source = ""  # of the cell that is running
        self.needs: list[str] | None = None  # of the cell that is running, if it is ours
        self.profiler: Profiler | None = None
        self.stderr: Any = None

    def before(self, info: Any) -> None:
        now, source = lesson.current, info.raw_cell
        self.source = source
        tests = ((part, test) for part in now.parts for test in part.examples if test in source)
        part, self.test = next(tests, (None, ""))
        self.needs = part.names if part else now.provided.get(source.strip())
        if self.needs is None:
            return
        # Validate fails a cell that writes to stderr, as a warning would.
        self.stderr, sys.stderr = sys.stderr, sys.stdout
        self.profiler = Profiler(now.seconds * WARN_AT, self._warn_of_time)
        self.profiler.start()

    def after(self, result: Any) -> None:
        if self.profiler:
            self.profiler.ended.set()
            sys.stderr, self.profiler = self.stderr, None
        if result is None or result.info is None:
            return
        if self.test:
            self.passed[self.test] = result.success
        elif self.needs is None:
            self._note_definitions(result)
        elif result.success and (failed := self._failed_last_time()):
            fail = "fail their" if failed[1:] else "fails its"
            used = " and ".join(failed)
            print(f"This used {used}, which {fail} checks, so it may not match the text.")
        self.test, self.needs = "", None

    def show_error(
        self, shell: Any, kind: type, error: BaseException, trace: Any, **_: Any
    ) -> None:
        short = self._short(error)
        shell.showtraceback((type(short), short, None) if short else (kind, error, trace))

    def _short(self, error: BaseException) -> CheckFailed | None:
        needs, undefined = self.needs or [], lesson.current.undefined
        absent = isinstance(error, NameError | NotAttempted) or is_blank(error)
        if absent and (broken := [name for name in needs if name in undefined]):
            return CheckFailed(
                f"✗ {broken[0]} cannot be tried: {stopped_with(undefined[broken[0]])}"
            )
        if is_blank(error):
            return not_attempted(error)
        if self.needs is None or isinstance(error, CheckFailed):
            return None
        if isinstance(error, KeyboardInterrupt):
            context = context_of(error)
            inside = f" while {context.function} was at: {context.line}"
            return CheckFailed(
                f"■ Interrupted{'.' if context.function in ('', '<module>') else inside}"
            )
        function = context_of(error).function
        ours = function.startswith("<") or f"def {function}(" in self.source
        if isinstance(error, NameError) and ours:
            return self._missing(error.name or "")
        if not self.test and (failed := failing(needs, self.shell.user_ns)):
            return CheckFailed(f"✗ This cell needs {mend_first(failed)}")
        lines = describe_error(error)[1]
        if isinstance(error, AssertionError):
            return CheckFailed("\n  ".join([f"✗ {lines[0]}", *lines[1:]]))
        if needs and function.partition(".")[0] not in needs:
            each = "each" if needs[1:] else "it"
            lines.append(
                f"It uses {', '.join(needs)}: see that {each} gives what its docstring says."
            )
        return CheckFailed("\n  ".join([f"✗ This cell stopped with {lines[0]}", *lines[1:]]))

    def _missing(self, name: str) -> CheckFailed:
        if any(name in part.names for part in lesson.current.parts):
            advice = misspelt(name, self.shell.user_ns) or "Run its cell, then this one."
            return NotAttempted(f"○ {name} is not defined yet. {advice}")
        needs, notebook = set(self.needs or []), self.shell.user_ns
        if failed := failing(needs, notebook):
            return CheckFailed(f"✗ This cell needs {mend_first(failed)}")
        for part in lesson.current.parts:
            if needs & set(part.names) and state_of(part, notebook) == BLANK:
                return NotAttempted(
                    f"○ {part.title}: not attempted yet, and this cell builds on it.\n"
                    "  Write it, then run the cells from there to here."
                )
        return NotAttempted(
            f"○ This cell needs `{name}` from a cell above, which has not run to its end."
        )

    def _failed_last_time(self) -> list[str]:
        failed = {
            name
            for part in lesson.current.parts
            if any(self.passed.get(test) is False for test in part.examples)
            for name in part.names
        }
        return failing(failed & set(self.needs or []), self.shell.user_ns)

    def _note_definitions(self, result: Any) -> None:
        undefined, error = (
            lesson.current.undefined,
            result.error_before_exec or result.error_in_exec,
        )
        for name in (name for part in lesson.current.parts for name in part.names):
            defines = rf"^(?:def|class) +{name}\b|^{name} *=(?!=)"
            if re.search(defines, result.info.raw_cell, re.MULTILINE):
                undefined.pop(name, None)
                self.slow = {k: part for k, part in self.slow.items() if name not in (k, part)}
                never_set = (
                    error
                    and (not is_blank(error) or left_over_raise(error))
                    and name not in self.shell.user_ns
                )
                if result.error_before_exec or never_set:
                    undefined[name] = error

    def _warn_of_time(self, called: str, slowest: str) -> None:
        self.slow[called], limit = slowest, lesson.current.seconds
        inside = f", mostly in {slowest}" if slowest != called else ""
        print(
            f"⚠ One call of {called} has run for {limit * WARN_AT:.3g} seconds{inside}. Grading "
            f"stops a call after {limit:g}, and a stopped test earns nothing.\n  If a loop may "
            f"never end, interrupt the kernel and look at its condition. Otherwise make {slowest} "
            "quicker: NumPy works on a whole array much faster than a loop does.",
            flush=True,
        )


def misspelt(name: str, notebook: dict[str, Any]) -> str:
    answers = {name for part in lesson.current.parts for name in part.names}
    similar = similar_name(name, notebook.keys() - answers)
    return f"You have a `{similar}`. If that is your answer, name it {name}." if similar else ""


watching: CellWatcher | None = None


def watch_cells(shell: Any) -> None:
    global watching
    if not watching or watching.shell is not shell:
        watching = CellWatcher(shell)
        if lesson.current.parts:
            shell.events.register("pre_run_cell", watching.before)
            shell.events.register("post_run_cell", watching.after)
    show = watching.show_error
    kinds = (Exception, KeyboardInterrupt) if lesson.current.parts else (NotImplementedError,)
    shell.set_custom_exc(kinds, lambda *arguments, **_: show(*arguments))
