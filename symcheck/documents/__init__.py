"""Find the math and the directives in a file, with macros expanded and positions kept."""

from symcheck.documents.loader import SUFFIXES, Loader
from symcheck.documents.model import Directive, Document, Math, Problem, Token
from symcheck.documents.tokens import tokenize

__all__ = ["SUFFIXES", "Directive", "Document", "Loader", "Math", "Problem", "Token", "tokenize"]
