"""The hooks of PEP 517. They need only CMake, so pip can build the package with no network.

Settings: `build-dir` is a folder to build in, which may hold a build already; `cmake-flags` configure it.
"""
from __future__ import annotations

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Mapping, Optional

Settings = Optional[Mapping[str, str]]
HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[2]
VERSION = ".".join(re.findall(r"GW_VERSION_\w+ (\d+)", (SOURCE / "include/gridwork/version.h").read_text()))
STEM = f"gridwork-{VERSION}"
TAG = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
METADATA = f"""Metadata-Version: 2.1
Name: gridwork
Version: {VERSION}
Summary: Portable GPU-style kernels for CUDA, HIP and the CPU
Requires-Python: >=3.9
Requires-Dist: numpy>=1.22
"""


def _install(work: Path, settings: Mapping[str, str]) -> Path:
    unknown = set(settings) - {"build-dir", "cmake-flags"}
    if unknown:
        raise SystemExit(f"unknown setting {', '.join(unknown)}; Gridwork takes build-dir and cmake-flags")
    cmake = shutil.which("cmake")
    if not cmake:
        raise SystemExit("Gridwork needs CMake 3.22 or newer, and cmake is not in PATH")
    build = Path(settings.get("build-dir", work / "build"))
    flags = shlex.split(settings.get("cmake-flags", ""))
    if not (build / "CMakeCache.txt").exists():
        flags[:0] = [f"-DGW_BUILD_{part}=OFF" for part in ("TESTS", "EXAMPLES", "BENCHMARKS")]
    if flags:
        subprocess.run([cmake, "-S", SOURCE, "-B", build, *flags], check=True)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    subprocess.run([cmake, "--build", build, "--parallel", jobs, "--target", "gw_python"], check=True)
    subprocess.run([cmake, "--install", build, "--component", "wheel", "--prefix", work / "prefix"],
                   check=True, env={**os.environ, "DESTDIR": ""})
    return work / "prefix"


def _contents(prefix: Path) -> dict[str, Path]:
    package = HERE.parent / "gridwork"
    files = {f"gridwork/{path.name}": path for path in [*package.glob("*.py"), package / "py.typed"]}
    # A wheel has no links, so each library goes in once, under the name of its link.
    linked = {path.resolve() for path in prefix.rglob("*") if path.is_symlink()}
    files.update((f"gridwork/prefix/{path.relative_to(prefix)}", path)
                 for path in prefix.rglob("*") if path.is_file() and path not in linked)
    files.update((f"{STEM}.data/scripts/{path.name}", HERE / "command.py") for path in prefix.glob("bin/*"))
    return files


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    """Lets pip find that NumPy is out of reach before the build, rather than after it."""
    folder = Path(metadata_directory, f"{STEM}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_text(METADATA)
    return folder.name


def build_wheel(wheel_directory: str, config_settings: Settings = None,
                metadata_directory: str | None = None) -> str:
    name, info, record = f"{STEM}-{TAG}.whl", f"{STEM}.dist-info", []
    with tempfile.TemporaryDirectory() as work:
        files = _contents(_install(Path(work).resolve(), config_settings or {}))
        contents = {place: path.read_bytes() for place, path in sorted(files.items())}
    contents[f"{info}/METADATA"] = METADATA.encode()
    contents[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: gridwork\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode())
    for place, data in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record.append(f"{place},sha256={digest},{len(data)}\n")
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for place, data in contents.items():
            entry, is_program = zipfile.ZipInfo(place), Path(place).parent.name in ("bin", "scripts")
            entry.external_attr = (0o100755 if is_program else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Packs what git tracks."""
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=SOURCE, text=True).split("\0")[:-1]
    with tarfile.open(Path(sdist_directory, f"{STEM}.tar.gz"), "w:gz", compresslevel=1) as archive:
        for name in tracked:
            archive.add(SOURCE / name, f"{STEM}/{name}")
        with tempfile.TemporaryDirectory() as work:
            archive.add(Path(work, prepare_metadata_for_build_wheel(work), "METADATA"), f"{STEM}/PKG-INFO")
    return f"{STEM}.tar.gz"
