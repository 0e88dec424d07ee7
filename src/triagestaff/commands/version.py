"""`course --version`."""

from importlib import metadata

from ..model.files import digest
from ..model.template import content_digest, template_files, template_folder


def version() -> str:
    files = template_files(template_folder())
    lessons = digest({p: content_digest(c) for p, c in files.items() if not p.startswith("docs/")})
    return f"course {metadata.version('triage-course')} (lessons and settings {lessons[:7]})"
