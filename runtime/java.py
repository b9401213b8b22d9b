"""The Java that H2O runs on."""

import re
import shutil
import subprocess
from pathlib import Path

from airproof.runtime.conda import Environment

MANAGED_JAVA = Environment("java", "Java", ("openjdk 17.*",))
VERSIONS_THAT_H2O_SUPPORTS = range(8, 18)


def java_program() -> Path:
    """The system's Java where H2O supports it, otherwise the managed one."""
    return system_java() or MANAGED_JAVA.ensure() / "lib" / "jvm" / "bin" / "java"


def system_java() -> Path | None:
    if (program := shutil.which("java")) is None:
        return None
    banner = subprocess.run([program, "-version"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', banner)
    return Path(program) if version and int(version[1]) in VERSIONS_THAT_H2O_SUPPORTS else None
