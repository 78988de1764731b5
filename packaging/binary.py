"""Reads from a program's own headers which systems it runs on."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass


class UnusableBinary(Exception):
    """The file cannot be packed. The message completes a sentence that starts with its name."""


@dataclass(frozen=True)
class Platform:
    # The system and the processor have Node's names, such as `linux` and `x64`.
    os: str
    cpu: str
    wheel_tag: str
    needs_glibc: bool = False


def platform_of(program: bytes) -> Platform:
    try:
        if program.startswith(b"\x7fELF\x02\x01"):
            return linux_platform(program)
        if program.startswith(b"\xcf\xfa\xed\xfe"):
            return macos_platform(program)
        if program.startswith(b"MZ"):
            return windows_platform(program)
    except (struct.error, ValueError) as error:
        raise UnusableBinary("is cut short or damaged") from error
    raise UnusableBinary("is not a 64-bit program for Linux, macOS or Windows")


def cpu_of(machine: int, *, x64: int, arm64: int) -> str:
    if machine not in (x64, arm64):
        raise UnusableBinary("is for a processor other than x86-64 and ARM64")
    return "x64" if machine == x64 else "arm64"


def linux_platform(program: bytes) -> Platform:
    kind, machine, _, entry_point = struct.unpack_from("<HHIQ", program, 16)
    executable, position_independent = 2, 3
    if kind not in (executable, position_independent) or entry_point == 0:
        raise UnusableBinary("is a library or an object file, and not a program")
    cpu = cpu_of(machine, x64=62, arm64=183)
    versions = [re.fullmatch(r"GLIBC_2\.(\d+)(\.\d+)?", name) for name in needed_versions(program)]
    minors = [int(version[1]) for version in versions if version]
    if not minors:
        raise UnusableBinary("is not linked with glibc; build it for a target that ends in -linux-gnu")
    # On ARM64, installers know no tag that is older than 2.17, and Rust needs that version anyway.
    minor = max(17, *minors)
    architecture = "x86_64" if cpu == "x64" else "aarch64"
    return Platform("linux", cpu, f"manylinux_2_{minor}_{architecture}", needs_glibc=True)


def needed_versions(program: bytes) -> Iterator[str]:
    """The versions of shared libraries that an ELF file asks for, such as `GLIBC_2.17`."""
    (table,) = struct.unpack_from("<Q", program, 40)
    size, count = struct.unpack_from("<HH", program, 58)
    sections = [struct.unpack_from("<4xI16xQ8xII", program, table + n * size) for n in range(count)]
    gnu_verneed = 0x6FFFFFFE
    for kind, library, names_section, libraries in sections:
        if kind != gnu_verneed:
            continue
        names = sections[names_section][1]
        for _ in range(libraries):
            versions, to_first_version, to_next_library = struct.unpack_from("<2xH4xII", program, library)
            version = library + to_first_version
            for _ in range(versions):
                name, to_next_version = struct.unpack_from("<8xII", program, version)
                yield program[names + name : program.index(b"\0", names + name)].decode()
                version += to_next_version
            library += to_next_library


def macos_platform(program: bytes) -> Platform:
    machine, kind, commands = struct.unpack_from("<I4xII", program, 4)
    executable = 2
    if kind != executable:
        raise UnusableBinary("is a library or an object file, and not a program")
    cpu = cpu_of(machine, x64=0x01000007, arm64=0x0100000C)
    major, minor = oldest_macos(program, commands)
    # From macOS 11 on, installers know only tags that end in 0.
    if major >= 11 and minor > 0:
        major, minor = major + 1, 0
    architecture = "x86_64" if cpu == "x64" else "arm64"
    return Platform("darwin", cpu, f"macosx_{major}_{minor}_{architecture}")


def oldest_macos(program: bytes, commands: int) -> tuple[int, int]:
    version_min_macosx, build_version = 0x24, 0x32
    place_of_version = {version_min_macosx: 8, build_version: 12}
    start = 32
    for _ in range(commands):
        command, size = struct.unpack_from("<II", program, start)
        if command in place_of_version:
            minor, major = struct.unpack_from("<xBH", program, start + place_of_version[command])
            return major, minor
        start += size
    raise UnusableBinary("does not say which macOS it needs")


def windows_platform(program: bytes) -> Platform:
    (header,) = struct.unpack_from("<I", program, 60)
    signature, machine, flags = struct.unpack_from("<4sH16xH", program, header)
    is_library = flags & 0x2000
    if signature != b"PE\0\0" or is_library:
        raise UnusableBinary("is not a Windows program")
    cpu = cpu_of(machine, x64=0x8664, arm64=0xAA64)
    return Platform("win32", cpu, "win_amd64" if cpu == "x64" else "win_arm64")
