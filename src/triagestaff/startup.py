"""Imported first by programs that should start quickly."""

import atexit
import gc
import sys

# A quarter of the time that imports take goes on looking for garbage, and they leave none.
USUAL_COLLECTION = gc.get_threshold()
gc.set_threshold(100_000, 2, 2)
# Nor is it worth a last search through every library's objects on the way out.
atexit.register(gc.freeze)

# jsonschema, which nbformat needs, spends a second loading these optional checkers of addresses and
# durations. No notebook schema uses them. With None here, jsonschema takes one as not installed.
for checker in ("rfc3987_syntax", "rfc3986_validator", "isoduration"):
    sys.modules.setdefault(checker, None)  # type: ignore[arg-type]
