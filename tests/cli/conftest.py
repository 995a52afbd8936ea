import pytest
from typer.testing import CliRunner

from spacy_srl.cli.main import app


@pytest.fixture
def run_cli(tmp_path, monkeypatch):
    """Change to `tmp_path`, and return a function that runs the CLI and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def invoke_app(*arguments, exit_code=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return invoke_app
