"""Imported first by programs that should start quickly."""

import sys

# jsonschema, which nbformat needs, spends a second loading this optional checker of addresses.
# No notebook schema uses it. With None here, jsonschema takes it as not installed.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
