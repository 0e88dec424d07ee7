"""Change each reference solution in one small way at a time, and see that a test notices.

Run it with `make mutants`. It fails if a mutant survives that is not listed as equivalent.
"""

import ast
import copy
import sys
from concurrent.futures import ThreadPoolExecutor

from lesson_code import checked_exercises, graded_on, open_ended
from scratch_course import ASSIGNMENTS
from triagestaff.engine.launch import launching
from triagestaff.sandbox.launcher import cores

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv], ast.Pow: [ast.Mult], ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.BitXor], ast.USub: [ast.UAdd], ast.Invert: [ast.UAdd],
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.GtE], ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq], ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq], ast.Is: [ast.IsNot],
}  # fmt: skip
NAMES = {
    "min": "max", "max": "min", "argmin": "argmax", "argmax": "argmin", "sum": "mean",
    "mean": "sum", "maximum": "minimum", "minimum": "maximum", "var": "std", "std": "var",
    "prod": "sum", "log": "log2", "exp": "exp2", "abs": "positive", "unique": "sort",
}  # fmt: skip
TEXTS = {"right": "left", "stable": "quicksort", "euclidean": "manhattan"}

# Why no input within the docstring's promises can tell -> (exercise, the changed expression).
REASONS = {
    "the values are 0 or 1, and NaN fails either comparison": [
        ("protocol_level", "p.chest_pain >= 1"),
        ("protocol_level", "p.trauma >= 1"),
        ("fit_bernoulli", "group >= 1"),
        ("fit_bernoulli", "group <= 0"),
        ("bernoulli_log_scores", "X >= 1"),
        ("bernoulli_log_scores", "X <= 0"),
        ("log_loss", "y >= 1"),
    ],
    "a spread is never negative, and nothing exceeds the maximum": [
        ("min_max_scale", "spread <= 0"),
        ("standardize", "np.ptp(X_train, axis=0) <= 0"),
        ("robust_scale", "upper <= lower"),
        ("choose_k", "score >= max(scores)"),
    ],
    "a quarter is the default": [
        ("split_patients", "train_test_split(X, y, random_state=seed, stratify=y)")
    ],
    "the search algorithm is the student's choice": [
        ("cv_accuracy", "KNeighborsClassifier(k, metric=metric)")
    ],
    "there is one score for each k": [
        ("choose_k", "zip(ks, scores)"),
        ("choose_k", "zip(ks, scores, strict=False)"),
    ],
    "any margin up to 1e-7 is allowed": [
        ("log_loss", "np.maximum(p_of_outcome, 2e-15)"),
        ("log_loss", "np.maximum(p_of_outcome, 5e-16)"),
    ],
    "a threshold lies between two values, so no row equals it": [
        ("grow_tree", "X[:, feature] < threshold")
    ],
    "a repeated key makes the same dict": [("under_triage_by_group", "np.sort(groups)")],
    "a repeated label only repeats a column of counts": [("out_of_bag_error", "np.sort(y)")],
}
EQUIVALENT = {mutant for listed in REASONS.values() for mutant in listed}


def changed_versions(node):
    if isinstance(node, ast.BinOp | ast.UnaryOp):
        yield from ({"op": other()} for other in OPERATORS.get(type(node.op), []))
    elif isinstance(node, ast.Compare):
        yield from ({"ops": [other()]} for other in OPERATORS.get(type(node.ops[0]), []))
    elif isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield {"value": not node.value}
        elif isinstance(node.value, int):
            yield from ({"value": node.value + step} for step in (1, -1))
        elif isinstance(node.value, float):
            yield from ({"value": node.value * factor} for factor in (2, 0.5, 0))
        elif node.value in TEXTS:
            yield {"value": TEXTS[node.value]}
    elif isinstance(node, ast.Attribute) and node.attr in NAMES:
        yield {"attr": NAMES[node.attr]}
    elif isinstance(node, ast.Name) and node.id in ("min", "max"):
        yield {"id": NAMES[node.id]}
    elif isinstance(node, ast.Call):
        for left_out in node.keywords:
            yield {"keywords": [keyword for keyword in node.keywords if keyword is not left_out]}


def mutants(reference):
    """Each mutant's code, with the smallest expression that shows what changed."""
    tree = ast.parse(reference)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for node in [node for line in getattr(tree.body[0], "body", [])[1:] for node in ast.walk(line)]:
        for change in list(changed_versions(node)):
            original = copy.copy(vars(node))
            vars(node).update(change)
            shown = node
            while not isinstance(shown, ast.BinOp | ast.Compare | ast.Call | ast.Tuple | ast.stmt):
                shown = parents[shown]
            yield ast.unparse(tree), ast.unparse(shown)
            vars(node).update(original)


def failed_tests(name, exercise, source):
    found = graded_on(name, exercise, **{exercise: source}).exercises.get(exercise)
    return set(found.messages) if found else set()


def main(names):
    total, survivors, hidden_only = 0, [], []
    with launching(), ThreadPoolExecutor(cores()) as pool:
        for name in names:
            for exercise in checked_exercises(ASSIGNMENTS[name]).values():
                if exercise.name in open_ended(ASSIGNMENTS[name]):  # Another model is no mistake.
                    continue
                assert not failed_tests(name, exercise.name, exercise.reference), exercise.name
                tried = [
                    (change, pool.submit(failed_tests, name, exercise.name, source))
                    for source, change in mutants(exercise.reference)
                ]
                total += len(tried)
                examples = {test.id for test in exercise.tests if not test.hidden}
                for change, run in tried:
                    if not run.result() & examples:
                        (hidden_only if run.result() else survivors).append((exercise.name, change))
    for mutant in hidden_only:
        print("passed the examples:", mutant)
    unexplained = [survivor for survivor in survivors if survivor not in EQUIVALENT]
    for survivor in unexplained:
        print("survived:", survivor)
    equivalent = len(survivors) - len(unexplained)
    print(
        f"{total} mutants: {total - len(survivors)} caught, {equivalent} equivalent, "
        f"{len(unexplained)} missed, {len(hidden_only)} caught only by hidden tests"
    )
    return bool(unexplained)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ASSIGNMENTS))
