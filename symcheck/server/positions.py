"""Offsets in characters, and positions in the units that the editor counts: UTF-16, unless it asks for others."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from symcheck.documents.source import Source, Span


class Positions(NamedTuple):
    source: Source
    codec: PositionCodec

    def position(self, offset: int) -> lsp.Position:
        line, column = self.source.position(offset)
        return lsp.Position(line - 1, self.codec.client_num_units(self.source.text[offset - column + 1 : offset]))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.start), self.position(span.end))

    def offset(self, position: lsp.Position) -> int:
        start, line = self.source.line(position.line + 1)
        return start + bisect_right(list(accumulate(map(self.codec.client_num_units, line))), position.character)
