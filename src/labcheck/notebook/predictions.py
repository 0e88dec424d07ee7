"""Predict first: a result stays out of sight until the student has committed to a choice."""

import inspect

from .. import lesson

_chosen: dict[str, str] = {}


def my_prediction(question: str, choice: str) -> None:
    """Commit to the option with this letter. It is never graded."""
    letter = str(choice).strip(" .()").lower()
    if len(letter) == 1 and letter.isalpha():
        _chosen[question] = letter
        print(f"You predict {letter}. Press Shift+Enter again to run the folded cell below.")
    else:
        _chosen.pop(question, None)
        print('○ Put the letter of one option in place of the ?, as in "a".')
        print("  The folded cell below holds the answer, so do not open it yet.")


def predicted(question: str) -> bool:
    """Whether the result may be shown. Outside a student's own notebook it always may."""
    if lesson.current.parts and question not in _chosen:
        print("○ The result waits for your prediction. Make it in the cell above, then run this.")
        return False
    return True


def reveal(question: str, answer: str, why: str) -> None:
    """Say which option was right, and why, in Markdown."""
    from IPython.display import display

    chosen = _chosen.get(question)
    lead = f"You predicted {chosen}, and the answer is {answer}." if chosen else f"It is {answer}."
    lead = f"You predicted {answer}, and so it is." if chosen == answer else lead
    text = inspect.cleandoc(why)
    display({"text/markdown": f"**{lead}** {text}", "text/plain": f"{lead} {text}"}, raw=True)
