"""Writes a linked program as a Windows 3 "New Executable"."""

from struct import pack, pack_into

from .model import Address, BuildError, Import, Program, Segment

MODULE_NAME = "PINREF"
DESCRIPTION = "parity16 reference pinball"
ENTRY_POINT = "Start"
EXPORTS = ["WindowProc"]
STACK_SIZE = 8192
HEAP_SIZE = 1024

HEADER_OFFSET = 0x80
HEADER_SIZE = 0x40
SECTOR_SHIFT = 4

MULTIPLE_DATA, PROTECTED_MODE, USES_WINDOWS_API = 0x0002, 0x0008, 0x0300
DATA, MOVABLE, PRELOAD, HAS_RELOCATIONS = 0x0001, 0x0010, 0x0040, 0x0100
FAR_POINTER, INTERNAL, BY_ORDINAL = 3, 0, 1
MOVABLE_ENTRY, END_OF_CHAIN = 0xFF, 0xFFFF
TARGET_WINDOWS, WINDOWS_3_0 = 2, 0x0300


def counted(text: str) -> bytes:
    return bytes([len(text)]) + text.encode("ascii")


def name_table(names: list[str]) -> bytes:
    """A name's ordinal is its index."""
    return b"".join(counted(name) + pack("<H", i) for i, name in enumerate(names)) + b"\0"


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % (1 << SECTOR_SHIFT))


def dos_stub() -> bytes:
    """A DOS program that prints one line and exits with 1."""
    code = bytes.fromhex("0e 1f ba0e00 b409 cd21 b8014c cd21") + b"This program needs Windows.\r\n$"
    header = pack("<2s12H", b"MZ", HEADER_OFFSET, 1, 0, 4, 16, 0xFFFF, 0, 0x100, 0, 0, 0, 0x40)
    stub = header.ljust(0x3C, b"\0") + pack("<I", HEADER_OFFSET) + code
    return stub.ljust(HEADER_OFFSET, b"\0")


def entry_table(entries: list[Address]) -> bytes:
    """Bundles of movable entries, each with its `int 3Fh`. The exports come first."""
    rows = [
        pack("<B2sBH", index < len(EXPORTS), b"\xcd\x3f", *address)
        for index, address in enumerate(entries)
    ]
    bundles = [rows[start : start + 255] for start in range(0, len(rows), 255)]
    return b"".join(bytes([len(b), MOVABLE_ENTRY]) + b"".join(b) for b in bundles) + b"\0"


def segment_image(segment: Segment, entries: list[Address], modules: list[str]) -> bytes:
    """The segment's bytes, then one relocation record for each chain of sites."""
    image = bytearray(segment.contents)
    records = []
    for target, sites in segment.far_calls.items():
        for site, following in zip(sites, [*sites[1:], END_OF_CHAIN], strict=True):
            pack_into("<H", image, site, following)
        if isinstance(target, Import):
            kind, first, second = BY_ORDINAL, modules.index(target.module) + 1, target.ordinal
        elif target in entries:
            kind, first, second = INTERNAL, MOVABLE_ENTRY, entries.index(target) + 1
        else:
            kind, first, second = INTERNAL, target.segment, target.offset
        records.append(pack("<BBHHH", FAR_POINTER, kind, sites[0], first, second))
    if records:
        image += pack("<H", len(records)) + b"".join(records)
    return padded(bytes(image))


def executable(program: Program) -> bytes:
    segments = program.segments
    if len(segments[-1].contents) + STACK_SIZE + HEAP_SIZE > 0xFFF0:
        raise BuildError("the variables, the stack and the heap do not fit in DGROUP's 64 KB")
    targets = [target for segment in segments for target in segment.far_calls]
    modules = sorted({target.module for target in targets if isinstance(target, Import)})
    movable = {t for t in targets if isinstance(t, Address) and segments[t.segment - 1].movable}
    entries = [program.symbols[name] for name in EXPORTS] + sorted(movable)

    imported_names, references = b"\0", b""
    for module in modules:
        references += pack("<H", len(imported_names))
        imported_names += counted(module)
    tables = [
        name_table([MODULE_NAME, *map(str.upper, EXPORTS)]),
        references,
        imported_names,
        entry_table(entries),
        name_table([DESCRIPTION]),
    ]
    starts = [HEADER_SIZE + 8 * len(segments)]
    for table in tables:
        starts.append(starts[-1] + len(table))
    resident_at, references_at, imported_at, entries_at, nonresident_at, end = starts

    start = program.symbols[ENTRY_POINT]
    header = b"".join(
        [
            pack("<2sBBHHI", b"NE", 5, 1, entries_at, nonresident_at - entries_at, 0),
            pack("<H", MULTIPLE_DATA | PROTECTED_MODE | USES_WINDOWS_API),
            pack("<3H", len(segments), HEAP_SIZE, STACK_SIZE),
            pack("<4H", start.offset, start.segment, 0, len(segments)),
            pack("<3H", len(segments), len(modules), end - nonresident_at),
            # There are no resources: their table starts where the next one does.
            pack("<5H", HEADER_SIZE, resident_at, resident_at, references_at, imported_at),
            pack("<I3H", HEADER_OFFSET + nonresident_at, len(entries), SECTOR_SHIFT, 0),
            pack("<B7xH", TARGET_WINDOWS, WINDOWS_3_0),
        ]
    )

    first_image = len(padded(bytes(HEADER_OFFSET + end)))
    segment_table = images = b""
    for segment in segments:
        flags = PRELOAD | MOVABLE * segment.movable | HAS_RELOCATIONS * bool(segment.far_calls)
        flags |= DATA * (segment is segments[-1])
        sector, size = (first_image + len(images)) >> SECTOR_SHIFT, len(segment.contents)
        segment_table += pack("<4H", sector, size, flags, size)
        images += segment_image(segment, entries, modules)
    return padded(dos_stub() + header + segment_table + b"".join(tables)) + images
