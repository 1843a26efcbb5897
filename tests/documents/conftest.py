import pytest

from symcheck.documents import Directive, Loader


def describe(item):
    """Write an item as `[display]`, `(inline)` or `@directive`, without spaces. A fault adds `!`."""
    text = "".join(token.text for token in item.tokens if token.text != " ")
    if isinstance(item, Directive):
        return f"@{item.name} {text}".strip()
    return (f"[{text}]" if item.display else f"({text})") + ("!" if item.fault else "")


@pytest.fixture
def outline():
    return lambda document: [describe(item) for item in document.items]


@pytest.fixture
def read(outline):
    return lambda text, name="notes.md": outline(Loader().text(text, name))
