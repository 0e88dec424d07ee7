"""What one submission may use. `c.Limits.<name>` in nbgrader_config.py changes a value."""

import tomllib
from pathlib import Path
from typing import Any, Self

from traitlets import Bool, Float, Int, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from .errors import CourseError

MB = 2**20
LIMITS_FILE = "limits.toml"
# Collecting and confining are the whole course's business.
NOT_PER_ASSIGNMENT = {"sandbox", "first_user", "readable", "submission_mb", "submission_files"}


class Count(Int):  # type: ignore[type-arg]
    def validate(self, owner: Any, value: Any) -> Any:
        whole = isinstance(value, float) and value.is_integer()  # such as 2e6
        return super().validate(owner, int(value) if whole else value)


def _count(default: int, help: str) -> Any:
    return Count(default, min=1, help=help).tag(config=True)


class Amount(Float):  # type: ignore[type-arg]
    def validate(self, owner: Any, value: Any) -> Any:
        if not 0 < (amount := super().validate(owner, value)) < 1e12:
            raise TraitError(f"It is {value!r}.")
        return amount


def _amount(default: float, help: str) -> Any:
    return Amount(default, help=help).tag(config=True)


class AbsolutePath(Unicode):  # type: ignore[type-arg]
    def validate(self, owner: Any, value: Any) -> Any:
        if not isinstance(value, str | Path) or not Path(value).is_absolute():
            raise TraitError(f"It has {value!r}.")
        return str(value)


class Limits(Configurable):
    cpu_seconds = _amount(60, "For one cell or call. Waiting for a busy machine does not count.")
    total_cpu_seconds = _amount(900, "For all the cells and calls of one run of a notebook.")
    memory_mb = _amount(3072, "For each process, beyond its libraries.")
    processes = _count(32, "At one time.")
    scratch_mb = _amount(256, "For the files that a notebook writes, together.")
    output_characters = _count(20_000, "Kept of what one cell prints. The rest is cut.")
    display_mb = _amount(10, "Kept of one notebook's pictures and tables. The rest is cut.")
    reply_mb = _amount(32, "For one value that a function returns.")
    submission_mb = _amount(200, "For the files handed in, together.")
    submission_files = _count(1000, "Handed in by one student.")
    cells = _count(1000, "In one notebook.")
    source_characters = _count(2_000_000, "In a notebook's cells, without outputs or attachments.")
    nesting = _count(100, "For brackets within brackets in a notebook's file.")
    sandbox = Bool(True, help="Off, students' code runs with all your own rights.").tag(config=True)
    readable = List(
        AbsolutePath(), help="Folders that students' code may read, such as shared data."
    ).tag(config=True)
    first_user = Count(
        0, min=0, help="Under root, each process becomes a user from this id up. 0 changes no user."
    ).tag(config=True)

    @classmethod
    def from_config(cls, config: Config, **defaults: float) -> Self:
        """Without a tie to `config`, which may hold things that cannot go to another process."""
        known = cls.class_trait_names(config=True)
        for name, value in config.Limits.items():
            where = f"nbgrader_config.py: c.Limits.{name}"
            if name not in known:
                raise CourseError(
                    f"nbgrader_config.py: there is no c.Limits.{name}. "
                    f"There are: {', '.join(known)}."
                )
            try:
                cls(config=Config(Limits={name: value}))
            except (TraitError, ValueError) as error:
                kinds = {"sandbox": "True or False", "readable": "a list of absolute paths"}
                kind = kinds.get(name, "a number above 0")
                raise CourseError(f"{where} must be {kind}. {error}") from error
        given = {name: getattr(cls(config=config), name) for name in config.Limits}
        return cls(**defaults | given)

    def changed_by(self, path: Path) -> Self:
        """With the values in an assignment's own file, if it has one."""
        try:
            own = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        except ValueError as error:
            raise CourseError(f"{path}: {error}") from error
        known = sorted(self.values().keys() - NOT_PER_ASSIGNMENT)
        for name, value in own.items():
            if name not in known:
                raise CourseError(f"{path} cannot set {name}. It can set: {', '.join(known)}.")
            try:
                type(self)(**{name: value})
            except (TraitError, ValueError) as error:
                raise CourseError(f"{path}: {name} must be a number above 0.") from error
        return type(self)(**self.values() | own)

    def values(self) -> dict[str, Any]:
        return self.trait_values(config=True)
