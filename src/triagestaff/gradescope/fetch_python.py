"""Install a Python from conda-forge: `fetch_python.py VERSION FOLDER CACHE`.

setup.sh runs it with the system's own Python, which may be as old as 3.10.
"""

import asyncio
import os
import sys
from pathlib import Path


async def fetch(version: str, folder: str, cache: str) -> None:
    import rattler

    os.environ["RATTLER_CACHE_DIR"] = cache
    wanted, machine = [f"python={version}", "pip"], rattler.VirtualPackage.detect()
    found = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(found, folder, cache_dir=Path(cache), show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
    os._exit(0)  # Its threads can crash Python's own shutdown.
