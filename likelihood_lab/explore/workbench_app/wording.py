"""Put the package's messages, which speak of Python, in terms of the workbench's form."""

import re

import numpy as np

_IN_THE_FORM = {
    r"give discrete=True": 'tick "x is a count"',
    r'as in support=\(0, "(\w+)"\)': r'as in (0, \1] in the box "support of x"',
    r"as in \w+\((\w+=\w+)\)": r'as in \1 in the box "known values"',
    r"\bwith loc=None": 'with loc=None in the box "known values"',
    r'as in Regression\(model, table, \{"(\w+)": "(.*?)"\}.*\)': (
        r'as in \1 = \2: under covariates, choose "by formulas"'
    ),
    r"For new parameters alone, use reparametrize": 'Name one, or under covariates choose "none"',
    r"A model made from a function has": "A function, or one of SciPy's distributions, has",
    r"Write it with Model\.from_formula": "Type its log density",
    r"\bof counts\b": "of the frequencies",
    r"A formula is text such as (\".*?\"), not '\s*'": r"A formula is text such as \1. Type one",
}
# What is left of Python after that: a call, an option with its value, or the package's name.
_PYTHON = re.compile(r"\bll\.|\b(Model|Likelihood|fit|model)\.\w|\b(start|method|information)=")
_POSITION = re.compile(r"at position (\d+) \(counting from 0\)")


def in_form_terms(message: str, rows: np.ndarray | None) -> str:
    """`rows` holds the number, in its file, of each row that was fitted."""
    for python, words in _IN_THE_FORM.items():
        message = re.sub(python, words, message)
    if rows is not None:
        message = _POSITION.sub(lambda found: f"in row {rows[int(found[1])]}", message)
    sentences = re.split(r"(?<=\.) (?=[A-Z])", message)
    if not (outside := [sentence for sentence in sentences[1:] if _PYTHON.search(sentence)]):
        return message
    inside = [sentence for sentence in sentences if sentence not in outside]
    return " ".join(
        [*inside, "The form has no box for the rest, which needs a code cell.", *outside]
    )
