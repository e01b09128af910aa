"""What the tests share. `./dev test-python` installs the kit and runs them."""

import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

CHECKOUT = Path(os.environ["PARITY16_CHECKOUT"])
IMPORTS = "from parity16_port import *\n"


class InFolder(unittest.TestCase):
    """Each test has an empty folder, in which it can write a port."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def port(self, source: str) -> list[str]:
        """Writes port.py, whose first line is the import, and gives its command."""
        self.write("port.py", IMPORTS + textwrap.dedent(source).lstrip("\n"))
        return [sys.executable, "port.py"]

    def run_here(self, command: list[str], text: str = "") -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            command, input=text, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300
        )
