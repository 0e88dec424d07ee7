"""Python's and the libraries' errors, in plain words."""

import re
import sys

import numpy as np

from .error_context import ErrorContext

SHAPE = r"(\([\d, ]*\))"
TYPE = r"'(?:[\w.]*\.)?(\w+)'"
USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "Counter": "from collections import Counter",
    "defaultdict": "from collections import defaultdict",
    **{name: f"import {name}" for name in ("numpy", "pandas", "scipy", "sklearn")},
}
LIKE_LIST_METHODS = ("append", "insert")  # NumPy's functions of these names do something else.
SECOND_IS_AXIS = re.compile(r"np\.(max|min)\([\d.]+,")
ONE_ANSWER = "needs one True or False, and it was given a whole array of them."
NOT_ANY = "Adding .any() or .all() would only hide that."
# What a pattern in the line of code says of "the truth value ... is ambiguous".
AMBIGUOUS = {
    r"(?<![\w.])(max|min)\(": "Python's own `{0}` compares single numbers, and here it had to "
    "compare whole arrays. NumPy's np.{0} takes an axis, and np.{0}imum compares two arrays.",
    r"\b(sorted|sort)\(": "Sorting had to compare whole arrays. Sort by one number for each item.",
    r"\b(not) (?!in)": f"`not` {ONE_ANSWER} Use ~ to flip each one, or len() to see if it's empty.",
    r"\b(if|elif|while)\b": f"`{{0}}` {ONE_ANSWER} To decide for each element, use np.where or a "
    "loop. Use np.all or np.any only if you mean one question about the whole array.",
    r"\b(and|or)\b": f"`{{0}}` {ONE_ANSWER} Between arrays write & and |, with parentheses "
    f"around each comparison. {NOT_ANY}",
    r"([&|])": "`{0}` binds more tightly than a comparison, so each comparison needs parentheses.",
    r"": f"Something in this line {ONE_ANSWER} {NOT_ANY}",
}
# A kind of error -> a pattern in "Type: message", and what it means. The first that fits is used.
MEANINGS = {
    "outside": (
        r"^SyntaxError: '(\w+)' (?:outside|not properly in) (function|loop)",
        "This `{0}` is not indented far enough to be inside its {1}, so none of the cell ran.",
    ),
    "unclosed": (
        r"^SyntaxError: (?:'.' was never closed|incomplete input)",
        "The cell ends in mid-statement, so none of it ran. Is there a bracket or quote that is "
        "never closed?",
    ),
    "indentation": (
        r"^(?:Indentation|Tab)Error",
        "This line's indentation does not fit the lines above it, so none of the cell ran.",
    ),
    "syntax": (
        r"^SyntaxError",
        "Python could not read the cell, so none of it ran. Look at this line and the one before.",
    ),
    "broadcast": (
        rf"broadcast together with shapes {SHAPE} {SHAPE}",
        "Shapes {0} and {1} do not line up. NumPy matches axes from the right, and each pair must "
        "be equal or 1. Which of the two has another shape than you meant?",
    ),
    "assign-shape": (
        rf"(?:input array from|value array of) shape {SHAPE}.*shape {SHAPE}",
        "Values of shape {0} do not fit into a place of shape {1}.",
    ),
    "in-place-shape": (
        rf"output operand with shape {SHAPE}.*shape {SHAPE}",
        "An operator like += cannot grow an array: it has shape {0}, and the result has {1}.",
    ),
    "matmul-number": (
        r"matmul: Input operand \d does not have enough dimensions",
        "One side of this @ is a single number, where an array is needed. Did an earlier step "
        "pick one row or value in place of several?",
    ),
    "matmul": (
        r"matmul: Input operand|not aligned",
        "A matrix product needs as many columns on its left as there are rows on its right. "
        "See which way round each table lies.",
    ),
    "not-square": (
        r"LinAlgError: .*(?:must be square|must be at least two-dimensional)",
        "This function of np.linalg cannot work on a table of that shape. solve, inv and eigh need "
        "as many rows as columns.",
    ),
    "singular": (
        r"LinAlgError: .*[Ss]ingular",
        "This matrix has no inverse, as happens when a column is all 0 or can be made from the "
        "others. Print it, and see whether it is the matrix that you meant.",
    ),
    "join": (
        r"all the input array",
        "The pieces that this line joins do not fit. They need the same number of axes, and the "
        "same length on each axis but the one that they are joined along.",
    ),
    "ragged": (r"inhomogeneous shape", "The rows have different lengths, so they make no table."),
    "reshape": (
        rf"cannot reshape array of size (\d+) into shape {SHAPE}",
        "{0} values cannot fill the shape {1}.",
    ),
    "axis": (
        r"axis (-?\d+) is out of bounds for array of dimension (\d+)",
        "A {1}-D array has no axis {0}. Axes count from 0, and -1 is always the last.",
    ),
    "too-many-indices": (
        r"array is (\d+)-dimensional, but (\d+) were indexed",
        "This array is {0}-D, and it was given {1} indices.",
    ),
    "mask": (
        r"boolean index did not match.*? (\d+) but.* (\d+)",
        "A True/False mask of {1} was used on an axis of {0}. It needs one entry for each.",
    ),
    "position": (
        r"index (-?\d+) is out of bounds for axis (\d+) with size (\d+)",
        "Position {0} does not exist: axis {1} has length {2}, and positions count from 0. Is that "
        "number really a position on this axis?",
    ),
    "list-position": (
        r"index out of range|positional indexer.* out-of-bounds",
        "That position does not exist: positions run from 0 to the length less 1. Is the index "
        "really a position in this list?",
    ),
    "string-indexed": (
        r"string indices must be integers",
        "This line looks up a key or a position in a string. Did you expect something else there, "
        "such as a dict or an array?",
    ),
    "index-type": (
        r"only integers, slices|used as indices must be|indices must be integers(?! or slices, "
        r"not (?:tuple|list))",
        "A position must be an integer, and this index holds something else, such as a float "
        "(even 3.0) or a string.",
    ),
    "list-as-array": (
        r"indices must be integers or slices, not|only integer scalar arrays",
        "One integer is needed here. A plain list takes one position at a time; only an array "
        "takes [row, column], a mask or several positions.",
    ),
    "single-value": (
        r"invalid index to scalar|'(?:numpy\.)?(?:int|float|bool)\d*' object (?:is not "
        r"(?:subscriptable|iterable)|has no len)|type '(?:numpy\.)?(?:int|float)\d*' has no len"
        r"|iteration over a 0-d|len\(\) of unsized|non-iterable (?:numpy\.)?(?:int|float)",
        "This line treats a single number as if it held several. An earlier step, or the "
        "argument itself, has one axis fewer than the line expects.",
    ),
    "array-as-number": (
        r"only (?:length-1|size-1|0-dimensional) arrays|array element with a sequence"
        r"|convert the series to|not 'Series'|an array of size 1",
        "A whole array stands where one number is needed. float(), int() and the math module take "
        "single numbers, and so does one cell of an array.",
    ),
    "string-as-number": (
        r"could not convert string to float|invalid literal for int|dtype\('<U\d+'\)"
        r"|flexible type|'(?:numpy\.)?str_?' and '(?:int|float)'|only concatenate str"
        r"|unary .: '(?:numpy\.)?str|for dtype 'str'|string dtype",
        "A string stands where a number is needed. It cannot be used in arithmetic, be counted "
        "by position or be kept in an array of numbers.",
    ),
    "caret": (r"bitwise_xor|for \^", "In Python ^ is not a power: that is written **."),
    "ampersand": (
        r"bitwise_(?:and|or)|'r(?:and|or)_'|for [&|]|'invert'",
        "&, | and ~ are for True and False, and here they met floats. They bind more tightly than "
        "a comparison, so each comparison needs parentheses.",
    ),
    "cast": (
        r"Cannot cast (?:ufunc|array data).*float",
        "Floats stand where only integers can. An array of integers cannot take fractions in "
        "place, and floats cannot be counted by position.",
    ),
    "negative-count": (r"no negative elements", "np.bincount counts only the integers from 0 up."),
    "none-called": (r"'NoneType' object is not callable", "What this line calls is None here."),
    "none": (
        r"NoneType",
        "Something in this line is None. That is what a function without `return` gives, and a "
        "method that works in place, such as sort() or append().",
    ),
    "function-attribute": (
        r"'function' object has no attribute '(\w+)'",
        "What stands before `.{0}` is a plain function, which has no methods. It can only be "
        "called, with parentheses.",
    ),
    "immutable": (
        r"'(tuple|str)' object does not support item assignment",
        "A {0} cannot be changed once it is made. A list can.",
    ),
    "read-only": (
        r"is read-only",
        "This array is a view that cannot be written to. Work on a copy of it.",
    ),
    "changed-size": (
        r"changed size during iteration",
        "The loop adds to or deletes from the very thing that it goes through.",
    ),
    "not-called": (
        r"'(?:builtin_function_or_method|method|function)'",
        "A function stands where its result is needed. Call it with parentheses.",
    ),
    "text-called": (
        r"'Text' object is not callable",
        "This is a piece of a picture's text, not a function. An Axes has methods that start with "
        "`set_` to change it, such as `set_title`.",
    ),
    "not-callable": (
        rf"{TYPE} object is not callable",
        "Parentheses call a function, and this is a value of type {0}. Square brackets index. "
        "Has a variable taken a function's name?",
    ),
    "unhashable": (
        r"unhashable type",
        "A list or an array cannot be a dict's key or a set's member. One value is needed here.",
    ),
    "list-arithmetic": (
        r"unsupported operand.*'(?:list|tuple)'|multiply sequence|only concatenate list"
        r"|not supported between.*'list'|operand type for.*'list'",
        "A plain list does not do arithmetic or comparison element by element. An array does.",
    ),
    "operands": (
        rf"(?:unsupported operand|not supported between).*{TYPE} and {TYPE}",
        "This operator does not work between the types {0} and {1}.",
    ),
    "not-an-integer": (
        rf"{TYPE} object cannot be interpreted as an integer",
        "An integer is needed here, and it got the type {0}.",
    ),
    "shape-brackets": (
        r"Cannot interpret '\d+' as a data type",
        "A shape is one argument, in parentheses of its own, as in np.zeros((2, 3)).",
    ),
    "no-axis": (
        r"'axis' is an invalid keyword|(?<![.\w])(?:sum|max|min|any|all|abs)\(\) (?:takes no "
        r"keyword|got an unexpected keyword argument 'axis')",
        "Python's own sum, max, min, any and all take no axis. NumPy's do.",
    ),
    "keyword": (
        r"(\w+)\(\) got an unexpected keyword argument '(\w+)'",
        "`{1}=` stands inside the parentheses of `{0}`, which has no such option.",
    ),
    "no-object": (
        r"missing 1 required positional argument: 'self'|got estimator class instead",
        "A class stands where an object of it is needed. A class's name needs parentheses after "
        "it to make an object.",
    ),
    "arguments": (
        r"(\w+)\(\) (?:missing \d+ required|takes .*(?:given|argument)|got multiple)",
        "The call of `{0}` does not match the arguments that it takes. Compare the two.",
    ),
    "unpack": (
        r"values to unpack \(expected (\d+)",
        "There are {0} names on the left, and another number of values on the right.",
    ),
    "module-attribute": (
        r"module '([\w.]+)' has no attribute '(\w+)'",
        "There is no `{1}` in {0}.",
    ),
    "array-attribute": (
        r"'numpy.ndarray' object has no attribute '(\w+)'",
        "This is a NumPy array, which has no `.{0}`. Methods of lists and of pandas do not work "
        "on it, and some of NumPy's own are functions.",
    ),
    "attribute": (
        rf"{TYPE} object has no attribute '(\w+)'",
        "This value has the type {0}, which has no `.{1}`.",
    ),
    "unset": (
        r"local variable '(\w+)'",
        "`{0}` has no value yet at this line. The line that sets it comes later, or was skipped.",
    ),
    "key": (
        r"^KeyError",
        "Nothing is stored under that key at this point. Was it ever added, and under that name?",
    ),
    "zero-division": (r"^ZeroDivisionError", "This line divides by 0."),
    "domain": (
        r"math domain error|expected a (?:positive|nonnegative) input",
        "A math function got a number that it has no value for, as in the logarithm of 0 or the "
        "root of a negative number.",
    ),
    "overflow": (r"^OverflowError", "A number here has grown too large for a float."),
    "not-in-list": (r"not in list", "The value that this line looks for is not in the list."),
    "empty": (
        r"empty sequence|zero-size array|argument is empty|at least one array",
        "There is nothing here to work on: an earlier step left this empty.",
    ),
    "recursion": (r"^RecursionError", "The function keeps calling itself, and never stops."),
    "no-module": (
        r"No module named '(\w+)",
        "`{0}` is not installed here, or is misspelt. Keep to the libraries that the course uses.",
    ),
    "no-import": (r"cannot import name '(\w+)'", "That module has no `{0}`."),
    "sample-counts": (
        r"inconsistent numbers of samples|Length of values|must be of the same length",
        "The things that this line pairs up have different numbers of rows.",
    ),
    "nan-input": (r"contains (?:NaN|infinity)", "An earlier step has put NaN or inf in the data."),
    "pandas-labels": (
        r"identically-labeled|Unalignable|axis with duplicate|are in the \[(?:columns|index)",
        "pandas pairs values by their labels, not by position, and these labels do not match.",
    ),
    "probabilities": (
        r"robabilities (?:do not sum|are not non-neg)|must have same size",
        "A random choice needs one probability for each option, and they must sum to 1.",
    ),
    "one-axis": (r"Expected 2D array", "A table of rows is needed here, and it got a 1-D array."),
    "step-setting": (
        r"Invalid parameter '(\w+)' for estimator Pipeline",
        "The pipeline has no step or setting called `{0}`. A setting's name there is its step's "
        "name, two underscores, and its own.",
    ),
    "parameter": (
        r"The '(\w+)' parameter of",
        "The argument `{0}` got a value that it does not allow.",
    ),
}


