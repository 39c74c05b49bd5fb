"""YAML bytes to a tree of located nodes, in which every scalar is the text that was written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import yaml

from ...errors import fault
from .diagnostics import Diagnostics, ReadError
from .limits import MAX_DEPTH, MAX_EXPANDED_BYTES, MAX_NODES, TOO_DEEP
from .source import Location, Source, Span, Text

_PLAIN_TAGS = {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map", "merge")
}
_ENDS: dict[type, type] = {
    yaml.SequenceStartEvent: yaml.SequenceEndEvent,
    yaml.MappingStartEvent: yaml.MappingEndEvent,
}
_QUOTE_IT = "put quotes around a value that holds ': ' or ' #', or that starts with a symbol"
QUOTE_IN_FLOW = "inside {...} or [...], put quotes around any text that holds a comma or brackets"


class Sequence(Span):
    __slots__ = ("items",)
    items: list[Node]


class Mapping(Span):
    """`pairs` goes from a key's text to the key and its value, with merge keys applied."""

    __slots__ = ("pairs",)
    pairs: dict[str, tuple[Text, Node]]


Node: TypeAlias = Text | Sequence | Mapping


class _Anchor(NamedTuple):
    """A node, and what each alias of it adds towards the limits."""

    node: Node
    nodes: int
    size: int
    height: int


def read_document(source: Source, diagnostics: Diagnostics) -> Node | None:
    """The file's one document, or None if it is empty. Raises `ReadError` if it is not YAML."""
    if not yaml.__with_libyaml__:
        raise fault("this PyYAML lacks libyaml; `pip install --force-reinstall PyYAML` has it")
    try:
        return _Composer(source, diagnostics).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(source, error) from None
    except yaml.reader.ReaderError as error:
        index = len(source.data[: error.position].decode("utf-8-sig", "replace"))
        index = min(index, len(source.text))
        hint = "save the file as UTF-8 text"
        raise ReadError(Span(source, index, index).location, error.reason, hint) from None


def _syntax_error(source: Source, error: yaml.MarkedYAMLError) -> ReadError:
    problem = error.problem or ""
    # A quote or a key that is never finished is found far from where it began.
    unfinished = "end of stream" in problem or "expected ':'" in problem
    mark = error.context_mark if unfinished and error.context_mark else error.problem_mark
    index = min(mark.index, len(source.text)) if mark else 0
    if "nesting depth" in problem:
        # libyaml looks ahead, and so may reach its own, higher limit first.
        return ReadError(Span(source, index, index).location, TOO_DEEP)
    hint = _QUOTE_IT if problem.startswith("mapping values") else ""
    if problem.startswith("did not find expected ','"):
        hint = QUOTE_IN_FLOW
    if source.text[index : index + 1] == "\t":
        hint = "YAML is indented with spaces, not tabs"
    if source.text.startswith("```", index):
        hint = "remove this line, which is Markdown's"
    _, first, last = source.line_at(index)
    if "\N{NO-BREAK SPACE}" in source.text[source.line_at(max(first - 1, 0))[1] : last]:
        hint = "a no-break space on this line or the one before is not a space to YAML"
    message = f"invalid YAML: {problem} {error.context or ''}".rstrip()
    return ReadError(Span(source, index, index).location, message, hint)


def _check_commas(items: list[Node]) -> None:
    """In `{x: f(a, b)}`, YAML ends the value at the comma."""
    opener = None
    for item in (each for each in items if isinstance(each, Text) and not each.style):
        unclosed = item.value.count("(") - item.value.count(")")
        if opener and unclosed < 0:
            whole = Span(item.source, opener.start, item.end)
            raise ReadError(whole.location, "YAML splits this at each comma", QUOTE_IN_FLOW)
        opener = opener or (item if unclosed > 0 else None)


