"""Makes a failing kernel smaller, by editing the decisions that produced it.

Candidates are tried many to a program. Of those that still fail, the edits are then applied
together, as far as that still fails too.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .choices import LIST, Choices, Part

CANDIDATES_AT_ONCE = 12

Address = tuple[int, ...]


@dataclass(frozen=True)
class Edit:
    address: Address
    # Nothing, to remove the part from its list.
    replacement: Part | None


def shrink(
    record: Part,
    write: Callable[[Choices], str],
    find_failing: Callable[[Sequence[str]], list[bool]],
    max_tries: int,
) -> str:
    """Returns the shortest text found for which `find_failing` holds."""
    best = write(Choices(record))
    tried = {best}

    def replay(edits: Sequence[Edit]) -> tuple[str, Part]:
        choices = Choices(_apply(record, edits))
        return write(choices), choices.record

    while len(tried) < max_tries:
        # The edits that remove the most come first.
        texts = {replay([edit])[0]: edit for edit in _list_edits(record, ())}
        fresh = sorted(
            (text for text in texts if len(text) < len(best) and text not in tried), key=len
        )
        if not fresh:
            break
        batch = fresh[:CANDIDATES_AT_ONCE]
        tried.update(batch)
        good = [
            texts[text] for text, fails in zip(batch, find_failing(batch), strict=True) if fails
        ]
        if not good:
            continue
        unions = [replay(good[:count]) for count in range(1, len(good) + 1)]
        others = list(dict.fromkeys(text for text, _ in unions[1:] if text != unions[0][0]))[-3:]
        failing = {text for text, fails in zip(others, find_failing(others), strict=True) if fails}
        kept = [unions[0], *(union for union in unions if union[0] in failing)]
        best, record = min(kept, key=lambda union: len(union[0]))
    return best


def _list_edits(part: Part, address: Address) -> Iterator[Edit]:
    if part.size() > 1:
        yield Edit(address, Part(part.label))
    for inner in _nearest(part, part.label):
        yield Edit(address, inner)
    for position, number in enumerate(part.numbers):
        if number:
            numbers = [*part.numbers[:position], 0, *part.numbers[position + 1 :]]
            yield Edit(address, Part(part.label, numbers, part.children))
    for position, child in enumerate(part.children):
        if part.label == LIST:
            yield Edit((*address, position), None)
        yield from _list_edits(child, (*address, position))


def _nearest(part: Part, label: str) -> Iterator[Part]:
    for child in part.children:
        if child.label == label:
            yield child
        else:
            yield from _nearest(child, label)


def _apply(record: Part, edits: Sequence[Edit]) -> Part:
    """Later addresses go first, so that a removal moves nothing that is still to be edited."""
    root = Part("", children=[record])
    for address, edit in sorted(
        {(0, *e.address): e for e in reversed(edits)}.items(), reverse=True
    ):
        parent = root
        for position in address[:-1]:
            child = copy.copy(parent.children[position])
            child.children = list(child.children)
            parent.children[position] = parent = child
        parent.children[address[-1] : address[-1] + 1] = filter(None, [edit.replacement])
    return root.children[0]
