"""Run the README's two commands for this system, as typed, in the current directory."""

import re
import subprocess
import sys
from pathlib import Path

_LANGUAGE = "bat" if sys.platform == "win32" else "console"
_EXPECTED_ROLE = re.compile(rb"ARG2 +recipient +[\d.]+ +the farmer")


def main() -> None:
    readme = Path("README.md").read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{_LANGUAGE}\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)
    label_command, test_command = "".join(blocks).splitlines()

    print(f"$ {label_command}", flush=True)
    result = subprocess.run(label_command, shell=True, stdout=subprocess.PIPE)
    sys.stdout.buffer.write(result.stdout)
    if result.returncode or not _EXPECTED_ROLE.search(result.stdout):
        sys.exit("The README's first command did not label its sentence.")

    print(f"$ {test_command}", flush=True)
    if subprocess.run(test_command, shell=True).returncode:
        sys.exit("The README's second command failed.")


if __name__ == "__main__":
    main()
