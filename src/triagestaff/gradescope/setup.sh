#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
source=/autograder/source
home=/opt/course-python  # Students' code has to read it, so not under /root.
umask 022

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -y -qq --no-install-recommends ca-certificates libseccomp2 python3-venv

# The system's Python is Gradescope's own, and may be too old. It only fetches ours.
fetcher=$(mktemp -d)
python3 -m venv "$fetcher"
"$fetcher/bin/pip" install --quiet --no-cache-dir 'py-rattler>=0.15,<1'
"$fetcher/bin/python" "$source/fetch_python.py" "$(cat "$source/python-version")" "$home" "$fetcher/cache"
rm -rf "$fetcher"

"$home/bin/python" -m pip install --quiet --no-cache-dir --root-user-action=ignore \
    --requirement "$source/requirements.txt" --constraint "$source/constraints.txt"
libraries=$("$home/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r "$source"/packages/* "$libraries"
"$home/bin/python" -m compileall -q "$libraries"/{triagestaff,labcheck,triagelab}
chmod -R go+rX "$home"

# If the reference cannot earn its marks in this image, the build should fail, and not the students.
cd /autograder
"$home/bin/python" -P -m triagestaff.gradescope --check
touch "$home/made-by-setup"
