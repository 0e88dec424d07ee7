"""A hub on one Linux machine, where each person has a Unix account of their own."""

import os
import pwd

c = get_config()  # noqa: F821

INSTRUCTOR = "instructor"
COURSE = f"/home/{INSTRUCTOR}/ml-course"
COURSE_ENV = f"/home/{INSTRUCTOR}/course-env"
STUDENTS_ENV = "/opt/jupyterhub"

# Only this machine can connect. Put a web server with HTTPS in front of this address.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.JupyterHub.cookie_secret_file = "/srv/jupyterhub/cookie_secret"
c.JupyterHub.db_url = "sqlite:////srv/jupyterhub/jupyterhub.sqlite"
c.ConfigurableHTTPProxy.pid_file = "/srv/jupyterhub/proxy.pid"

# The members of this Unix group log in with their Unix passwords.
c.PAMAuthenticator.allowed_groups = {"triage"}

c.Spawner.default_url = "/lab"
# Any account can connect to a kernel's ports. Without this, it could read the code and output.
c.Spawner.args = ["--MappingKernelManager.transport_encryption=required"]


def prepare(spawner):
    # Many systems make home folders that everybody can read.
    os.chmod(pwd.getpwnam(spawner.user.name).pw_dir, 0o700)
    is_instructor = spawner.user.name == INSTRUCTOR
    environment = COURSE_ENV if is_instructor else STUDENTS_ENV
    spawner.environment["PATH"] = f"{environment}/bin:/usr/local/bin:/usr/bin:/bin"
    spawner.cmd = [f"{environment}/bin/jupyterhub-singleuser"]
    # This ignores every Jupyter setting in the home folder, where the instructor's environment is.
    spawner.disable_user_config = not is_instructor
    if is_instructor:  # Formgrader and the marking page serve the folder in which they start.
        spawner.cmd = ["env", f"--chdir={COURSE}", *spawner.cmd]


c.Spawner.pre_spawn_hook = prepare
