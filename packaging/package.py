"""Wraps a built program as a wheel and as npm packages. `.ci/package` runs this.

The same input gives the same bytes, since no file in a package has the time of the build.
"""

import argparse
import base64
import gzip
import hashlib
import io
import json
import os
import stat
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

from binary import Platform, UnusableBinary, platform_of

HERE = Path(__file__).resolve().parent
CRATE = tomllib.loads((HERE.parent / "Cargo.toml").read_text(encoding="utf-8"))["package"]
NAME: str = CRATE["name"]
VERSION: str = CRATE["version"]
README = (HERE / "README.md").read_bytes()
LICENSE = (HERE.parent / "LICENSE").read_bytes()

# These are the platforms of the release workflow. Each has an npm package that holds its program.
NPM_PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"]


@dataclass(frozen=True)
class File:
    path: str
    content: bytes
    mode: int = 0o644


def program_file(folder: str, program: bytes, platform: Platform) -> File:
    suffix = ".exe" if platform.os == "win32" else ""
    return File(f"{folder}{NAME}{suffix}", program, 0o755)


def repository_url() -> str | None:
    """In GitHub Actions, the repository's address. npm refuses a workflow's package that names another one."""
    repository = os.environ.get("GITHUB_REPOSITORY")
    return f"https://github.com/{repository}" if repository else None


def write_wheel(folder: Path, program: bytes, platform: Platform) -> Path:
    # Python writes the version 1.0.0-rc.1 as 1.0.0rc1.
    release, _, prerelease = VERSION.partition("-")
    version = release + prerelease.replace(".", "").replace("alpha", "a").replace("beta", "b")
    tag = f"py3-none-{platform.wheel_tag}"
    info = f"{NAME}-{version}.dist-info"
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {version}",
        f"Summary: {CRATE['description']}",
        f"Keywords: {','.join(CRATE['keywords'])}",
        f"License-Expression: {CRATE['license']}",
        "License-File: LICENSE",
        "Description-Content-Type: text/markdown",
    ]
    if url := repository_url():
        metadata.append(f"Project-URL: Source, {url}")
    wheel = f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = [
        program_file(f"{NAME}-{version}.data/scripts/", program, platform),
        File(f"{info}/licenses/LICENSE", LICENSE),
        File(f"{info}/METADATA", "\n".join(metadata).encode() + b"\n\n" + README),
        File(f"{info}/WHEEL", wheel.encode()),
    ]
    record = ""
    for file in files:
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).decode().rstrip("=")
        record += f"{file.path},sha256={digest},{len(file.content)}\n"
    files.append(File(f"{info}/RECORD", f"{record}{info}/RECORD,,\n".encode()))

    path = folder / f"{NAME}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo(file.path)
            # An installer reads the mode only from an entry that says it was made on Unix.
            entry.create_system = 3
            entry.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return path


def write_npm_package(folder: Path, name: str, fields: dict[str, object], content: File) -> Path:
    manifest = {"name": name, "version": VERSION, "license": CRATE["license"], **fields}
    if url := repository_url():
        manifest["repository"] = {"type": "git", "url": f"git+{url}.git"}
    files = [
        File("package.json", json.dumps(manifest, indent=2).encode() + b"\n"),
        File("README.md", README),
        File("LICENSE", LICENSE),
        content,
    ]
    path = folder / f"{name}-{VERSION}.tgz"
    with (
        gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for file in files:
            entry = tarfile.TarInfo(f"package/{file.path}")
            entry.size = len(file.content)
            entry.mode = file.mode
            archive.addfile(entry, io.BytesIO(file.content))
    return path


def write_npm_program(folder: Path, program: bytes, platform: Platform) -> Path:
    fields: dict[str, object] = {
        "description": f"The program that the package {NAME} runs on {platform.os} {platform.cpu}",
        "os": [platform.os],
        "cpu": [platform.cpu],
        # Yarn would otherwise keep the program inside a zip file, where it cannot run.
        "preferUnplugged": True,
    }
    if platform.needs_glibc:
        fields["libc"] = ["glibc"]
    name = f"{NAME}-{platform.os}-{platform.cpu}"
    return write_npm_package(folder, name, fields, program_file("", program, platform))


def write_npm_launcher(folder: Path) -> Path:
    fields: dict[str, object] = {
        "description": CRATE["description"],
        "keywords": CRATE["keywords"],
        "bin": {NAME: "launcher.mjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"{NAME}-{platform}": VERSION for platform in NPM_PLATFORMS},
    }
    launcher = File("launcher.mjs", (HERE / "launcher.mjs").read_bytes(), 0o755)
    return write_npm_package(folder, NAME, fields, launcher)


def main() -> None:
    parser = argparse.ArgumentParser(".ci/package", description="Wraps a built program as a wheel and as npm packages.")
    parser.add_argument("binary", metavar="BINARY", type=Path, help="the program, for any platform of a release")
    parser.add_argument("folder", metavar="DIR", type=Path, help="where the packages go")
    args = parser.parse_args()
    try:
        program = args.binary.read_bytes()
        platform = platform_of(program)
        if f"{platform.os}-{platform.cpu}" not in NPM_PLATFORMS:
            raise UnusableBinary(f"is for {platform.os}-{platform.cpu}, and a release has {', '.join(NPM_PLATFORMS)}")
        args.folder.mkdir(parents=True, exist_ok=True)
        print(write_wheel(args.folder, program, platform))
        print(write_npm_program(args.folder, program, platform))
        print(write_npm_launcher(args.folder))
    except UnusableBinary as problem:
        parser.exit(2, f"error: {args.binary} {problem}\n")
    except OSError as problem:
        parser.exit(2, f"error: {problem.filename or args.folder}: {problem.strerror}\n")


if __name__ == "__main__":
    main()
