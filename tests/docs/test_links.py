"""Every relative link of the manual leads to a file, and every anchor to a heading."""

import re
from collections import Counter

import pytest
from pages import PAGES, ROOT, Page, read_page


def anchors(page):
    """As GitHub makes them."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.+)", page.prose, re.M):
        anchor = re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def targets(page):
    prose = re.sub(r"`[^`]*`", "code", page.prose)
    return re.findall(r"\]\(([^) ]*)", prose) + re.findall(r"^\[[^]]+\]: +(\S+)", prose, re.M)


def resolves(target, page):
    name, _, anchor = target.partition("#")
    file = ((ROOT / page.name).parent / name).resolve()
    if name and not (file.exists() and file.is_relative_to(ROOT)):
        return False
    return not anchor or anchor in anchors(read_page(file) if name else page)


def broken_links(page):
    return [
        target for target in targets(page) if "://" not in target and not resolves(target, page)
    ]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_the_readme_leads_to_every_page_of_docs():
    linked = {target.partition("#")[0] for target in targets(read_page(ROOT / "README.md"))}
    assert {page.name for page in PAGES if page.name.startswith("docs/")} <= linked


def test_broken_links_are_found():
    sound = ["#2-a-heading", "#2-a-heading-1", "../README.md#redux", "images", "https://a.invalid"]
    broken = ["#nothing", "#a-comment", "../README.md#nothing", "nothing.md", "../.."]
    headings = "# 2. A `heading`\n## 2. A heading\n```sh\n# a comment\n```\n"
    links = " ".join(f"[text]({target})" for target in sound + broken)
    assert broken_links(Page("docs/page.md", headings + links)) == broken
