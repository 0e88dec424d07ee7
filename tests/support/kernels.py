"""Run a student's notebook in a real kernel."""

from nbclient import NotebookClient


def run_all(notebook, folder, kernel="python3", **options):
    """As JupyterLab's Run All does: an error stops it, unless the cell's tag says otherwise."""
    where = {"metadata": {"path": str(folder)}}
    NotebookClient(notebook, resources=where, kernel_name=kernel, **options).execute()
    return notebook


def errors(cell):
    return ["\n".join(o.traceback) for o in cell.get("outputs", []) if o.output_type == "error"]
