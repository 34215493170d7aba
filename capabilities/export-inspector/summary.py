"""Counts what an export holds."""

from collections import Counter

from report import EXAMPLES
from serialized import inner_damage, read_field
from wxr import Element, Export

# These keep memory and the answer small, even if every record has its own meta key or post type.
_MAX_NAMES = 5000
_MAX_LISTED = 50
_SITE = {"title": "title", "wp:base_blog_url": "url", "wp:wxr_version": "wxr_version"}
_COUNTED = {"item": "items", "wp:author": "authors", "wp:comment": "comments"}
# The taxonomy of each element that holds a term, and its field for the slug.
_TERMS = {
    "wp:category": ("category", "wp:category_nicename"),
    "wp:tag": ("post_tag", "wp:tag_slug"),
    "wp:term": ("", "wp:term_slug"),
}
_GROUPED = {"wp:post_type": "post_types", "wp:status": "statuses", "wp:meta_key": "meta_keys"}


def summarize(export: Export) -> dict[str, object]:
    site: dict[str, str] = {}
    counts = dict.fromkeys([*_COUNTED.values(), "serialized_values", "damaged_values"], 0)
    groups: dict[str, Counter[str]] = {group: Counter() for group in _GROUPED.values()}
    damaged: list[dict[str, str]] = []
    # WordPress may export a category or tag twice, the second time as a wp:term.
    terms: set[str] = set()

    def count(element: Element) -> None:
        if element.name in _COUNTED:
            counts[_COUNTED[element.name]] += 1
        elif element.name in _TERMS:
            terms.add(_term_key(export, element))

    for field in export.fields(on_record=count):
        name = field.name
        if name in _SITE and field.parent and field.parent.name == "channel":
            site.setdefault(_SITE[name], export.label(field.start, field.end))
        elif name in _GROUPED:
            group, label = groups[_GROUPED[name]], export.label(field.start, field.end)
            group[label if label in group or len(group) < _MAX_NAMES else "(others)"] += 1
        if value := read_field(export.data, field.start, field.end):
            counts["serialized_values"] += 1
            if damage := value.damage or inner_damage(value.data, 0, len(value.data)):
                counts["damaged_values"] += 1
                if len(damaged) < EXAMPLES:
                    damaged.append(export.place(field)._asdict() | {"problem": damage})
        del value
    totals = {"items": counts.pop("items"), "meta_values": groups["meta_keys"].total()}
    commonest = {name: dict(group.most_common(_MAX_LISTED)) for name, group in groups.items()}
    return {"site": site, **totals, "terms": len(terms), **counts, **commonest, "damaged": damaged}


def _term_key(export: Export, term: Element) -> str:
    """An id is unique only within a taxonomy. Old exports, and some tools' files, have no ids."""
    taxonomy, slug_field = _TERMS[term.name]
    taxonomy = taxonomy or export.text(term, "wp:term_taxonomy")
    if number := export.text(term, "wp:term_id").lstrip("0"):
        return f"{taxonomy} id {number}"
    slug = export.text(term, slug_field)
    return f"{taxonomy} slug {slug}" if slug else f"at {term.start}"
