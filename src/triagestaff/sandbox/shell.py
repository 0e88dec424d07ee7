"""IPython without a kernel: run a cell, and get its outputs as a notebook holds them."""

import base64
import io
import os
import re
import subprocess
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import IO, Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import LSString, SList
from traitlets.config import Config

from ..model.code import Code

Output = dict[str, Any]
CUT = "\n... (the rest of this output was cut)\n"
MOST_OUTPUTS = 200
DESCRIPTORS = {"stdout": 1, "stderr": 2}
# These would only wait for a network that is not there.
INSTALLING = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|apt|apt-get|uv)\b.*\b(install|update|add)\b"
)
KERNELS_MAGICS = (
    "autosave clear connect_info less man more qtconsole".split()
)  # None changes a name.
SHOWN = ("text/plain", "text/html", "text/markdown", "image/png", "image/jpeg")


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self.shell, self.name, self.process = shell, name, os.getpid()

    def write(self, text: str) -> int:
        shell = self.shell
        if os.getpid() != self.process:  # a forked worker's, whose outputs nobody would read
            os.write(self.fileno(), text.encode(errors="replace"))
            return len(text)
        full = shell.room <= 0 or len(shell.outputs) >= MOST_OUTPUTS
        # However much was printed, a test's first words on stderr decide its points.
        decides = self.name == "stderr" and all(o.get("name") != self.name for o in shell.outputs)
        if text and (not full or decides):
            kept = text[: max(shell.room, 200) if decides else shell.room]
            shell.room -= len(kept)
            if not shell.outputs or shell.outputs[-1].get("name") != self.name:
                shell.outputs.append({"output_type": "stream", "name": self.name, "text": ""})
            shell.outputs[-1]["text"] += kept + (CUT if shell.room <= 0 else "")
        return len(text)

    def fileno(self) -> int:
        return DESCRIPTORS[self.name]


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        Shell.instance().show("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear()


class ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        Shell.instance().show("execute_result", format_dict)


class Shell(InteractiveShell):
    outputs: list[Output]
    room = 0  # characters that may still be printed
    draws = True  # whether figures become pictures, which takes longer than most cells
    folder = Path("/nowhere")
    caught: dict[str, IO[bytes]] = {}  # by stream: what programs and C libraries wrote to it

    def work_in(self, folder: Path) -> None:
        """Find modules there as Jupyter does: after Python's own, and before installed ones."""
        self.folder = folder
        installed = (i for i, path in enumerate(sys.path) if path.endswith("-packages"))
        place = next(installed, len(sys.path))
        sys.path[place:place] = [str(folder), ""]

    def catch_programs_output(self) -> None:
        self.caught = {name: tempfile.TemporaryFile("a+b", 0) for name in DESCRIPTORS}  # noqa: SIM115
        for name, file in self.caught.items():
            os.dup2(file.fileno(), DESCRIPTORS[name])

    def _pass_on_caught(self) -> None:
        for name, file in self.caught.items():
            with suppress(OSError):  # The student's code can close any file.
                if written := os.pread(file.fileno(), max(self.room, 200), 0):
                    Stream(self, name).write(written.decode(errors="replace"))
                    file.truncate(0)

    def draw_quickly(self) -> None:
        import matplotlib.pyplot as plt

        from .png import as_png

        plt.draw_if_interactive()  # loads the inline backend, which would replace our formatter
        assert self.display_formatter
        self.display_formatter.formatters["image/png"].for_type(
            plt.Figure, lambda figure: as_png(figure) if self.draws else None
        )

    def show(self, kind: str, data: dict[str, Any]) -> None:
        self._pass_on_caught()
        texts = {
            mime: base64.b64encode(content).decode() if isinstance(content, bytes) else content
            for mime, content in data.items()
            if mime in SHOWN
        }
        if "text/plain" in texts:
            texts["text/plain"] = texts["text/plain"][: max(self.room, 1000)]
        if len(self.outputs) < MOST_OUTPUTS or kind == "execute_result":
            self.outputs.append({"output_type": kind, "data": texts})

    @contextmanager
    def capturing(self, characters: int) -> Iterator[list[Output]]:
        earlier = getattr(self, "outputs", []), self.room
        self.outputs, self.room = [], characters
        try:
            with redirect_stdout(Stream(self, "stdout")), redirect_stderr(Stream(self, "stderr")):
                yield self.outputs
        finally:
            self._pass_on_caught()
            self.outputs, self.room = earlier

    def run(
        self, source: str, characters: int, history: bool = False
    ) -> tuple[list[Output], BaseException | None, Any]:
        """The outputs, the error, and the value of the last line."""
        with self.capturing(characters) as outputs:
            result = self.run_cell(Code(source).runnable, store_history=history)
        error = (
            result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        )
        return outputs, error, result.result

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """Asking IPython costs a second compilation of every cell."""
        may = "await" in raw_cell or "async" in raw_cell
        return may and bool(super().should_run_async(raw_cell, **options))

    @contextmanager
    def _tee(self, channel: str) -> Iterator[None]:
        yield  # IPython 9 would keep a second, unlimited copy of everything printed.

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Only the notebook's own frames. A library's would bury them, and show our paths."""
        kind, error, trace = exc_tuple or sys.exc_info()
        if render := getattr(error, "_render_traceback_", None):
            lines = render()
        else:
            lines = [
                f"In {at.name.replace('<module>', 'the cell')}, line {at.lineno}: {at.line}"
                for at in traceback.extract_tb(trace)
                if at.filename.startswith("<ipython") or self.folder in Path(at.filename).parents
            ]
            lines.append("".join(traceback.format_exception_only(error)).rstrip())
        self._showtraceback(kind, error, lines)

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        lines = [line[:2000] for line in stb[-40:]]
        self.outputs.append(
            {
                "output_type": "error",
                "ename": etype.__name__,
                "evalue": str(evalue)[:2000],
                "traceback": lines,
            }
        )

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}  # IPython 9 would draw each whole traceback for its history.

    def system(self, cmd: str) -> None:
        print(self.getoutput(cmd, split=False), end="")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        if INSTALLING.search(cmd):
            text, status = "(Installing is skipped during grading.)\n", 0
        else:
            command = self.var_expand(cmd, depth=depth + (1 if split else 2))
            done = subprocess.run(
                command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            text, status = done.stdout.decode(errors="replace"), done.returncode
        self.user_ns["_exit_code"] = status
        return SList(text.splitlines()) if split else LSString(text)

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        return "inline", "inline"

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        pass


def _without_path(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> str:
    return f"{category.__name__}: {message}\n"


def start_shell() -> Shell:
    warnings.formatwarning = _without_path
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.display_page = True
    config.IPKernelApp = Config()  # Without it, tqdm draws on stderr, which fails a test.
    shell: Shell = Shell.instance(
        config=config, display_pub_class=Publisher, displayhook_class=ResultHook
    )
    for name in KERNELS_MAGICS:
        shell.register_magic_function(lambda _: None, "line", name)
    return shell
