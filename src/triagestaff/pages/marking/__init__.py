"""The TAs' marking page, as a Jupyter Server extension."""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from .jupyter import add_handlers

    add_handlers(server)
