"""Every fenced block of the manual is tried, as it stands there. rules.py says how."""

import pytest
from pages import PAGES
from rules import try_block

BLOCKS = [block for page in PAGES for block in page.blocks]


@pytest.mark.parametrize("block", BLOCKS, ids=str)
def test_block(block, desk, record_property):
    record_property(str(block), try_block(block, desk))


def test_the_readme_needs_no_file_that_it_does_not_make(bare_desk):
    last = [block for block in BLOCKS if (block.page, block.language) == ("README.md", "sh")][-1]
    bare_desk.shell(last.before + last.text)
    assert list(bare_desk.folder.glob("*.html"))


def test_the_steps_of_deployment_need_only_the_application(bare_desk):
    steps = next(block for block in BLOCKS if block.page == "docs/deployment.md")
    assert bare_desk.shell(steps.text).count("sum = 1000000") == 2
