"""Export of a summary's triples as a GraphML graph."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TextIO
from xml.sax.saxutils import escape, quoteattr

_INVALID_XML_CHARACTERS = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_GRAPHML_TYPE_BY_SQL_TYPE = {"BIGINT": "long", "DOUBLE": "double", "BOOLEAN": "boolean"}


def _format_value(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return _INVALID_XML_CHARACTERS.sub("\ufffd", text)


class _ElementWriter:
    """Writes the nodes or edges of a graph. `type_by_attribute` has their attributes' SQL types."""

    def __init__(self, file: TextIO, tag: str, type_by_attribute: Mapping[str, str]) -> None:
        self._file, self._tag = file, tag
        self._id_by_attribute = {name: f"{tag}{i}" for i, name in enumerate(type_by_attribute)}
        for name, key_id in self._id_by_attribute.items():
            graphml_type = _GRAPHML_TYPE_BY_SQL_TYPE.get(type_by_attribute[name], "string")
            file.write(
                f'<key id="{key_id}" for="{tag}" attr.name={quoteattr(_format_value(name))} '
                f'attr.type="{graphml_type}"/>\n'
            )

    def write_element(self, row: Mapping[str, Any], **references: str) -> None:
        """Write the element whose XML attributes are `references` and whose data is in `row`."""
        attributes = "".join(
            f" {name}={quoteattr(_format_value(value))}" for name, value in references.items()
        )
        data = "".join(
            f'<data key="{key_id}">{escape(_format_value(row[name]))}</data>'
            for name, key_id in self._id_by_attribute.items()
            if row[name] is not None
        )
        self._file.write(f"<{self._tag}{attributes}>{data}</{self._tag}>\n")


def write_graphml(
    file: TextIO,
    actors: Iterable[Mapping[str, Any]],
    actor_types: Mapping[str, str],
    triples: Iterable[Mapping[str, Any]],
    triple_types: Mapping[str, str],
) -> None:
    """Write a node for each of `actors`, and an edge for each triple with both participants.

    `actor_types` and `triple_types` give the SQL type of each column. Gephi reads the attributes
    `label` and `weight`. The rows are streamed, whereas networkx would hold the whole graph.
    """
    file.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    )
    node_types = {name: type_ for name, type_ in actor_types.items() if name != "actor"}
    edge_types = {
        name: type_ for name, type_ in triple_types.items() if name not in ("subject", "object")
    }
    nodes = _ElementWriter(file, "node", {"label": "VARCHAR"} | node_types)
    edges = _ElementWriter(file, "edge", {"label": "VARCHAR", "weight": "DOUBLE"} | edge_types)
    file.write('<graph edgedefault="directed">\n')
    for row in actors:
        if row["subject_count"] or row["object_count"]:
            nodes.write_element({"label": row["actor"], **row}, id=row["actor"])
    for row in triples:
        if row["subject"] and row["object"]:
            cells = {"label": row["lemma"], "weight": row["count"], **row}
            edges.write_element(cells, source=row["subject"], target=row["object"])
    file.write("</graph>\n</graphml>\n")
