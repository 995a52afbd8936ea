import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, import_or_skip
from tests.training import tiny_corpus

TRAINING_MODULES = ("torch", "transformers", "onnx", "sklearn")


class Project:
    """A copy of the spaCy project in `directory`, with a separate cache."""

    def __init__(self, directory):
        self.directory = directory
        self.output_directory = directory / "output"
        self.cache_directory = directory / "cache"
        self.environment = os.environ | {
            "SPACY_SRL_CACHE": str(self.cache_directory),
            "OMP_NUM_THREADS": "1",
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        }

    def run_python(self, *arguments, expect_success=True):
        """Run Python with `arguments` in the project directory. Return stdout and stderr."""
        command = [sys.executable, "-B", *map(str, arguments)]
        result = subprocess.run(
            command, cwd=self.directory, env=self.environment, capture_output=True, text=True
        )
        succeeded = result.returncode == 0
        assert succeeded == expect_success, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout + result.stderr

    def run_command(self, name, **variables):
        """Run the command or workflow `name` of project.yml, with `variables` as its vars."""
        variables.setdefault("workers", "1")
        variables |= {
            "archives": "my archives",
            "checksums": "checksums.json",
            "configs": "configs",
        }
        options = [part for key, value in variables.items() for part in (f"--vars.{key}", value)]
        return self.run_python("-m", "spacy", "project", "run", name, ".", *options)


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A project in which the `train` and `finished` workflows have run on a tiny corpus."""
    for module_name in TRAINING_MODULES:
        import_or_skip(module_name)

    directory = tmp_path_factory.mktemp("project")
    shutil.copy(ROOT / "project.yml", directory)
    for name in ("training", "spacy_srl"):
        shutil.copytree(ROOT / name, directory / name)
    tiny_corpus.write_archives(directory / "my archives")
    tiny_corpus.write_encoder(directory / "encoder")
    tiny_corpus.write_configs(
        ROOT / "training/configs", directory / "configs", directory / "encoder"
    )
    project = Project(directory)
    project.run_python(
        "-m", "training.corpora.verify", "my archives", "checksums.json", "pinned", "--pin"
    )
    project.run_command("train")
    project.run_command("finished", base="output/neural")
    return project
