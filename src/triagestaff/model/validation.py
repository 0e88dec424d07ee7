"""Settings that people type, checked by pydantic, with complaints that name the key."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any, ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from .errors import CourseError


class BadKey(ValueError):
    """About a key of the table that is being checked."""


def must_be(wanted: str) -> WrapValidator:
    """For the end of a field's annotation: what to say in place of pydantic's own words."""

    def checked(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(value)
        except ValidationError as error:
            raise not_that(wanted, value) from error

    return WrapValidator(checked)


def not_that(wanted: str, value: Any) -> ValueError:
    said = repr(value) if isinstance(value, str) else str(value)
    return ValueError(f"must be {wanted}, not {said[:80]}.")


def spelled(
    values: Any, known: Collection[str], advice: Callable[[list[str]], str | None]
) -> dict[str, Any]:
    """A table whose keys may be in any letter case, with those keys as they are known.

    `advice` is given all the unknown keys. What it says follows the complaint about the first.
    """
    if not isinstance(values, dict):
        raise not_that("a table, with its name in [brackets]", values)
    names, found = {name.casefold(): name for name in known}, {}
    for key, value in values.items():
        name = key if key in known else names.get(key.casefold())
        if name in found:
            raise BadKey(f"{key} is given twice.")
        if not name:
            close = get_close_matches(key, known, 1)
            usual = f"Did you mean {close[0]}?" if close else f"It takes: {', '.join(known)}."
            unknown = [each for each in values if each.casefold() not in names]
            raise BadKey(f"{key} is not known here. {advice(unknown) or usual}")
        found[name] = value
    return found


class Table(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, validate_default=True)
    advice: ClassVar[dict[str, str]] = {}  # on keys that belong elsewhere

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> dict[str, Any]:
        return spelled(values, list(cls.model_fields), lambda unknown: cls.advice.get(unknown[0]))

    @classmethod
    def checked(cls, values: Any, prefix: str, context: Any = None) -> Self:
        """Raises `CourseError` about the first bad key, whose full name follows the prefix."""
        try:
            return cls.model_validate(values, context=context)
        except ValidationError as errors:
            first = errors.errors()[0]
            cause, keys = first.get("ctx", {}).get("error", first["msg"]), map(str, first["loc"])
            said = (
                [*keys, str(cause)] if isinstance(cause, BadKey) else [f"{'.'.join(keys)} {cause}"]
            )
            raise CourseError(prefix + ".".join(said)) from errors
