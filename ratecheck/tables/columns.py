"""Decide from a header which column holds what."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from ratecheck.tables import names
from ratecheck.tables.names import plain
from ratecheck.tables.options import MEASURES, RISKS, Options, Unclear

_LEAST_SIZE = 5  # in a heading; x1 and x2 are no sample sizes
_COMPANIONS = ("se", "low", "high", "sd", "coverage")  # each method has its own


class Missing(LookupError):
    """The header lacks a column. Perhaps another line is the header."""


@dataclass(frozen=True)
class Block:
    """The position of each column of one method; of one size too, if the heading gives that.

    A column's role is the name of its option, or in a summary "bias", or "mcse" for the risk's
    standard error.
    """

    positions: dict[str, int]
    method: str | None = None
    size: int | None = None

    @property
    def measure(self) -> str | None:
        return next((role for role in MEASURES if role in self.positions), None)


@dataclass(frozen=True)
class Plan:
    """A long table has one block, and a wide one has several."""

    blocks: list[Block]
    n: int | None
    by: list[int]

    @property
    def values(self) -> list[int]:
        return sorted({position for block in self.blocks for position in block.positions.values()})

    @property
    def labels(self) -> list[int]:
        """The columns whose spelling matters: 1.000 may be a size, and 01 a group."""
        return self.by if self.n is None else [self.n, *self.by]


@dataclass(frozen=True)
class TableRequest:
    """The options, and which claims the table must bear. With neither, it is only measured."""

    options: Options
    rate: bool = False
    level: bool = False

    def plan(self, header: Sequence[str]) -> Plan:
        return _Search(header, self).plan()


class _Search:
    """Takes the columns that the options name, and otherwise those with the usual names."""

    def __init__(self, header: Sequence[str], request: TableRequest) -> None:
        self.header, self.request, self.options = header, request, request.options
        self.spelt = [plain(name) for name in header]
        self.n = self.shared("n")

    def plan(self) -> Plan:
        blocks = self.named_measures() or self.usual_measures() or [Block({})]
        blocks = [self.completed(blocks, index) for index in range(len(blocks))]
        for block in blocks:
            self.require(block)
        if len({block.method for block in blocks}) == 1:
            blocks = [replace(block, method=None) for block in blocks]
        return Plan(blocks, self.n, [self.position(name) for name in self.options.names("by")])

    def find(self, name: str) -> int | None:
        """Prefer the exact spelling, since a table may have both n and N."""
        positions = [i for i, cell in enumerate(self.header) if cell.strip() == name]
        positions = positions or [i for i, cell in enumerate(self.spelt) if cell == plain(name)]
        if len(positions) > 1:
            raise ValueError(f"{len(positions)} columns are called {name!r}; rename all but one")
        return positions[0] if positions else None

    def position(self, name: str) -> int:
        if (position := self.find(name)) is None:
            raise Missing(f"the column {name!r}")
        return position

    def first(self, candidates: Sequence[str]) -> int | None:
        return next((p for name in candidates if (p := self.find(name)) is not None), None)

    def shared(self, role: str) -> int | None:
        """Return the position of a column that all methods share; None for a constant."""
        if role != "n" and self.options.constant(role) is not None:
            return None
        given = self.options.names(role)
        return self.position(given[0]) if given else self.first(names.USUAL[role])

    @property
    def has_truth(self) -> bool:
        return self.options.truth is not None or self.shared("truth") is not None

    def sizes(self, template: str) -> dict[int, int]:
        """Return the position of each size among headings such as ols_{n}."""
        before, _, after = (re.escape(plain(part)) for part in template.partition("{n}"))
        matches = (re.fullmatch(rf"{before} ?{names.SIZE} ?{after}", name) for name in self.spelt)
        found = [
            (int(re.sub("[ ,]", "", match[1])) * 10 ** int(match[2] or 0), position)
            for position, match in enumerate(matches)
            if match
        ]
        if len(dict(found)) < len(found) or any(size < _LEAST_SIZE for size, _ in found):
            return {}
        return dict(found)

    def usual_sizes(self) -> dict[int, int]:
        """Return the position of each size, if the headings are sizes and not a row of data."""
        numbers = [cell.strip() for cell in self.header if re.match(r"\s*[-+]?\.?\d", cell)]
        is_size = (re.fullmatch(names.SIZE, " ".join(cell.lower().split())) for cell in numbers)
        if self.n is not None or not all(is_size):
            return {}
        templates = (*names.USUAL_TEMPLATES, *["estimate{n}"] * self.has_truth)
        return next((found for each in templates if len(found := self.sizes(each)) > 1), {})

    def named_measures(self) -> list[Block]:
        blocks = []
        size_at = {position: size for size, position in self.usual_sizes().items()}
        for role in MEASURES:
            for name in self.options.names(role):
                measure = self.read_as(role, name)
                if "{n}" not in name:
                    size = size_at.get(position := self.position(name))
                    blocks.append(Block({measure: position}, None if size else name, size))
                elif sizes := self.sizes(name):
                    method = name.replace("{n}", "").strip(" ._=")
                    blocks += [Block({measure: p}, method, size) for size, p in sizes.items()]
                else:
                    raise Missing(f"columns such as {name.replace('{n}', '400')!r}")
        if len({tuple(block.positions.values()) for block in blocks}) < len(blocks):
            raise ValueError("a column is named twice; name each method's column once")
        return blocks

    def read_as(self, role: str, name: str) -> str:
        """Return what a column holds that was named for this role."""
        measure = names.measure_in(name) if role == "error" else role
        if measure == "mse" != role and (self.find(name) is not None or self.sizes(name)):
            raise Unclear(
                f"column {name!r} seems to hold squared errors, which fall twice as fast as errors "
                "do. With mse their root is judged; with mae, the column as it stands",
                {"error": None, "mse": self.options.names("error")},
                {"error": None, "mae": self.options.names("error")},
            )
        return measure

    def usual_measures(self) -> list[Block]:
        error, estimate = self.shared("error"), self.shared("estimate")
        if sizes := self.usual_sizes():
            role = "estimate" if self.has_truth else "error"
            return [Block({role: position}, size=size) for size, position in sizes.items()]
        if self.options.truth is not None:
            return [] if estimate is None else [Block({"estimate": estimate})]
        if error is not None:  # the estimate is kept, lest it contradict the error
            return [Block({"error": error} | ({} if estimate is None else {"estimate": estimate}))]
        sizes_of_errors = (self.usual_blocks(role) for role in RISKS)
        if estimate is not None and self.has_truth and self.shared("replications") is None:
            return [Block({"estimate": estimate})]
        if blocks := next(filter(None, sizes_of_errors), None):
            return blocks
        if estimate is not None and self.has_truth:
            return [Block({"estimate": estimate})]
        bias = self.first(names.USUAL["bias"])
        return [] if bias is None else [Block({"error": bias})]

    def usual_blocks(self, role: str) -> list[Block]:
        """Return the column of this measure, or one for each method as in SimDesign's RMSE.ols."""
        if (position := self.shared(role)) is not None:
            return [Block({role: position})]
        if self.n is None:
            return [Block({role: p}, size=n) for n, p in self.sizes(role + "{n}").items()]
        return [
            Block({role: position}, self.header[position].strip())
            for position, words in enumerate(map(str.split, self.spelt))
            if role in words[:1] + words[-1:] and not {"se", "mcse", "sd"} & set(words)
        ]

    def completed(self, blocks: list[Block], index: int) -> Block:
        """Return a block with the columns that go with its measure."""
        block = blocks[index]
        positions: dict[str, int | None] = dict(self.usual_companions(block, len(blocks) == 1))
        methods = list(dict.fromkeys(each.method for each in blocks))
        for role in _COMPANIONS:
            if not (given := self.options.names(role)):
                continue
            if len(given) != len(methods):
                raise ValueError(
                    f"{len(methods)} methods need {len(methods)} columns for {role}, got {given}"
                )
            name = given[methods.index(block.method)]
            sized = self.sizes(name).get(block.size or 0) if "{n}" in name else None
            positions[role] = self.position(name) if sized is None else sized
        if {"estimate", "low"} & (positions.keys() | block.positions.keys()):
            positions["truth"] = self.shared("truth")
        found = {role: position for role, position in positions.items() if position is not None}
        return replace(block, positions=block.positions | found)

    def usual_companions(self, block: Block, is_alone: bool) -> Iterator[tuple[str, int | None]]:
        yield "replications", self.shared("replications")
        roles = ["sd"] if block.measure in ("error", "estimate") else []
        if block.measure in RISKS:
            name = self.spelt[block.positions[block.measure]]
            errors = [(f"{name} {word}", f"{word} {name}") for word in names.MONTE_CARLO_ERROR]
            yield "mcse", self.first([*chain(*errors), *["mcse"] * is_alone])
            if block.measure != "mae" and (bias := re.sub(r"\br?mse\b", "bias", name)) != name:
                yield "bias", self.find(bias)
        is_named = self.options.se or self.options.low or self.options.coverage
        if not is_named and (self.request.level or not self.request.rate):
            has_ends = self.has_truth and None not in (self.shared("low"), self.shared("high"))
            has_se = block.measure in ("error", "estimate") and self.shared("se") is not None
            roles += ["low", "high"] if has_ends else ["se"] if has_se else []
            roles += ["coverage"]
        for role in roles if is_alone else ():
            yield role, self.first(names.USUAL[role])

    def require(self, block: Block) -> None:
        roles, request = block.positions.keys(), self.request
        if ("low" in roles) != ("high" in roles):
            raise ValueError("an interval has two ends; name both low and high")
        if ("low" in roles or block.measure == "estimate") and not self.has_truth:
            raise Missing("the column 'truth', for which the option truth may give a number")
        if request.rate and self.n is None and block.size is None:
            raise Missing("the column 'n', or a column for each size")
        has_wald = "se" in roles and block.measure is not None
        if request.level and not (has_wald or {"low", "coverage"} & roles):
            raise Missing("the columns 'low', 'high' and 'truth'; 'error' and 'se'; or 'coverage'")
        if block.measure is None and (request.rate or not (request.level or "low" in roles)):
            raise Missing("the column 'error', or 'estimate' and 'truth', or 'rmse'")
