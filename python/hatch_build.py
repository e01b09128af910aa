"""Builds the crate borland-c of this checkout into the wheel."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = "libborland_c.so"


class BorlandHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("cargo"):
            raise OSError("the package borland is built with cargo, which is not on PATH")
        self.folder = tempfile.TemporaryDirectory()
        cargo = ["cargo", "build", "--release", "--locked", "--target-dir", self.folder.name]
        subprocess.run(cargo, cwd=Path(self.root).parent / "crates/borland-c", check=True)
        build_data["force_include"][f"{self.folder.name}/release/{LIBRARY}"] = f"borland/{LIBRARY}"
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
