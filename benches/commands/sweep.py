"""Says how much of the logic in a repository's last commits `mutate list` shows a mutant for.

A changed line is logic if its text has a call, an operator or a branch, and is no declaration. That
test shares nothing with mutate's parsers. Only lines that mutate lists as no part of the product
(tests, comments, markup, examples) or as needless (logging, wording, settings) are taken on its
word, and the needless ones are counted.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from benches.arguments import add_binary_and_work
from benches.git import check_out, clone, commits
from benches.reports import Report, mutate

LOGIC = re.compile(
    r"[\w!?>]\(|\.[a-z_]\w*[?!]?(\s|$)|\s([-+*/%&|^]|[<>=!]=?|&&|\|\||<<|>>)=?\s"
    r"|\b(if|unless|while|until|match|when|return|break|continue|next|raise|yield)\b|<%="
)
DECLARATION = re.compile(
    r"(pub(\(\w+\))? |async |unsafe |const (?=fn|unsafe)|default )*"
    r"(fn|use|mod|impl|struct|enum|trait|type|where|macro_rules!|def|class|module)\b"
    r"|#!?\[|(pub(\(\w+\))? )?[\w']+: [A-Z&'?][^.]*$|\) ->|[A-Z][\w:]*\([\w<>&', ]*\),?$"
    r"|(pub(\(\w+\))? )?\w+: (bool|[uif]\d+|usize),$|(not|any|all)\(|\w+ = \"\"\)*,?$|#|(end|[}\]])\.freeze"
    r"|[A-Z][\w:]*(\([\w(), .]*\))? => \{$"
    r"|(include|extend|attr_\w+|has_many|has_one|belongs_to|delegate|helper\w*|private)\b"
)
OUTSIDE = re.compile("test code|comment|text|markup|example|benchmark|fuzz|schema|binstub|template")
NEEDLESS = re.compile(
    "logging|wording|setting|require|debug|hint|format string|version|platform|cannot happen"
    "|migration|vendored|generated|build script|base's|metrics|pause|signature"
)


def is_logic(line: str) -> bool:
    code = re.sub(r'"[^"#]*"', '""', line).strip()
    return bool(LOGIC.search(code)) and not DECLARATION.match(code)


def lines_of_logic(report: Report, copy: Path) -> list[tuple[str, str]]:
    """Each as what became of it, and its place and text."""
    fates = {(m["path"], m["line"]): "mutated" for m in report["mutants"]}
    for skip in report["skipped"]:
        fates |= {(skip["path"], line): skip["why"] for line in skip["lines"]}
    fates = {place: fate for place, fate in fates.items() if not OUTSIDE.search(fate)}
    texts = {path: (copy / path).read_text(errors="replace").split("\n") for path, _ in fates}
    return [
        (fate, f"{path}:{line}: {texts[path][line - 1].strip()}")
        for (path, line), fate in fates.items()
        if is_logic(texts[path][line - 1])
    ]


def sweep(options: argparse.Namespace, repository: Path) -> None:
    copy = clone(repository, options.work)
    count = Counter[str]()
    for commit in commits(repository, options.commits):
        check_out(copy, commit)
        report = mutate(options.binary, copy, "list", "--accept-policy-change")
        if report["blocked"]:
            print(f"{commit:.10} is blocked: {report['blocked'][0]['message']}")
            count["blocked"] += 1
            continue
        lines = lines_of_logic(report, copy)
        logic = [(fate, text) for fate, text in lines if not NEEDLESS.search(fate)]
        count["needless"] += len(lines) - len(logic)
        count["commits"] += bool(logic)
        count["commits with a mutant"] += bool(logic and report["mutants"])
        count["lines"] += len(logic)
        count["own"] += sum(fate == "mutated" for fate, _ in logic)
        count["within"] += sum(fate.startswith("within") for fate, _ in logic)
        for fate, text in logic:
            if options.verbose and fate != "mutated":
                print(f"{commit:.10} {'' if report['mutants'] else 'NONE '}[{fate}] {text}")
    lines_count = max(count["lines"], 1)
    print(
        f"{repository.name}: a mutant in {count['commits with a mutant']} of {count['commits']}",
        f"commits that change logic; on {count['own']} of {count['lines']} lines",
        f"({count['own'] / lines_count:.1%}), and over {count['within']} more",
        f"({(count['own'] + count['within']) / lines_count:.1%});",
        f"{count['needless']} needless lines; {count['blocked']} commits blocked",
        flush=True,
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary_and_work(parser)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=100, help="how many of each")
    parser.add_argument("--verbose", action="store_true", help="print each line with no mutant")


def run(options: argparse.Namespace) -> None:
    for repository in options.repositories:
        sweep(options, repository)
