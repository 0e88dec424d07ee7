#!/bin/sh
# Puts the files of this folder in place, and makes the exchange. Run it as root.
set -eu
instructor=${1:?Give the account of the instructor, as in: sh install.sh instructor}
cd "$(dirname "$0")"
umask 022

install -d -m 700 /srv/jupyterhub
install -m 600 jupyterhub_config.py /srv/jupyterhub

# These hold only in the students' environment, so the instructor keeps Formgrader.
settings=/opt/jupyterhub/etc/jupyter
install -D -m 644 -t $settings nbgrader_config.py jupyter_server_config.json
install -D -m 644 -t $settings/labconfig page_config.json

# nbgrader needs an exchange that everybody can write to. The sticky bit (the 1) keeps a student
# from putting a folder of their own in place of the course's, and so receiving everybody's work.
install -d -m 1777 /srv/nbgrader/exchange
install -d -m 755 -o "$instructor" /srv/nbgrader/exchange/triage
