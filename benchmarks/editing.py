"""Time the language server, as an editor sees it."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from lsprotocol import types as lsp
from pytest_lsp import make_test_lsp_client


async def wait_after_edit(symcheck: Sequence[str], path: Path, texts: Sequence[str]) -> float:
    """Open a file, give it each of some texts in turn, and return the median wait for the diagnostics."""
    client, uri, waits = make_test_lsp_client(), path.as_uri(), []
    await client.start_io(*symcheck, "server")
    await client.initialize_session(lsp.InitializeParams(capabilities=lsp.ClientCapabilities()))
    opened = lsp.TextDocumentItem(uri, "markdown", 0, path.read_text("utf-8"))
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(opened))
    await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    for version, text in enumerate(texts, 1):
        started, change = time.perf_counter(), lsp.TextDocumentContentChangeWholeDocument(text)
        document = lsp.VersionedTextDocumentIdentifier(version, uri)
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        waits.append(time.perf_counter() - started)
        await asyncio.sleep(1)  # for the explanation that follows
    await client.shutdown_session()
    await client.stop()
    return median(waits)
