"""Grids of elevations, written as GEBCO writes them. Rows are from the north."""

import struct
import zlib
from pathlib import Path

import numpy as np


def write_esri(rows, west, south, step, path="grid.asc"):
    header = f"ncols {len(rows[0])}\nnrows {len(rows)}\nxllcorner {west!r}\nyllcorner {south!r}\n"
    body = "".join(" " + " ".join(map(str, row)) + "\n" for row in rows)
    Path(path).write_text(f"{header}cellsize {step!r}\nNODATA_value -32767\n{body}")
    return path


def write_geotiff(rows, west, south, step, dtype="<i2", tiled=False, path="grid.tif", more=None):
    """In a strip for each row; or deflated, in one tile that is larger than the image."""
    grid = np.array(rows, dtype)
    height, width = grid.shape
    order = dtype[0]
    if tiled:
        blocks = [
            zlib.compress(np.pad(grid, [(0, 16 - height), (0, 16 - width)]).astype(dtype).tobytes())
        ]
    else:
        blocks = [row.tobytes() for row in grid]
    sizes = [len(block) for block in blocks]
    places = [8 + sum(sizes[:i]) for i in range(len(sizes))]
    tags = {256: ("I", [width]), 257: ("I", [height]), 258: ("H", [8 * grid.itemsize])}
    tags |= {259: ("H", [8 if tiled else 1]), 262: ("H", [1]), 339: ("H", [2 + ("f" in dtype)])}
    tags |= {33550: ("d", [step, step, 0]), 33922: ("d", [0, 0, 0, west, south + height * step, 0])}
    tags = {tag: value for tag, value in (tags | (more or {})).items() if value}
    if tiled:
        tags |= {322: ("I", [16]), 323: ("I", [16]), 324: ("I", places), 325: ("I", sizes)}
    else:
        tags |= {273: ("I", places), 278: ("I", [1]), 279: ("I", sizes)}
    data, directory = b"".join(blocks), struct.pack(order + "H", len(tags))
    for tag, (kind, values) in sorted(tags.items()):
        packed = struct.pack(f"{order}{len(values)}{kind}", *values)
        directory += struct.pack(
            order + "HHI", tag, {"B": 2, "H": 3, "I": 4, "d": 12}[kind], len(values)
        )
        directory += (
            struct.pack(order + "I", 8 + len(data)) if len(packed) > 4 else packed.ljust(4, b"\0")
        )
        data += packed if len(packed) > 4 else b""
    start = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(data))
    Path(path).write_bytes(start + data + directory + bytes(4))
    return path
