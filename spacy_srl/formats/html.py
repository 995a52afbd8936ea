"""Rendering of frames as a self-contained HTML page."""

from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

from spacy.tokens import Doc, Span

from spacy_srl.annotations.accessors import Selection, iter_merged_doclikes
from spacy_srl.annotations.doc_conversion import get_passages
from spacy_srl.annotations.frames import Frame
from spacy_srl.core.trees import Tree
from spacy_srl.events.doc_index import get_doc_index
from spacy_srl.events.entities import EntityResolver
from spacy_srl.events.extraction import SentenceEvents, get_status_labels, iter_sentence_events
from spacy_srl.formats.palette import get_role_color
from spacy_srl.storage.clusters import CharRange
from spacy_srl.storage.trees import iter_span_trees
from spacy_srl.syntax.names import split_words

_STYLE = f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>"
_DOCUMENT_START = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>Semantic roles</title>'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta name="color-scheme" content="light dark"><body style="margin:0">'
)
_DOCUMENT_END = "</body></html>\n"
PAGE_START = f'{_DOCUMENT_START}{_STYLE}<div class="srl">\n'
PAGE_END = f"</div>{_DOCUMENT_END}"


class Page(str):
    """The source of an HTML page. Jupyter displays it inline."""

    def _repr_html_(self) -> str:
        return self.removeprefix(_DOCUMENT_START).removesuffix(_DOCUMENT_END)


def _get_linked_entities(
    sentence_events: Iterable[SentenceEvents], resolver: EntityResolver
) -> dict[CharRange, str]:
    """Map the range of each argument in `sentence_events` to its entity, if its text lacks that."""
    entity_by_range = {}
    for sentence, events in sentence_events:
        arguments = (argument for frame in sentence.frames for argument in frame.arguments)
        for start, end in {(argument.start, argument.end) for argument in arguments}:
            entity = resolver.get_entity(sentence, events, start, end)
            if entity and not set(split_words(entity)) <= set(
                split_words(sentence.get_text(start, end))
            ):
                entity_by_range[sentence.get_char_range(start, end)] = entity
    return entity_by_range


def _render_span(text: str, role: str, caption: str, entity: str | None = None) -> str:
    """Return the box that shows `text` and any `entity`, with `role` and `caption` below it."""
    entity_html = f' <bdi class="entity">= {escape(entity)}</bdi>' if entity else ""
    css_class = "predicate" if role == "V" else "modifier" if "ARGM" in role else "core"
    return (
        f'<span class="part {css_class}" style="--role:{get_role_color(role).css}">'
        f"<bdi>{escape(text)}</bdi>{entity_html}"
        f"<small><b>{escape(role)}</b> {escape(caption)}</small></span>"
    )


def _render_frame(
    frame: Frame, status_label: str | None, entity_by_range: Mapping[CharRange, str]
) -> str:
    """Return the row for `frame`, with `status_label` as a badge next to the roleset."""
    boxes = [
        (
            argument.span.start,
            _render_span(
                argument.text,
                argument.role,
                f"{argument.name} {argument.score:.2f}",
                entity_by_range.get((argument.span.start_char, argument.span.end_char)),
            ),
        )
        for argument in frame.arguments
    ]
    predicate_caption = f"{frame.kind} {frame.score:.2f}"
    boxes.append((frame.predicate.i, _render_span(frame.predicate.text, "V", predicate_caption)))
    boxes += [(token.i, _render_span(token.text, "V", "particle")) for token in frame.particles]
    badge = f'<b class="standing">{escape(status_label)}</b>' if status_label else ""
    return (
        f'<div class="frame"><span class="roleset">{escape(frame.roleset)}{badge}</span>'
        f'<div class="parts">{" ".join(box for _, box in sorted(boxes))}</div></div>\n'
    )


def _render_tree(tree: Tree) -> str:
    """Return `tree` as nested elements."""
    leaves = zip(tree.words, tree.tags, *tree.get_brackets(), strict=True)
    nodes = (
        "".join(f'<div class="node"><small><b>{escape(label)}</b></small><div>' for label in labels)
        + f'<span class="node"><small>{escape(tag)}</small><bdi>{escape(word)}</bdi></span>'
        + "</div></div>" * closing_count
        for word, tag, labels, closing_count in leaves
    )
    return f'<div class="tree">{"".join(nodes)}</div>\n'


def render_sections(doclike: Doc | Span, *, include_trees: bool = False, title: str = "") -> str:
    """Return one `<section>` per sentence of `doclike`, after `title` if it is not empty."""
    fragments = [f'<p class="source">{escape(title)}</p>'] if title else []
    index = get_doc_index(doclike)
    sentence_events = list(iter_sentence_events(doclike, index))
    status_labels = get_status_labels(sentence_events)
    entity_by_range = _get_linked_entities(sentence_events, index.get_component(EntityResolver))
    for span, frames in get_passages(doclike):
        fragments.append(f'<section><p dir="auto">{escape(span.text)}</p>\n')
        fragments += [
            _render_frame(frame, status_labels.get(frame.predicate.idx), entity_by_range)
            for frame in frames
        ]
        if include_trees:
            fragments += [_render_tree(tree) for _, _, tree, _ in iter_span_trees(span)]
        fragments.append("</section>\n")
    return "".join(fragments)


def render(docs: Selection, *, tree: bool = False) -> Page:
    """Render frames as an HTML page, with one row per predicate under each sentence.

    An argument that refers to an entity named elsewhere is followed by that entity.

    Args:
        docs: A labeled Doc, a span, a frame or an event, or an iterable of these.
        tree: Whether to draw the parse tree of each sentence too.

    Returns:
        The source of the page, as a string that Jupyter displays inline.

    Raises:
        SrlError: If `docs` is not labeled.
    """
    body = "".join(
        render_sections(doclike, include_trees=tree) for doclike in iter_merged_doclikes(docs)
    )
    return Page(PAGE_START + body + PAGE_END)
