"""The messages of the Language Server Protocol that symcheck answers."""

import os
import re
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from symcheck.checking.options import Options
from symcheck.documents.source import Source
from symcheck.server.buffers import Checked
from symcheck.server.diagnostics import actions, diagnostic
from symcheck.server.hover import Subject, subject_at
from symcheck.server.positions import Positions
from symcheck.server.schedule import Schedule

_SUFFIXES = {"latex": ".tex", "tex": ".tex", "restructuredtext": ".rst", "rst": ".rst"}


class Server(LanguageServer):
    def __init__(self, options: Options) -> None:
        super().__init__("symcheck", version("symcheck"), lsp.TextDocumentSyncKind.Full)
        self.schedule = Schedule(options, self._publish)
        self.paths: dict[str, Path] = {}

    def positions(self, checked: Checked) -> Positions:
        return Positions(checked.source, self.workspace.position_codec)

    def _publish(self, path: Path, checked: Checked) -> None:
        found = [diagnostic(finding, self.positions(checked)) for finding in checked.findings]
        for uri in (uri for uri, known in self.paths.items() if known == path):
            number = self.workspace.get_text_document(uri).version
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, number))

    def last_checked(self, uri: str) -> tuple[Checked | None, str]:
        """Return what is known of a file, and the text that it has now."""
        path = self.paths.get(uri, Path())
        return self.schedule.checked.get(path), self.schedule.texts.get(path, "")

    def subject(self, uri: str, position: lsp.Position) -> tuple[Subject, Positions] | None:
        """While a check is running, the last one answers for the lines that are as they were."""
        checked, text = self.last_checked(uri)
        if checked is None:
            return None
        line = position.line + 1
        if checked.source.line(line)[1] != Source("", text).line(line)[1]:
            return None
        positions = self.positions(checked)
        found = subject_at(checked, positions.offset(position), self.schedule.is_idle)
        return found and (found, positions)


def _opened(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    name = to_fs_path(document.uri) if document.uri.startswith("file:") else None
    unnamed = re.sub(r"\W", "-", document.uri) + _SUFFIXES.get(document.language_id, ".md")
    path = Path(os.path.abspath(name or unnamed))
    # The places of a notebook's steps count within cells, which its JSON does not show.
    if path.suffix.lower() != ".ipynb":
        server.paths[document.uri] = path
        server.schedule.set_text(path, document.text)


def _changed(server: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    if path := server.paths.get(uri := params.text_document.uri):
        server.schedule.set_text(path, server.workspace.get_text_document(uri).source)


def _closed(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    if path := server.paths.pop(uri := params.text_document.uri, None):
        server.schedule.set_text(path, None)
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))


def _saved(server: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    """Settings and macro files may have changed meanwhile, and the editor does not say so."""
    server.schedule.recheck([server.paths.get(params.text_document.uri, Path()), *server.schedule.texts])


def _actions(server: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    checked, text = server.last_checked(uri := params.text_document.uri)
    if checked is None or checked.source.text != text:
        return []
    return actions(checked, range(params.range.start.line, params.range.end.line + 1), uri, server.positions(checked))


def _hover(server: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    if found := server.subject(params.text_document.uri, params.position):
        subject, positions = found
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, subject.markdown), positions.range(subject.span))
    return None


def _definition(server: Server, params: lsp.DefinitionParams) -> lsp.Location | None:
    found = server.subject(params.text_document.uri, params.position)
    if not found or not (origin := found[0].origin):
        return None
    path, start = Path(os.path.abspath(origin.path)), lsp.Position(origin.line - 1, 0)
    uris = [uri for uri, known in server.paths.items() if known == path] or [path.as_uri()] * path.is_file()
    return lsp.Location(uris[0], lsp.Range(start, start)) if uris else None


def _shut_down(server: Server, params: None) -> None:
    server.schedule.stop()


def create_server(options: Options) -> Server:
    server = Server(options)
    for method, handler in (
        (lsp.TEXT_DOCUMENT_DID_OPEN, _opened),
        (lsp.TEXT_DOCUMENT_DID_CHANGE, _changed),
        (lsp.TEXT_DOCUMENT_DID_CLOSE, _closed),
        (lsp.TEXT_DOCUMENT_DID_SAVE, _saved),
        (lsp.TEXT_DOCUMENT_CODE_ACTION, _actions),
        (lsp.TEXT_DOCUMENT_HOVER, _hover),
        (lsp.TEXT_DOCUMENT_DEFINITION, _definition),
        (lsp.SHUTDOWN, _shut_down),
    ):
        server.feature(method)(handler)
    return server
