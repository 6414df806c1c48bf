"""A mutate adapter for Python: swaps operators, and changes integers and booleans."""

import ast
import codecs
import itertools
import json
import re
import sys
from collections.abc import Iterator
from typing import Any

# For each operator: its family, its text, and what it becomes.
SWAPS: dict[type[ast.AST], tuple[str, str, str]] = {
    ast.Add: ("arithmetic", "+", "-"),
    ast.Sub: ("arithmetic", "-", "+"),
    ast.Mult: ("arithmetic", "*", "/"),
    ast.Div: ("arithmetic", "/", "*"),
    ast.Lt: ("comparison", "<", "<="),
    ast.LtE: ("comparison", "<=", "<"),
    ast.Gt: ("comparison", ">", ">="),
    ast.GtE: ("comparison", ">=", ">"),
    ast.Eq: ("comparison", "==", "!="),
    ast.NotEq: ("comparison", "!=", "=="),
    ast.And: ("logical", "and", "or"),
    ast.Or: ("logical", "or", "and"),
}

# The start, the end, the replacement and the family.
Edit = tuple[int, int, str, str]


class Source:
    """A file's bytes. The protocol counts from the file's start, and `ast` from each line's."""

    def __init__(self, text: str) -> None:
        self.data = text.encode()
        code = self.data.removeprefix(codecs.BOM_UTF8)
        self.tree = ast.parse(code.decode())
        lengths = map(len, code.splitlines(keepends=True))
        self.line_starts = list(itertools.accumulate(lengths, initial=len(self.data) - len(code)))

    def span(self, node: ast.expr) -> tuple[int, int]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self.line_starts[node.lineno - 1] + node.col_offset
        return start, self.line_starts[node.end_lineno - 1] + node.end_col_offset

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            other = not node.value if isinstance(node.value, bool) else node.value + 1
            yield *self.span(node), repr(other), "constant"
        for left, operator, right in operations(node):
            if type(operator) in SWAPS:
                family, old, new = SWAPS[type(operator)]
                after = self.span(left)[1]
                between = self.data[after : self.span(right)[0]]
                no_comments = re.sub(rb"#.*", lambda comment: b" " * len(comment[0]), between)
                start = after + no_comments.index(old.encode())
                yield start, start + len(old), new, family

    def mutants(self, node: ast.AST, names: list[str]) -> Iterator[dict[str, Any]]:
        for start, end, replacement, family in self.edits(node):
            yield {
                "start": start,
                "end": end,
                "replacement": replacement,
                "operator": family,
                "function": ".".join(names) or None,
                "identity": f"{replacement} in {ast.unparse(node)}",
            }
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names = [*names, node.name]
        # Before Python 3.12, positions inside an f-string are not reliable.
        if not isinstance(node, ast.JoinedStr):
            for child in ast.iter_child_nodes(node):
                yield from self.mutants(child, names)


def operations(node: ast.AST) -> list[tuple[ast.expr, ast.AST, ast.expr]]:
    match node:
        case ast.BinOp(left, operator, right):
            return [(left, operator, right)]
        case ast.Compare(left, operators, rights):
            return list(zip([left, *rights], operators, rights, strict=False))
        case ast.BoolOp(operator, values):
            return [(left, operator, right) for left, right in itertools.pairwise(values)]
    return []


def answer(path: str, text: str) -> dict[str, Any]:
    try:
        source = Source(text)
    except SyntaxError as error:
        return {"path": path, "error": {"line": error.lineno or 1, "message": error.msg}}
    return {"path": path, "mutants": list(source.mutants(source.tree, []))}


if __name__ == "__main__":
    files = json.load(sys.stdin.buffer)["files"]
    json.dump({"version": 1, "files": [answer(f["path"], f["text"]) for f in files]}, sys.stdout)
