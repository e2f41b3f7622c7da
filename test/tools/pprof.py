"""Builds pprof's protocol buffers, and the profiles that gperftools writes."""
import struct


def number(value):
    value %= 2 ** 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def message(*fields):
    """A field is its number, and an integer or bytes."""
    return b"".join(number(key << 3) + number(value) if isinstance(value, int)
                    else number(key << 3 | 2) + number(len(value)) + value for key, value in fields)


def code_mapping(binary, bias):
    """Its start, end and offset in the file."""
    offset, address, size = next(rest for access, *rest in binary.segments if access & 1)
    return bias + address - address % 4096, bias + address + size, offset - offset % 4096


def pprof(mappings, samples, types=(("samples", "count"),), period=0):
    """A mapping is (start, end, offset, path, build ID). A sample is its values, and then frames
    that are (mapping's number, address)."""
    strings, frames = {"": 0}, {}

    def string(text):
        return strings.setdefault(text, len(strings))

    fields = [(1, message((1, string(kind)), (2, string(unit)))) for kind, unit in types]
    for values, *stack in samples:
        ids = b"".join(number(frames.setdefault(frame, len(frames) + 1)) for frame in stack)
        fields.append((2, message((1, ids), *((2, value) for value in values))))
    for index, (*numbers, path, build_id) in enumerate(mappings, 1):
        mapping = [index, *numbers, string(path), string(build_id)]
        fields.append((3, message(*enumerate(mapping, 1))))
    fields += [(4, message(*enumerate([index, *frame], 1))) for frame, index in frames.items()]
    return message(*fields, *((6, text.encode()) for text in strings), (12, period))


def gperftools(mappings, samples):
    """A sample is a count, and then addresses."""
    words = [0, 3, 0, 10000, 0, *(word for count, *stack in samples
                                  for word in (count, len(stack), *stack)), 0, 1, 0]
    maps = "".join(f"{start:x}-{end:x} r-xp {offset:08x} 08:01 77    {path}\n"
                   for start, end, offset, path, _ in mappings)
    return struct.pack(f"<{len(words)}Q", *words) + maps.encode()
