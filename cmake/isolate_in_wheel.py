"""Patches a wheel's libraries, in the working folder, to live beside those of PyTorch."""

import struct
from pathlib import Path

SHT_DYNSYM, STB_WEAK, STB_GNU_UNIQUE = 11, 2, 10


def weaken_unique_symbols(library: Path) -> None:
    """A unique symbol is bound once in a process, even across versions that are loaded apart."""
    elf = bytearray(library.read_bytes())
    sections, section_size, count = struct.unpack_from("<Q10xHH", elf, 0x28)
    for header in range(sections, sections + count * section_size, section_size):
        kind, start, size, symbol_size = struct.unpack_from("<4xI16xQQ16xQ", elf, header)
        if kind != SHT_DYNSYM:
            continue
        for info in range(start + 4, start + size, symbol_size):
            if elf[info] >> 4 == STB_GNU_UNIQUE:
                elf[info] = STB_WEAK << 4 | elf[info] & 15
    library.write_bytes(elf)


# Conda's PyTorch loads another version of protobuf.
[protobuf] = Path().glob("libprotobuf.so.*")
weaken_unique_symbols(protobuf)

# PyTorch may have loaded the system's libgcc_s first, and Highway needs that of GCC 13. So it gets
# ours, under a name of the same length.
for source, target in ("libgcc_s.so.1", "libgcc_h.so.1"), ("libhwy.so.1", "libhwy.so.1"):
    Path(target).write_bytes(Path(source).read_bytes().replace(b"libgcc_s.so.1", b"libgcc_h.so.1"))
