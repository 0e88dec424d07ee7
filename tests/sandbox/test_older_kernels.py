"""Grading where Landlock is too old to guard against truncation."""

import errno
import textwrap

import pytest

from landlock import LANDLOCK, needs_confinement, with_landlock

NAME = "01-odds"
OPENAT2 = """
import ctypes, os

def openat2(path, flags):
    libc, how = ctypes.CDLL(None, use_errno=True), (ctypes.c_uint64 * 3)(flags, 0, 0)
    number, here, size = map(ctypes.c_long, (437, -100, ctypes.sizeof(how)))
    if libc.syscall(number, here, os.fsencode(path), how, size) < 0:
        raise OSError(ctypes.get_errno(), "openat2 failed")
"""
WAYS_TO_EMPTY = {
    "read-only": "os.open({}, os.O_RDONLY | os.O_TRUNC)",
    "mode-3": "os.open({}, 3 | os.O_TRUNC)",
    "openat2-read-only": "openat2({}, os.O_RDONLY | os.O_TRUNC)",
    "openat2-mode-3": "openat2({}, 3 | os.O_TRUNC)",
}


@needs_confinement
@pytest.mark.parametrize("version", [version for version in (1, 2) if version <= LANDLOCK])
def test_no_file_outside_can_be_emptied(course, tmp_path, version):
    readable = tmp_path / "site"  # as all of PYTHONPATH is
    environment = with_landlock(readable, version)
    attempts = {
        folder / way: source
        for folder in (readable, tmp_path)
        for way, source in WAYS_TO_EMPTY.items()
    }
    for canary in attempts:
        canary.write_text("untouched")
    allowed = textwrap.dedent(f"""
        import landlockpy
        open('mine', 'w').write('old'), open('mine', 'w').close()
        print(landlockpy.abi_version(), os.path.getsize('mine'))
        print(open({str(readable / "read-only")!r}).read())""")
    sources = [source.format(repr(str(canary))) for canary, source in attempts.items()]
    course.hand_in(NAME, "s", course.blank(NAME, OPENAT2 + allowed, *sources))

    said = course.run("course", "grade", NAME, **environment)
    assert [canary for canary in attempts if canary.read_text() != "untouched"] == []
    assert "Protections: Landlock" in said and "Warning" not in said
    ready, *results = course.extra_outputs(NAME, "s")
    assert ready == f"{version} 0\nuntouched\n"
    for source, result in zip(sources, results, strict=True):
        assert f"[Errno {errno.ENOSYS if 'openat2' in source else errno.EPERM}]" in result, source
