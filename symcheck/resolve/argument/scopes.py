"""The scopes of a document: sentences, paragraphs, sections, slides, and results with their proofs."""

from dataclasses import dataclass

from symcheck.documents.model import Edge
from symcheck.resolve.argument.cues import Cue, title_cue
from symcheck.resolve.argument.sentences import Sentence
from symcheck.resolve.entries import Entry, Extent
from symcheck.resolve.table import SymbolTable


@dataclass
class Region:
    edge: Edge  # that opened it
    first: int  # the serial of its first entry
    extent: Extent | None  # None for a box or an environment that is no scope
    is_example: bool = False
    is_proof: bool = False

    @property
    def is_container(self) -> bool:
        """Whether an edge of its own closes it."""
        return self.edge.kind in ("environment", "box")


class Scopes:
    """Each method returns the table with the entries of the scopes that it closes ended."""

    def __init__(self) -> None:
        self.regions: list[Region] = []
        self.start = 0  # the serial of the first entry that was made in the innermost scope, after its last inner one
        self._firsts = dict.fromkeys((Extent.SENTENCE, Extent.DEDUCTION, Extent.PARAGRAPH), 0)
        # The latest result, with what it supposed, until its proof takes that up again.
        self._unproved: tuple[Region, list[Entry]] | None = None

    @property
    def in_result(self) -> bool:
        return any(region.extent is Extent.RESULT for region in self.regions)

    @property
    def in_statement(self) -> bool:
        """Whether this is the statement of a result or an example, whose suppositions all last through its proof."""
        return self.in_result and not any(region.is_proof for region in self.regions)

    @property
    def in_example(self) -> bool:
        return any(region.is_example for region in self.regions)

    @property
    def in_definition(self) -> bool:
        return any(region.is_container and title_cue(region.edge.name) is Cue.NOTION for region in self.regions)

    def _end_text(self, extent: Extent, table: SymbolTable, line: int) -> SymbolTable:
        first, self._firsts[extent] = self._firsts[extent], table.size
        return table.ending([entry for entry in table.since(first) if entry.origin.lasts is extent], line)

    def begin(self, sentence: Sentence, table: SymbolTable) -> SymbolTable:
        line = sentence.line
        table = self._end_text(Extent.SENTENCE, table, line)
        table = table if sentence.concludes else self._end_text(Extent.DEDUCTION, table, line)
        return self._end_text(Extent.PARAGRAPH, table, line) if sentence.opens_paragraph else table

    def _close(self, table: SymbolTable, line: int) -> SymbolTable:
        region = self.regions.pop()
        if region.extent is None:
            return table
        ended = [entry for entry in table.since(region.first) if entry.origin.lasts <= region.extent]
        is_open = region.extent is Extent.RESULT and not region.is_proof
        self._unproved, self.start = (region, ended) if is_open else None, table.size
        return table.ending(ended, line)

    def _close_run_in(self, table: SymbolTable, line: int) -> SymbolTable:
        while self.regions and self.regions[-1].edge.kind == "label":
            table = self._close(table, line)
        return table

    def _open(self, edge: Edge, extent: Extent | None, table: SymbolTable, title: Cue | None = None) -> None:
        self.regions.append(Region(edge, table.size, extent, title is Cue.EXAMPLE))
        if extent is not None:
            self.start, self._unproved = table.size, None

    def _open_proof(self, edge: Edge, table: SymbolTable) -> SymbolTable:
        top = self.regions[-1] if self.regions else None
        if top and top.extent is Extent.RESULT and edge.kind in ("label", "heading"):
            top.is_proof = True
            return table
        result, supposed = self._unproved or (None, [])
        is_example, self._unproved = bool(result and result.is_example), None
        self.regions.append(Region(edge, table.size, Extent.RESULT, is_example, is_proof=True))
        return table.adding(*(entry for entry in supposed if entry.origin.lasts >= Extent.SECTION))

    def _leave(self, table: SymbolTable, line: int) -> SymbolTable:
        while any(region.is_container for region in self.regions):
            region, table = self.regions[-1], self._close(table, line)
            if region.is_container:
                return self._close_run_in(table, line) if region.is_proof else table
        return table

    def cross(self, edge: Edge, table: SymbolTable) -> SymbolTable:
        line = edge.source.position(edge.offset)[0]
        if edge.kind in ("rule", "qed"):
            return self._close_run_in(table, line)
        if not edge.opens:
            return self._leave(table, line)
        title = title_cue(edge.name)
        title = None if title in (Cue.ASSUMPTION, Cue.NOTION) else title  # these are made for what follows them
        if title is Cue.PROOF:
            return self._open_proof(edge, table)
        if edge.kind == "heading":
            table = self._close_run_in(table, line)
            while (
                self.regions and self.regions[-1].edge.kind == "heading" and self.regions[-1].edge.level >= edge.level
            ):
                table = self._close(table, line)
            is_title = self.regions and self.regions[-1].is_container and self.regions[-1].extent is Extent.RESULT
            if not is_title:
                self._open(edge, Extent.RESULT if title else Extent.SECTION, table, title)
        elif title and not (edge.kind == "label" and self.regions and self.regions[-1].is_container and self.in_result):
            table = self._close_run_in(table, line)
            self._open(edge, Extent.RESULT, table, title)
        elif edge.kind != "label":
            self._open(edge, Extent.SLIDE if edge.name == "frame" else None, table)
        return table
