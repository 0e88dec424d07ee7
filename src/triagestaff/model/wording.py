"""Numbers as messages and pages show them."""


def points(value: float) -> str:
    return f"{round(value, 2):g}"


def counted(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'s' if number != 1 else ''}"
