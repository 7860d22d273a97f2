"""The package's declarations against flitsim.h, and how it finds the library."""

import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path

import flitsim
from flitsim import _library
from support import ROOT, PackageTest

HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "include/flitsim/flitsim.h").read_text(), flags=re.S)
STRUCTS = {"traffic": _library.RawTraffic, "completion": _library.RawCompletion}
TYPES = {
    "void": None,
    "bool": ctypes.c_bool,
    "size_t": ctypes.c_size_t,
    "uint64_t": ctypes.c_uint64,
    "char *": ctypes.c_char_p,
    "void *": ctypes.c_void_p,
    "uint8_t *": ctypes.c_void_p,
    "flitsim_traffic_fn *": _library.TrafficFn,
    "flitsim_completion_fn *": _library.CompletionFn,
    **{f"struct flitsim_{name}": struct for name, struct in STRUCTS.items()},
    **{f"{name} *": ctypes.c_void_p for name in re.findall(r"typedef struct (\w+) \1;", HEADER)},
}


def type_of(declaration):
    """Gives the name and the ctypes type of a declaration such as `const char **json`."""
    *words, name = [word for word in re.findall(r"\w+|\*", declaration) if word != "const"]

    def translate(words):
        if " ".join(words) in TYPES:
            return TYPES[" ".join(words)]
        if words[-1] == "*":
            return ctypes.POINTER(translate(words[:-1]))
        assert words[0] == "enum", declaration
        return ctypes.c_int

    return name, ctypes.py_object if name == "context" else translate(words)


def signature_of(name):
    found = re.search(rf"(?ms)^(?:FLITSIM_API|typedef)\s([\w\s*]+\b{name})\((.*?)\);", HEADER)
    parameters = [] if found[2] == "void" else found[2].split(",")
    return tuple(type_of(declaration)[1] for declaration in (found[1], *parameters))


class Declarations(PackageTest):
    def test_functions(self):
        for name, prototype in _library.PROTOTYPES.items():
            self.assertEqual(prototype, signature_of(f"flitsim_{name}"), name)

    def test_callbacks_and_their_structs(self):
        for name, struct in STRUCTS.items():
            callback = TYPES[f"flitsim_{name}_fn *"]
            self.assertEqual((callback._restype_, *callback._argtypes_),
                             signature_of(f"flitsim_{name}_fn"))
            members = re.search(rf"struct flitsim_{name} {{(.*?);\s*}};", HEADER, re.S)[1]
            self.assertEqual(struct._fields_, list(map(type_of, members.split(";"))))

    def test_constants(self):
        constants = {name: getattr(_library, name) for name in dir(_library)
                     if re.fullmatch(r"END|LINE_BYTES|OUTPUT_\w+|ERR_\w+", name)}
        for status, exception in _library.EXCEPTIONS.items():
            constants["ERR_" + exception.__name__.removesuffix("Error").upper()] = status
        constants.update({it.name: it.value for it in flitsim.Outcome})
        constants.update({f"TRAFFIC_{it.name}": it.value for it in flitsim.TrafficKind})
        source = "#include <flitsim/flitsim.h>\n" + "".join(
            f'_Static_assert(FLITSIM_{name} == {it}U, "");\n' for name, it in constants.items()
        )
        subprocess.run([os.environ["CC"], f"-I{ROOT}/include", "-fsyntax-only", "-xc", "-"],
                       input=source, text=True, check=True)

    def test_no_value_of_an_enum_is_missing(self):
        for name, enum in ("outcome", flitsim.Outcome), ("traffic_kind", flitsim.TrafficKind):
            values = re.search(rf"enum flitsim_{name} {{(.*?)}}", HEADER, re.S)[1]
            self.assertEqual(values.count("="), len(enum))

    def test_the_version(self):
        self.assertEqual(self.command("--version"), f"flitsim {flitsim.__version__}\n")


class Finding(PackageTest):
    IMPORT = "try: import flitsim\nexcept ImportError as error: print(error)"

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "bindings/python/flitsim", "flitsim")  # with no library beside it

    def test_by_the_variable_or_by_the_loader(self):
        library = Path(os.environ["LIBRARY"])
        self.assertEqual(self.script(self.IMPORT, FLITSIM_LIBRARY=library), "")
        self.assertEqual(self.script(self.IMPORT, LD_LIBRARY_PATH=library.parent), "")

    def test_a_missing_or_foreign_library_is_explained(self):
        for name in "./missing.so", "libm.so.6":
            self.assertRegex(self.script(self.IMPORT, FLITSIM_LIBRARY=name),
                             f"{name}: .*; install flitsim .* or set FLITSIM_LIBRARY")

    def test_another_minor_version_is_refused(self):
        module = Path("flitsim/_library.py")
        module.write_text(module.read_text().replace(flitsim.__version__, "0.99.0"))
        self.assertIn(f"is version {flitsim.__version__}; install flitsim 0.99",
                      self.script(self.IMPORT, FLITSIM_LIBRARY=os.environ["LIBRARY"]))
