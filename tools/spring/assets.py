"""The two binary files that a Spring unit needs, each as small as it can be."""

import struct

RADIUS = 12


def model() -> bytes:
    """An S3O model of one piece and one triangle, with a hit sphere of RADIUS."""
    names = b"base\0none.png\0\0\0"
    name_at, texture_at, vertices_at = 52, 57, 52 + len(names)
    corners = ((-8, 0, -8), (8, 0, -8), (0, 16, 8))
    vertices = b"".join(struct.pack("<8f", x, y, z, 0, 1, 0, 0, 0) for x, y, z in corners)
    index_at = vertices_at + len(vertices)
    piece_at = index_at + 12
    head = struct.pack("<12si5f", b"Spring unit", 0, RADIUS, 2 * RADIUS, 0, RADIUS, 0)
    head += struct.pack("<4i", piece_at, 0, texture_at, texture_at)
    piece = struct.pack("<10i3f", name_at, 0, 0, 3, vertices_at, 0, 0, 3, index_at, 0, 0, RADIUS, 0)
    return head + names + vertices + struct.pack("<3i", 0, 1, 2) + piece


def unit_script() -> bytes:
    """A COB script that aims at once, fires from piece 0 and has no animation."""
    local, push, pop_local, give = 0x10022000, 0x10021001, 0x10023002, 0x10065000
    first_piece = [local, push, 0, pop_local, 0, push, 0, give]
    functions = {
        "QueryWeapon1": first_piece,
        "AimFromWeapon1": first_piece,
        "AimWeapon1": [local, local, push, 1, give],
    }
    code: list[int] = []
    starts = []
    for body in functions.values():
        starts.append(len(code))
        code += body
    count = len(functions)
    starts_at = 52 + 4 * len(code)
    names_at = starts_at + 4 * count
    text_at = names_at + 4 * (count + 1)
    text, offsets = b"", []
    for name in [*functions, "base"]:
        offsets.append(text_at + len(text))
        text += name.encode() + b"\0"
    words = [4, count, 1, len(code), 0, 0, starts_at, names_at, names_at + 4 * count, 52, text_at]
    words += [0, 0, *code, *starts, *offsets]
    return struct.pack(f"<{len(words)}i", *words) + text