class _Composer:
    """Builds nodes from libyaml's events, counting size and depth as if aliases were copies."""

    def __init__(self, source: Source, diagnostics: Diagnostics) -> None:
        self.source = source
        self.diagnostics = diagnostics
        self.events: Iterator[Any] = iter(yaml.CBaseLoader(source.data).get_event, None)
        self.anchors: dict[str, _Anchor] = {}
        self.size = len(source.data)
        self.count = 0
        self.deepest = 0

    def document(self) -> Node | None:
        root = None
        for event in self.events:
            if not isinstance(event, yaml.DocumentStartEvent):
                continue
            node = self.node(next(self.events), 0)
            if isinstance(node, Text) and not node.value:
                continue
            if root is not None:
                raise self.fault(event, "a schema file holds one YAML document", "remove this line")
            root = node
        if root and self.size > MAX_EXPANDED_BYTES:
            message = f"aliases repeat more text than the limit of {MAX_EXPANDED_BYTES >> 20} MB"
            raise ReadError(root.location, message)
        return root

    def node(self, event: Any, depth: int) -> Node:
        if event.anchor is not None:
            return self.named(event, depth)
        if event.tag is not None and event.tag not in _PLAIN_TAGS:
            message = f"unsupported YAML tag '{event.tag}'"
            self.diagnostics.error(self.location(event), message, _QUOTE_IT)
        self.count += 1
        if self.count > MAX_NODES:
            raise self.too_many(event)
        if closer := _ENDS.get(type(event)):
            return self.collection(event, closer, depth + 1)
        start, end = event.start_mark.index, event.end_mark.index
        return Text(self.source, start, end, event.value, event.style)

    def collection(self, event: Any, closer: type, depth: int) -> Node:
        self.reach(event, depth)
        items = []
        for item in self.events:
            if type(item) is closer:
                break
            items.append(self.node(item, depth))
        if event.flow_style:
            _check_commas(items)
        start, end = event.start_mark.index, item.end_mark.index
        if closer is yaml.SequenceEndEvent:
            sequence = Sequence(self.source, start, end)
            sequence.items = items
            return sequence
        mapping = Mapping(self.source, start, end)
        mapping.pairs = self.pairs(items)
        return mapping

    def named(self, event: Any, depth: int) -> Node:
        """A node with an anchor, or an alias of one."""
        name = event.anchor
        if isinstance(event, yaml.AliasEvent):
            if name not in self.anchors:
                message = f"alias '*{name}' refers to no complete anchor before it"
                raise self.fault(event, message, f"define '&{name}' first, or quote the value")
            anchor = self.anchors[name]
            self.reach(event, depth + anchor.height)
            self.count += anchor.nodes
            self.size += anchor.size
            if self.count > MAX_NODES:
                raise self.too_many(event)
            return anchor.node
        count, size, deepest = self.count, self.size, self.deepest
        event.anchor, self.deepest = None, depth
        node = self.node(event, depth)
        size = self.size - size + node.end - node.start
        self.anchors[name] = _Anchor(node, self.count - count, size, self.deepest - depth)
        self.deepest = max(deepest, self.deepest)
        return node

    def pairs(self, items: list[Node]) -> dict[str, tuple[Text, Node]]:
        pairs: dict[str, tuple[Text, Node]] = {}
        remaining = iter(items)
        for key in remaining:
            value = next(remaining)
            if not isinstance(key, Text):
                self.diagnostics.error(key.location, "a key must be text")
            elif key.value in pairs:
                hint = f"first given at {pairs[key.value][0].location}"
                self.diagnostics.error(key.location, f"duplicate key '{key.value}'", hint)
            else:
                pairs[key.value] = (key, value)
        if "<<" in pairs:
            self.merge(pairs, pairs.pop("<<")[1])
        return pairs

    def merge(self, pairs: dict[str, tuple[Text, Node]], merged: Node) -> None:
        for each in merged.items if isinstance(merged, Sequence) else [merged]:
            if isinstance(each, Mapping):
                pairs.update({key: pair for key, pair in each.pairs.items() if key not in pairs})
            else:
                self.diagnostics.error(each.location, "'<<' takes a mapping or a list of mappings")

    def reach(self, event: Any, depth: int) -> None:
        if depth > self.deepest:
            self.deepest = depth
        if depth > MAX_DEPTH:
            raise self.fault(event, TOO_DEEP)

    def too_many(self, event: Any) -> ReadError:
        limit = f"{MAX_NODES // 10**6} million nodes"
        return self.fault(event, f"the file exceeds the limit of {limit}, counted through aliases")

    def fault(self, event: Any, message: str, hint: str = "") -> ReadError:
        return ReadError(self.location(event), message, hint)

    def location(self, event: Any) -> Location:
        return Span(self.source, event.start_mark.index, event.end_mark.index).location
