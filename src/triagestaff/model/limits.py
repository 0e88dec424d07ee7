"""What one submission may use. `c.Limits.<name>` in nbgrader_config.py changes a value."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field
from traitlets.config import Config

from .errors import CourseError
from .settings import configured
from .validation import Table, must_be

LIMITS_FILE = "limits.toml"
# Collecting and confining are the whole course's business.
NOT_PER_ASSIGNMENT = {"sandbox", "first_user", "readable", "submission_mb", "submission_files"}

AS_WHOLE = BeforeValidator(
    lambda x: int(x) if isinstance(x, float) and x.is_integer() else x
)  # 2e6
AS_TEXT = BeforeValidator(lambda x: os.fspath(x) if isinstance(x, Path) else x)
Amount = Annotated[float, Field(gt=0, lt=1e12), must_be("a number above 0")]
Count = Annotated[int, Field(gt=0), AS_WHOLE, must_be("a number above 0")]
Folder = Annotated[str, Field(pattern="^/"), AS_TEXT]


class Limits(Table):
    cpu_seconds: Amount = 60  # for one cell or call; waiting for a busy machine does not count
    total_cpu_seconds: Amount = 900  # for all the cells and calls of one run of a notebook
    memory_mb: Amount = 3072  # for each process, beyond its libraries
    processes: Count = 32  # at one time
    scratch_mb: Amount = 256  # for the files that a notebook writes, together
    output_characters: Count = 20_000  # kept of what one cell prints
    display_mb: Amount = 10  # kept of one notebook's pictures and tables
    reply_mb: Amount = 32  # for one value that a function returns
    submission_mb: Amount = 200  # for the files handed in, together
    submission_files: Count = 1000
    cells: Count = 1000  # in one notebook
    source_characters: Count = 2_000_000  # in a notebook's cells, without outputs or attachments
    nesting: Count = 100  # for brackets within brackets in a notebook's file
    sandbox: Annotated[bool, must_be("True or False")] = True
    # Folders that students' code may read, such as shared data.
    readable: Annotated[list[Folder], must_be("a list of absolute paths")] = []
    # Under root, each process becomes a user from this id up. 0 changes no user.
    first_user: Annotated[int, Field(ge=0), AS_WHOLE, must_be("a user's id")] = 0

    @classmethod
    def from_config(cls, config: Config, **defaults: float) -> Self:
        given = {name: configured(config, "Limits", name, []) for name in config.Limits}
        return cls.checked(defaults | given, "nbgrader_config.py: c.Limits.")

    def changed_by(self, path: Path) -> Self:
        """With the values in an assignment's own file, if it has one."""
        try:
            own = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        except ValueError as error:
            raise CourseError(f"{path}: {error}") from error
        given = self.checked(own, f"{path}: ").model_dump(exclude_unset=True)
        if shared := given.keys() & NOT_PER_ASSIGNMENT:
            raise CourseError(f"{path} cannot set {min(shared)}. Set it in nbgrader_config.py.")
        return self.model_copy(update=given)

    def values(self) -> dict[str, Any]:
        return self.model_dump()
