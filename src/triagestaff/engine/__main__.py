"""The program that the fork server, the judges and the students' processes all run."""

import sys

from .. import startup  # noqa: F401
from ..sandbox import forkserver
from .judge import serve_judge

forkserver.main("triagestaff.engine", serve_judge, *sys.argv[1:])
