import shutil

import pytest

from drive_stack.cli.main import main
from tests.report.runs import CLOSING, SCRIPT


@pytest.fixture(scope="session")
def scripted(tmp_path_factory):
    """The folder of a run whose scenario and script files have since been deleted."""
    given, out = tmp_path_factory.mktemp("given"), tmp_path_factory.mktemp("a run")
    (given / "closing.yaml").write_text(CLOSING)
    (given / "script").write_text(SCRIPT)
    words = ["run", given / "closing.yaml", "--script", given / "script", "--cruise", "hold"]
    assert main([*map(str, words), "--out", str(out)]) == 0
    shutil.rmtree(given)
    return out


@pytest.fixture
def command(capsys):
    def call(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return call


@pytest.fixture
def page(browser):
    """Fails the test if a page logs anything, opens a dialog or loads more than itself."""
    page, trouble = browser.new_page(viewport={"width": 1366, "height": 768}, offline=True), []
    for event in ("console", "pageerror"):
        page.on(event, lambda message: trouble.append(str(message)))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    yield page
    page.close()
    assert not trouble
