"""A compute shader in DXBC, put together by hand, since nothing on Linux compiles to DXBC."""

import struct


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def instruction(token, *operands):
    return words(token | (1 + len(operands)) << 24, *operands)


DECLARATIONS = (
    instruction(89, 0x00208E46, 2, 9)            # dcl_constantbuffer cb2[9]
    + instruction(88 | 8 << 11, 0x00107000, 3, 0x5555)  # dcl_resource_texture2darray t3
    + instruction(157, 0x0011E000, 1)            # dcl_uav_raw u1
    + instruction(155, 8, 4, 2))                 # dcl_thread_group
STORE = instruction(166, 0x0011E012, 1, 0x4001, 0, 0x0020800A, 2, 0)  # store_raw u1.x, 0, cb2[0].x
RETURN = instruction(62)


def container(body=STORE, definitions=None):
    """The checksum is left zero, as in an unsigned container."""
    code = DECLARATIONS + body + RETURN
    parts = [(b"ISGN", words(0, 8)), (b"OSGN", words(0, 8)),
             (b"SHEX", words(0x50050, 2 + len(code) // 4) + code)]
    if definitions:
        parts.append((b"RDEF", definitions))
    start, offsets, contents = 32 + 4 * len(parts), [], b""
    for name, data in parts:
        offsets.append(start + len(contents))
        contents += name + words(len(data)) + data
    return b"DXBC" + bytes(16) + words(1, start + len(contents), len(parts), *offsets) + contents


class Definitions:
    """An RDEF part of shader model 5.0. Each method returns the offset of what it added."""

    def __init__(self):
        self.data = bytes(60)

    def add(self, data):
        offset = len(self.data)
        self.data += data + bytes(-len(data) % 4)
        return offset

    def name(self, text):
        return self.add(text + b"\0")

    def type(self, kind, scalar, rows, columns, elements=0, members=()):
        table = b"".join(words(self.name(name), of, at) for name, of, at in members)
        return self.add(struct.pack("<6HI20x", kind, scalar, rows, columns, elements, len(members),
                                    self.add(table)))

    def finish(self, size, variables):
        """Binds `Scene`, with these variables, and the shader's other two resources."""
        table = b"".join(words(self.name(name), at, 0, 0, of) + bytes(20)
                         for name, of, at in variables)
        buffer = self.add(words(self.name(b"Scene"), len(variables), self.add(table), size, 0, 0))
        bindings = self.add(words(self.name(b"Scene"), 0, 0, 0, 0, 2, 1, 0)
                            + words(self.name(b"layers"), 2, 5, 5, 0, 3, 1, 0)
                            + words(self.name(b"results"), 8, 0, 1, 0, 1, 1, 0))
        return words(1, buffer, 3, bindings, 0x43530500) + self.data[20:]
