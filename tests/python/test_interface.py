"""Has the C compiler hold the package's structs, constants and prototypes to the headers."""
import ctypes
import os
import re

from gridwork import DeviceInfo, _native as c


def facts(headers):
    for name, value in vars(c).items():
        if name.startswith("GW_"):
            yield f"{name} == {value}"
        elif name.startswith("gw_"):
            yield f"sizeof({name}) == {ctypes.sizeof(value)}"
            for member, kind in value._fields_:
                yield f"offsetof({name}, {member}) == {getattr(value, member).offset}"
                yield from same_type(f"(({name} *)0)->{member}", kind)
    for prefix, table in [("GW_SPELLING_", c.SPELLINGS), ("GW_", c.OPERATORS), ("GW_", c.ELEMENTS),
                          ("GW_ERROR_", {status.name: status.value for status in c.Status})]:
        yield from (f"{prefix}{name.upper()} == {value}" for name, value in table.items())
    in_c = {"float32": "FLOAT", "float64": "DOUBLE", "float16": "HALF", "bfloat16": "BFLOAT16"}
    yield from (f"GW_GEMM_{in_c[name]} == {value}" for name, value in c.GEMM_TYPES.items())
    for functions in c.FUNCTIONS.values():
        for name, prototype in functions.items():
            result, parameters = re.search(rf"GW_API ([\w *]+)\b{name}\(([^)]*)\)", headers).groups()
            declared = [result] + [re.sub(r"\w+$", "", p) for p in parameters.split(",") if p != "void"]
            assert len(declared) == len(prototype.split()), name
            for type_name, word in zip(declared, prototype.split()):
                yield from (f"{fact} /* {name} */" for fact in same_type(f"*({type_name} *)0", c.TYPES[word]))


def same_type(expression, kind):
    yield f"sizeof({expression}) == {ctypes.sizeof(kind)}"
    yield f"_Generic({expression}, double: 1, default: 0) == {int(kind is ctypes.c_double)}"
    yield f"_Generic({expression}, const char *: 1, default: 0) == {int(kind is ctypes.c_char_p)}"


def test_the_package_agrees_with_the_headers(run, source_folder):
    paths = [source_folder / f"include/gridwork/{name}.h"
             for name in ("gridwork", "compile", "descriptor", "algorithms", "gemm")]
    lines = [f'#include "{path}"' for path in paths]
    headers = " ".join(word for path in paths for word in path.read_text().split())
    lines += [f'_Static_assert({fact}, "{fact}");' for fact in facts(headers)]
    assert len(lines) > 500
    run(os.environ["TEST_CC"], "-fsyntax-only", f"-I{source_folder}/include", "-xc", "-",
        input="\n".join(lines))
    assert DeviceInfo._fields == tuple(name for name, _ in c.gw_device_info._fields_)
