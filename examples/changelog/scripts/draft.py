"""Write the subjects of the commits since the last tag to CHANGELOG.draft.md."""

import subprocess
from pathlib import Path


def git(*args: str) -> str:
    return subprocess.run(["git", *args], capture_output=True, text=True, check=False).stdout.strip()


tag = git("describe", "--tags", "--abbrev=0")
entries = git("log", "--no-merges", "--format=- %s", f"{tag}..HEAD" if tag else "HEAD")
Path("CHANGELOG.draft.md").write_text(f"## Unreleased\n\n{entries}\n")
