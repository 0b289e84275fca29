import pytest

from drive_stack.cli.main import main
from tests.recording.bags import SCENE, TEMPLATE


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """The folder of a run whose scenario file has since been deleted."""
    scene, out = tmp_path_factory.mktemp("given") / "pass.yaml", tmp_path_factory.mktemp("a run")
    scene.write_text(SCENE)
    assert main(["run", str(scene), *TEMPLATE, "--out", str(out)]) == 0
    scene.unlink()
    return out


@pytest.fixture
def command(capsys):
    def call(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return call


@pytest.fixture
def refusal(command):
    """Gives the one line of a command that must be refused."""

    def call(*words):
        code, out, err = command(*words)
        assert (code, out, err.count("\n")) == (2, "", 1), err
        return err

    return call
