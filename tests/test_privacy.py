import os
import subprocess
import sys

import pytest

from tests.helpers import EXAMPLE, ROOT

pytestmark = pytest.mark.slow

TELEMETRY_VARIABLE = "ORT_DISABLE_TELEMETRY"


@pytest.fixture
def home_directory(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def run_python(home_directory, *arguments, **variables):
    """Run Python with a clean environment: ONNX Runtime disables telemetry if it detects CI."""
    inherited_names = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")
    home_names = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
    environment = {name: os.environ[name] for name in inherited_names if name in os.environ}
    environment |= dict.fromkeys(home_names, str(home_directory))
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=ROOT, env=environment | variables, text=True)


@pytest.mark.parametrize("process_count", ["1", "2"])
def test_label_command_writes_nothing_to_home_directory(home_directory, process_count):
    arguments = ["-m", "spacy_srl", "label", "-t", EXAMPLE, "-j", process_count]
    assert "lend.01" in run_python(home_directory, *arguments)
    assert list(home_directory.rglob("*")) == []


def test_saved_pipeline_in_new_process_uses_neither_home_directory_nor_network(
    home_directory, nlp, tmp_path
):
    nlp.to_disk(tmp_path / "saved")
    program = f"""
import sys, spacy
network_events = ("socket.connect", "socket.getaddrinfo", "socket.sendto")
sys.addaudithook(lambda event, _: event in network_events and print(event))
print(spacy.load(sys.argv[1])({EXAMPLE!r})._.srl[0].roleset)
"""
    assert run_python(home_directory, "-c", program, str(tmp_path / "saved")) == "lend.01\n"
    assert list(home_directory.rglob("*")) == []


@pytest.mark.parametrize(
    ("variables", "expected"), [({}, "1 True\n"), ({TELEMETRY_VARIABLE: "0"}, "0 False\n")]
)
def test_import_disables_telemetry_of_loaded_runtime_unless_user_opts_in(
    home_directory, variables, expected
):
    program = f"""
import os, sys, unittest.mock
runtime = sys.modules["onnxruntime"] = unittest.mock.Mock()
import spacy_srl.ml.neural.onnx_session
print(os.environ[{TELEMETRY_VARIABLE!r}], runtime.disable_telemetry_events.called)
"""
    assert run_python(home_directory, "-c", program, **variables) == expected
