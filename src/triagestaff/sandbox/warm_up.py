"""Whatever happens once in the fork server need not happen again in every process."""

import contextlib
import importlib
import sys
from collections.abc import Iterable

from .shell import Shell

ALWAYS = """
import numpy as np, pandas as pd, labcheck
table = pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5]})
table.assign(c=table["a"] > 1).iloc[[0]].copy().equals(table), table.to_numpy()
np.percentile([1, 2], 50), np.unique([1, 2]), np.random.default_rng(0).choice(2, 2, p=[0.2, 0.8])
table
"""
# A library's first use is slow as well.
FIRST_USES = {
    "matplotlib.pyplot": """
import matplotlib.pyplot as plt
plt.plot([1, 2], label="a", marker="o"), plt.legend(), plt.title("a", fontweight="bold")
plt.show()
""",
    "sklearn.metrics": """
from sklearn.metrics import log_loss, recall_score
log_loss([0, 1], [0.2, 0.8]), recall_score(table["a"], np.array([1, 2]), average=None)
""",
    "sklearn.neighbors": """
from sklearn.neighbors import KNeighborsClassifier
for metric in ("euclidean", "manhattan"):
    model = KNeighborsClassifier(1, algorithm="brute", metric=metric)
    model.fit([[0], [1]], [0, 1]).score([[0]], [0])
""",
    "sklearn.preprocessing": """
from sklearn.preprocessing import StandardScaler
StandardScaler().fit_transform(table)
""",
}
# These start no thread, which would keep a child from forking safely or entering a namespace.
SAFE_TO_IMPORT = ("numpy", "pandas", "scipy", "sklearn", "matplotlib", "labcheck", "triagelab")


def warm_up(shell: Shell, modules: Iterable[str]) -> None:
    loaded = set(sys.modules)
    for name in modules:
        if name.partition(".")[0] in SAFE_TO_IMPORT:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
    new = sys.modules.keys() - loaded
    if "matplotlib.pyplot" in new:
        shell.draw_quickly()
    for source in [ALWAYS, *(use for name, use in FIRST_USES.items() if name in new)]:
        if error := shell.run(source, 0)[1]:
            raise error
    shell.run("[][0]", 0)  # the first traceback
    shell.reset(new_session=True)
