import os
import shutil
from pathlib import Path

import pytest

from cellsleuth.cli import main
from cellsleuth.eval.dataset import read_dataset

ROOT = Path(__file__).parents[1]


def require(present, what):
    """A user may lack an outside part. CI may not."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def development_data():
    folder = Path(os.environ.get("CELLSLEUTH_TEST_DATA", ROOT.parent / "shared" / "data"))
    require(folder.is_dir(), "the development data: set CELLSLEUTH_TEST_DATA")
    return folder


@pytest.fixture
def cli(capsys):
    """Runs a command, and returns its exit code, standard output and standard error."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def telelogs(development_data):
    folder = development_data / "telelogs"
    return read_dataset(folder / "questions.csv", folder / "targets.csv")


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    out = tmp_path_factory.mktemp("export") / "shipped"
    assert main(["export", "--out", str(out)]) == 0
    yield out
    shutil.rmtree(out)


@pytest.fixture(scope="session")
def llama_url(exported):
    from tests.support.servers import llama_server

    with llama_server(exported / "model.gguf") as url:
        yield url
