"""A release as one notebook, which carries its helpers and data in a folded cell."""

import base64
import io
import zipfile
from collections.abc import Mapping

import nbformat
from nbgrader.utils import compute_checksum

from labcheck.lesson import DIAGNOSES_FILE, EXERCISES_FILE, OUTLINE_FILE

from ..model.added_cells import FILES_ID, UNPACK
from ..model.cells import cell_id
from ..model.packages import LIBRARIES_FILE, PACKAGES, unpacked

# These go to a temporary folder, so that two notebooks in one place do not share them.
OURS = (*PACKAGES, DIAGNOSES_FILE, EXERCISES_FILE, OUTLINE_FILE)


def as_one_file(release: Mapping[str, bytes]) -> str:
    release = dict(release)
    release |= unpacked(release.pop(LIBRARIES_FILE))
    name = next(name for name in release if name.endswith(".ipynb") and "/" not in name)
    notebook, packed = nbformat.v4.reads(release[name].decode()), io.BytesIO()
    others = sorted(release.keys() - {name})
    with zipfile.ZipFile(packed, "w") as archive:
        for other in others:
            archive.writestr(zipfile.ZipInfo(other), release[other], zipfile.ZIP_DEFLATED)
    beside = [other for other in others if other.partition("/")[0] not in OURS]
    cell = next(cell for cell in notebook.cells if cell_id(cell) == FILES_ID)
    before, _, after = UNPACK.partition("PACKED")
    text = base64.encodebytes(packed.getvalue()).decode().strip()
    cell.source = before.replace("BESIDE", repr(beside)) + text + after
    cell.metadata["cellView"] = "form"
    cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return f"{nbformat.v4.writes(notebook)}\n"