def message_of(error: BaseException) -> str:
    """When every fit of a cross-validation fails, the cause comes after a long traceback."""
    text = str(error).strip()
    return text.splitlines()[-1] if re.match(r"All the \d+ fits failed", text) else text


def plain_words(
    error: BaseException, context: ErrorContext, quotable: str | None = None
) -> tuple[str, str]:
    """The kind of error and what it means, or "" for both.

    With `quotable`, any word that is taken from the error must be a type's, or be in that text.
    """
    said = f"{type(error).__name__}: {message_of(error)[:2000]}"
    kind, sentence, parts = _meaning(said, context)
    allowed = f"{quotable} ndarray DataFrame Series float64 int64 list tuple dict set str numpy"
    if quotable is not None and not all(
        re.fullmatch(r"[-\d(), ]{1,16}", part) or part in allowed for part in parts
    ):
        return "", ""
    guess = (
        f" Did you mean `{context.similar}`?"
        if context.similar and not re.search(r"`import|np\.", sentence)
        else ""
    )
    return kind, (sentence + guess).strip()


def _meaning(said: str, context: ErrorContext) -> tuple[str, str, tuple[str, ...]]:
    if "truth value of" in said:
        for pattern, sentence in AMBIGUOUS.items():
            if found := re.search(pattern, context.line):
                return "ambiguous", sentence.format(*found.groups()), ()
    if found := re.match(r"NameError: name '(\w{1,40})'", said):
        return f"no {found[1]}", _undefined(found[1], context), found.groups()
    found = re.search(r"'numpy.ndarray' object has no attribute '(\w{1,40})'", said)
    if found and found[1] not in LIKE_LIST_METHODS and hasattr(np, found[1]):
        sentence = f"An array has no `.{found[1]}`. NumPy has it as a function: np.{found[1]}(...)."
        return "array-attribute", sentence, found.groups()
    in_pandas = re.search("Series|DataFrame", str(context.values))
    if in_pandas and re.fullmatch(r"KeyError: (np.int64\()?-?\d+\)?", said):
        return "key", "pandas looks that number up as a label. For a position, use .iloc.", ()
    if "only integer scalar arrays" in said and (found := SECOND_IS_AXIS.search(context.line)):
        sentence = "The second argument of np.{0} is an axis. np.{0}imum compares two values."
        return "axis-as-value", sentence.format(found[1]), ()
    called = re.findall(r"\b(?:plt|np|pd)\.\w+(?=\()", context.line)
    if "'str' object is not callable" in said and len(called) == 1 == context.line.count("("):
        sentence = (
            f"`{called[0]}` is a string now, as it is after `{called[0]} = ...`. That lasts even "
            "when the line is gone, until you restart the kernel."
        )
        return "not-callable", sentence, ()
    for kind, (pattern, sentence) in MEANINGS.items():
        if found := re.search(pattern, said):
            return kind, sentence.format(*found.groups()), found.groups()
    return "", "", ()


def _undefined(name: str, context: ErrorContext) -> str:
    module = name in sys.stdlib_module_names and f"{name}." in context.line
    if statement := USUAL_IMPORTS.get(name, f"import {name}" if module else ""):
        return f"`{name}` has not been imported. Add `{statement}` to the cell."
    if not context.similar and f"{name}(" in context.line and hasattr(np, name):
        return f"There is no `{name}` on its own. NumPy's is written `np.{name}`."
    if context.similar:
        return f"Nothing is called `{name}`."
    return f"Nothing is called `{name}` here. It is misspelt, or was never set or imported."
