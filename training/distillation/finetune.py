"""Run `spacy-srl train` as a project command, with arguments as weasel quotes them."""

from spacy_srl.cli.train import train
from training.command import run_command

if __name__ == "__main__":
    run_command(train)
