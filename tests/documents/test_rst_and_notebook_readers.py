import json

import pytest

from symcheck.documents import Loader

RST = [
    (".. math::\n   :label: one\n\n   a &= b \\\\\n   &= c\n\n   d = e\n\nText", [r"[a&=b\\&=c]", "[d=e]"]),
    (".. math:: a = b\n   :label: one", ["[a=b]"]),
    (".. math::\n   :label: one\n   a = b", ["[a=b]"]),
    (".. note::\n\n   .. math::\n\n      a\n\n   so :math:`b` and `c`:math:", ["[a]", "(b)", "(c)"]),
    ("- .. math:: a\n\n  text", ["[a]"]),
    (".. math::\n   :nowrap:\n\n   \\begin{align}a\n\n   b\\end{align}", [r"[\begin{align}ab\end{align}]"]),
    (".. symcheck: let f(s)\n\n.. math:: a % symcheck: skip", ["@let f(s)", "@skip", "[a]"]),
    (".. default-role:: math\n\nso `a` and `link`_ and :ref:`b`", ["(a)"]),
    ("..\n\n   .. math:: a", ["[a]"]),
    ("Code::\n\n   .. math:: a\n\n.. code-block:: rst\n\n   :math:`b`\n\n..\n   :math:`c`\n\n``:math:`d` ``", []),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("text", "expected"), RST)
def test_restructured_text(read, text, expected, newline):
    assert read(text.replace("\n", newline), "notes.rst") == expected


def test_notebook_cells_are_counted_among_all_cells(outline):
    cells = [("markdown", "$\\def\\a{x}$"), ("code", "'$$1=2$$'"), ("markdown", ["Text\n", "$$\\a=y$$"])]
    notebook = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    document = Loader().text(json.dumps(notebook), "notes.ipynb")
    assert outline(document) == ["[x=y]"]
    math = document.items[0]
    assert (math.source.cell, math.source.position(math.tokens[1].start)) == (3, (2, 5))


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', "[" * 100_000], ids=len)
def test_a_broken_notebook_is_an_error(text):
    assert [problem.error for problem in Loader().text(text, "notes.ipynb").problems] == [True]
