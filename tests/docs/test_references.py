"""What the manual points at exists."""

import re

import pytest

from drive_stack.datasets.synthetic.scenario_file import BUILT_IN
from tests.docs.manual import PAGES, ROOT, code_spans, prose, read

FOLDERS = "benchmarks|config|docs|drive_stack|planners|ros2_ws/src|schedulingdsl|tests"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    """Each relative link's file and anchor."""
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page.resolve(), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@each_page
def test_links_resolve(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


@each_page
def test_the_files_that_are_named_exist(page):
    paths = re.findall(rf"(?<=[\s`=])(?:{FOLDERS})/[\w/.]*\w", read(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = ROOT / "README.md"
    reached = {readme.resolve(), *(path for path, _ in links(readme))}
    assert [page.name for page in PAGES if page.resolve() not in reached] == []


def test_every_built_in_scenario_is_listed():
    assert set(BUILT_IN) <= set(code_spans(ROOT / "docs/scenarios.md"))
