"""Run `spacy-srl package` as a project command, with arguments as weasel quotes them."""

from spacy_srl.cli.package import package
from training.command import run_command

if __name__ == "__main__":
    run_command(package)
