"""What one submission may use. `c.Limits.<name>` in nbgrader_config.py changes a value."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Limits:
    # For one cell, or one call from a test. Waiting for a busy machine does not count.
    cpu_seconds: float = 60
    # For all the cells and calls of a submission together.
    total_cpu_seconds: float = 900
    memory_mb: int = 3072
    processes: int = 32
    # For the files that a notebook writes, together.
    scratch_mb: int = 256
    # Kept of what one cell prints. The rest is cut, at no cost in points.
    output_characters: int = 20_000
    # Kept of one notebook's pictures and tables.
    display_mb: int = 10
    # For one value that a function returns.
    reply_mb: int = 32
    # For the files handed in, together, and so for a notebook with its saved outputs.
    submission_mb: int = 200
    submission_files: int = 1000
    cells: int = 1000
    # For the text of a notebook's cells, without outputs or attachments.
    source_characters: int = 2_000_000
    # For brackets within brackets in a notebook's file.
    nesting: int = 100
    # Off, each process starts afresh and unconfined, as it does on macOS and Windows.
    sandbox: bool = True
