"""Reads the manual's pages, and parts their fenced blocks from their prose."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

_FENCED = re.compile(
    r"^ *(?P<fence>`{3,}|~{3,})(?P<language>[^\n]*)\n(?P<text>.*?)^ *(?P=fence) *$", re.M | re.S
)
_STRAY_FENCE = re.compile(r"^[ >]*(`{3}|~{3})", re.M)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    page: str = "page.md"
    line: int = 1  # of the first line of its text
    before: str = ""  # the page's earlier blocks in this language

    def __str__(self):
        return f"{self.page}:{self.line}"


@dataclass(frozen=True)
class Page:
    name: str  # from the root
    text: str

    def __str__(self):
        return self.name

    @property
    def prose(self):
        prose = _FENCED.sub("", self.text)
        assert not _STRAY_FENCE.search(prose), f"{self} has a fence that is unclosed, or in a quote"
        return prose

    @property
    def blocks(self):
        blocks = []
        for found in _FENCED.finditer(self.text):
            language, text = found["language"].strip(), textwrap.dedent(found["text"])
            line = 1 + self.text.count("\n", 0, found.start("text"))
            before = "".join(block.text for block in blocks if block.language == language)
            blocks.append(Block(language, text, self.name, line, before))
        return blocks


def read_page(file):
    return Page(str(file.relative_to(ROOT)), file.read_text(encoding="utf-8"))


PAGES = [
    read_page(file)
    for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md")
    for file in sorted(ROOT.glob(pattern))
]
