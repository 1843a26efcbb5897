"""Put the edits of an expression in the order in which they are worth trying."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from symcheck.core.claims import Claim
from symcheck.explain.catalogue import SlipKind
from symcheck.explain.edits import TOKEN, Edit, Shows
from symcheck.explain.probing import generic_values, witness_on
from symcheck.explain.site import Site
from symcheck.kernel.model import Shape
from symcheck.syntax.printing import plain

UNLIKELY = 4
PHRASE_LENGTH = 3
PHRASE_WEIGHT = 0.5
_NOT_IN_PHRASES = frozenset(("{", "}", "\\left", "\\right", "\\,", "&", "\\\\"))


class Symptoms(NamedTuple):
    """Where a false claim is already false. An edit that changes nothing there can't mend it."""

    with_one_state: bool
    with_one_action: bool
    with_one_of_each: bool
    sound_with_one_of_each: bool  # the sides agree there, and not because both are 0 or 1

    def rule_out(self, edit: Edit) -> bool:
        return {
            Shows.WITH_STATES: self.with_one_state,
            Shows.WITH_ACTIONS: self.with_one_action,
            Shows.WITH_EITHER: self.with_one_of_each,
        }.get(edit.shows, False)


def symptoms_of(claim: Claim) -> Symptoms:
    if witness_on(claim, Shape(1, 1, 1)):
        return Symptoms(True, True, True, False)
    sound = claim.relation == "=" and any(left not in (0, 1) for left, _ in generic_values(claim, Shape(1, 1, 1)))
    return Symptoms(bool(witness_on(claim, Shape(1, 2, 1))), bool(witness_on(claim, Shape(2, 1, 1))), False, sound)


def _phrases(text: str) -> set[tuple[str, ...]]:
    tokens = [token for token in TOKEN.findall(text) if token not in _NOT_IN_PHRASES]
    return set(zip(*(tokens[start:] for start in range(PHRASE_LENGTH)), strict=False))


def _removes_or_binds(edit: Edit, site: Site, variable: str) -> bool:
    occurrence = re.compile(rf"(?<![a-zA-Z\\]){re.escape(variable)}(?![a-zA-Z'_^])")
    removed, added = (
        len(occurrence.findall(text)) for text in (site.page.text[edit.span.start : edit.span.end], edit.text)
    )
    in_binder = any(edit.span == site.page.span(bound) for bound in site.own.bound)
    return removed > added or (added > 0 and (in_binder or edit.text.lstrip().startswith("\\sum")))


def ranked(site: Site, kinds: Iterable[SlipKind], symptoms: Symptoms, strays: set[str]) -> list[tuple[float, Edit]]:
    """Rank the edits that may help. One that makes the line read more like its neighbours comes sooner,
    and so does one that binds or removes a stray variable, which is free on this side only.
    """
    stray_texts = [text for node, text in site.own.spellings(site.own.variables).items() if plain(node) in strays]
    familiar = set().union(*(_phrases(parts.page.spelled(parts.tree)) for parts in site.neighbours))
    start, end = site.page.span(site.own.tree)
    before = _phrases(site.page.text[start:end])
    ranks: dict[Edit, float] = {}
    for kind in kinds:
        for edit in kind.edits(site):
            if not symptoms.rule_out(edit) and start <= edit.span.start <= edit.span.end <= end + 1:
                after = _phrases(
                    site.page.text[start : edit.span.start] + edit.text + site.page.text[edit.span.end : end]
                )
                gain = len((after - before) & familiar) - len((before - after) & familiar)
                binds = any(_removes_or_binds(edit, site, text) for text in stray_texts)
                unlikely = symptoms.sound_with_one_of_each and edit.shows is Shows.ALWAYS
                rank = kind.rank + UNLIKELY * (unlikely - binds) - PHRASE_WEIGHT * max(-4, min(gain, 4))
                ranks.setdefault(edit, rank)
    return sorted(((rank, edit) for edit, rank in ranks.items()), key=lambda pair: pair[0])
