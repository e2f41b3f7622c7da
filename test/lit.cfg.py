"""How lit runs Hearth's tests: `lit build/test`, or `lit build/test/FOLDER/FILE` for one."""
import os
import shutil
import subprocess

import lit.formats

config = globals()["config"]
LLVM_BIN = "/usr/lib/llvm-22/bin"

config.name = "Hearth"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".py", ".s", ".test"]
config.excludes = ["Inputs", "tools", "fuzz", "lit.cfg.py"]
config.test_source_root = os.path.join(config.source_root, "test")
config.test_exec_root = os.path.join(config.build_root, "test")

# `--param llvm=VERSION:PREFIX` has the plugin's tests use another clang, lld and opt.
version, _, prefix = globals()["lit_config"].params.get("llvm", "").partition(":")
plugin = os.path.join(config.build_root, "lib", f"HearthPlugin{version and '-'}{version}.so")
if version:
    config.environment["CC"] = "clang"
    config.test_exec_root = os.path.join(config.build_root, f"test-{version}")
else:
    config.available_features.add("llvm-22")
if version and os.path.exists(os.path.join(prefix, "conda-meta")):  # use the system's libraries
    config.environment["CLANG_NO_DEFAULT_CONFIG"] = "1"
    config.environment["CCC_OVERRIDE_OPTIONS"] = \
        "#^--target=x86_64-linux-gnu ^--sysroot=/ ^--gcc-toolchain=/usr"

# Tests call hearth, LLVM 22's tools and the helpers in tools/ by their plain names.
config.environment["PATH"] = os.pathsep.join([
    os.path.join(config.build_root, "bin"),
    os.path.join(config.build_root, "test", "bin", "tools"),
    os.path.join(config.test_source_root, "tools"),
    *([os.path.join(prefix, "bin")] if version else []),
    LLVM_BIN,
    os.environ["PATH"],
])
config.environment["PYTHONPATH"] = os.path.join(config.test_source_root, "tools")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

# A sanitizer's report must not pass for the exit status of bad input.
for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
    config.environment[variable] = "abort_on_error=1:halt_on_error=1"

config.substitutions += [
    ("%plugin", plugin),
    ("%unit", os.path.join(config.test_exec_root, "bin", "unit")),
    ("%root", config.source_root),
    ("%build", config.build_root),
]

if os.path.exists(plugin):
    config.available_features.add("plugin")
for length in "expensive", "exhaustive":  # CI runs the first kind, but has no time for the second
    if globals()["lit_config"].params.get(length):
        config.available_features.add(length)
if config.sanitizers:
    config.available_features.add("sanitized")
for program in ("cargo", "ccache", "chromium", "clang-14", "clang-19", "dpkg-shlibdeps", "dwz",
                "go", "libtool", "meson", "mold", "parallel", "perf", "qemu-aarch64", "rsync",
                "rustc", "valgrind", "zsh"):
    if shutil.which(program):
        config.available_features.add(program)
config.environment["RUSTUP_HOME"] = os.getenv("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
config.substitutions.append(("%gcc", globals()["lit_config"].params.get("gcc", "gcc")))
if "/" in subprocess.getoutput("cc -print-file-name=libprofiler.so"):
    config.available_features.add("gperftools")
if shutil.which("perf") and subprocess.run(
        ["perf", "record", "-N", "-e", "cpu-clock:u", "-o", "-", "true"],
        capture_output=True).returncode == 0:
    config.available_features.add("perf-record")
if subprocess.run(["unshare", "--user", "--map-root-user", "--pid", "--mount", "--fork", "true"],
                  capture_output=True).returncode == 0:
    config.available_features.add("namespaces")
