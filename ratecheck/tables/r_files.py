"""Read R's own files with the package rdata."""

from dataclasses import replace
from pathlib import Path

from rdata.conversion import convert
from rdata.parser import RObject, RObjectType, parse_file

_CODE = {"CLO", "ENV", "LANG", "BCODE", "PROM", "S4", "EXTPTR"}


def read_objects(path: Path) -> dict[str, object]:
    """Return the objects of a workspace, the parts of a named list, or else the one object."""
    parsed = parse_file(path, extension=".rds" if path.suffix.lower() == ".rds" else ".rda")
    found = convert(replace(parsed, object=_without_code(parsed.object)))
    return found if isinstance(found, dict) else {path.stem: found}


def _without_code(node: RObject) -> RObject:
    """Put NULL for functions and the like. SimDesign saves some, and rdata cannot convert all."""
    if (node.referenced_object or node).info.type.name in _CODE:
        return RObject(replace(node.info, type=RObjectType.NILVALUE, object=False), None, None)
    if node.attributes:
        node.attributes = _without_code(node.attributes)
    if node.info.type in (RObjectType.LIST, RObjectType.VEC):
        node.value = [_without_code(part) for part in node.value]
    return node
