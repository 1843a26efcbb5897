import sys

import pytest
import pytest_lsp
from lsprotocol import types as lsp

import symcheck

TRUE = r"$$V^\pi(s) = \sum_a \pi(a|s) Q^\pi(s,a)$$"
FALSE = r"$$A^\pi(s,a) = Q^\pi(s,a) + V^\pi(s)$$"


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "symcheck", "server"]),
    scope="module",
    loop_scope="module",
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities=lsp.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


pytestmark = pytest.mark.asyncio(loop_scope="module")


class Buffer:
    def __init__(self, client, uri, text, language="markdown"):
        self.client, self.uri, self.text, self.version = client, uri, text, 1
        self.document = lsp.TextDocumentIdentifier(uri)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, language, 1, text)))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
        changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))

    async def diagnostics(self):
        """Pass over those that show a false step before it is explained."""
        published = self.client.diagnostics
        published.pop(self.uri, None)
        while self.uri not in published or any(x.message.endswith("is false") for x in published[self.uri]):
            await self.client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return list(published[self.uri])

    def at(self, piece):
        before = self.text[: self.text.rindex(piece)].split("\n")
        return lsp.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)

    def offset(self, position):
        lines = self.text.splitlines(keepends=True)
        start = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(map(len, lines[: position.line])) + len(start)

    async def hover(self, piece):
        found = await self.client.text_document_hover_async(lsp.HoverParams(self.document, self.at(piece)))
        return found and found.contents.value

    async def definition(self, piece):
        return await self.client.text_document_definition_async(lsp.DefinitionParams(self.document, self.at(piece)))

    async def actions(self, piece):
        here = lsp.Range(self.at(piece), self.at(piece))
        params = lsp.CodeActionParams(self.document, here, lsp.CodeActionContext([]))
        return list(await self.client.text_document_code_action_async(params))

    def after(self, action):
        (edit,) = action.edit.changes[self.uri]
        return self.text[: self.offset(edit.range.start)] + edit.new_text + self.text[self.offset(edit.range.end) :]


async def test_a_fix_mends_an_unsaved_buffer_at_the_right_utf_16_place(client, tmp_path):
    notes = Buffer(client, (tmp_path / "é 1.md").as_uri(), f"𝔼\r\n\r\nSo 𝒮😀 {FALSE}\r\n")
    (failure,) = await notes.diagnostics()
    assert (failure.code, failure.range.start) == ("false-step", notes.at("="))
    assert "counterexample" in failure.message
    (fix,) = await notes.actions("=")
    assert notes.after(fix) == notes.text.replace("+", "-")
    notes.type(notes.after(fix))
    assert await notes.diagnostics() == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("quote.md", "> Then\n> $$\n> F\n> $$\n"),
        ("notes.tex", "Then\n  \\begin{align}\n  F\n  \\end{align}\n"),
        ("fence.md", "```math\nF\n```\n"),
        ("short.rst", ".. math:: F\n"),
        ("notes.rst", "Then\n\n.. math::\n\n   F\n"),
    ],
)
async def test_a_directive_goes_above_the_formula(client, tmp_path, name, text):
    notes = Buffer(client, (tmp_path / name).as_uri(), text.replace("F", r"\hat\Phi(s) = 2 \hat\Phi(s) + 1"))
    (unchecked,) = await notes.diagnostics()
    assert unchecked.severity == lsp.DiagnosticSeverity.Warning
    (action,) = await notes.actions("=")
    assert action.title == r"Add the directive `let \hat\Phi(s)`"
    assert [step.verdict for step in symcheck.check_text(notes.after(action), name=name).steps] == ["fails"]


async def test_hover_gives_a_verdict_or_a_meaning_also_after_lines_have_moved(client):
    text = "Let $\\pi'$ be greedy with respect to $Q^\\pi$.\n\n$$g(s) := \\max_a Q^\\pi(s,a)$$\n\n"
    notes = Buffer(client, "untitled:one", text + r"$$Q^\pi(s, \pi'(s)) = g(s)$$")
    assert await notes.diagnostics() == []
    notes.type("\n\n" + notes.text)
    await notes.diagnostics()
    verdict = await notes.hover("= g")
    assert "this step holds: proved" in verdict
    assert "greedy with respect to Q^π (line 3)" in verdict
    assert await notes.hover("g(s)") == "`g`: defined on line 5\n\n`g(s) := \\max_a Q^\\pi(s,a)`"
    assert "built in" in await notes.hover(r"Q^\pi(s,a)")
    assert await notes.hover("Let") is None
    assert (await notes.definition("g(s)")).range.start.line == 4


async def test_a_chapter_follows_the_unsaved_text_of_another(client, tmp_path):
    (tmp_path / "main.tex").write_text(r"\documentclass{book} \newcommand{\gap}{g} \input{one} \input{two}")
    for name in ("one", "two"):
        (tmp_path / f"{name}.tex").touch()
    one = Buffer(client, (tmp_path / "one.tex").as_uri(), "\n" + r"$$\gap := 2$$")
    await one.diagnostics()
    two = Buffer(client, (tmp_path / "two.tex").as_uri(), r"$$2 \gap = 4$$")
    assert await two.diagnostics() == []
    place = await two.definition(r"\gap")
    assert (place.uri, place.range.start.line) == (one.uri, 1)
    one.type(r"$$\gap := 3$$")
    assert [x.code for x in await two.diagnostics()] == ["false-step"]


async def test_it_answers_during_a_check_and_drops_one_that_is_stale(client, tmp_path):
    notes = Buffer(client, (tmp_path / "long.md").as_uri(), TRUE)
    await notes.diagnostics()
    bounds = (rf"$$\max_s |V^\pi(s)|^{{{n}}} \le 2 + \max_s |V^\pi(s)|^{{{n + 1}}}$$" for n in range(1, 2000))
    notes.type("\n\n".join([TRUE, *bounds]))
    assert "holds" in await notes.hover(r"= \sum")
    assert await notes.actions(r"= \sum") == []
    notes.type(FALSE)
    assert [x.code for x in await notes.diagnostics()] == ["false-step"]


async def test_bad_settings_are_shown_and_closing_clears_a_file(client, tmp_path):
    (tmp_path / "symcheck.toml").write_text("macro = []")
    notes = Buffer(client, (tmp_path / "notes.md").as_uri(), TRUE)
    assert "unknown key `macro`" in (await notes.diagnostics())[0].message
    client.text_document_did_close(lsp.DidCloseTextDocumentParams(notes.document))
    assert await notes.diagnostics() == []
