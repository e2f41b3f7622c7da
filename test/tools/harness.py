"""Runs Hearth for the tests that are written in Python. Each works in a fresh directory, `%t`."""
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

from recording import Binary

INPUTS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "Inputs")

shutil.rmtree(sys.argv[1], ignore_errors=True)
os.makedirs(sys.argv[1])
os.chdir(sys.argv[1])
os.environ["HOME"] = os.getcwd()  # perf's cache of binaries lives there


def build(name="app", *flags, source="leaves.c"):
    subprocess.run(["clang", "-O1", "-g", "-fuse-ld=lld", "-Wl,--build-id", *flags,
                    os.path.join(INPUTS, source), "-o", name], check=True)
    return Binary(name)


def save(path, contents):
    with open(path, "wb") as out:
        out.write(contents.encode() if isinstance(contents, str) else contents)
    return path


def load(path):
    with open(path, "rb") as source:
        return source.read()


def hearth(*arguments, stdin=b"", status=0):
    done = subprocess.run(["hearth", *arguments], input=stdin, capture_output=True)
    messages = done.stderr.decode()
    assert done.returncode == status, f"{arguments} exited with {done.returncode}:\n{messages}"
    return done.stdout.decode(), messages


def inspect(*arguments, stdin=b""):
    return json.loads(hearth("inspect", "--json", *arguments, stdin=stdin)[0])


def show(path, *options):
    return json.loads(hearth("show", "--json", path, *options)[0])


@dataclass
class Converted:
    used: int
    dropped: dict
    messages: str
    heads: dict
    totals: dict
    objects: dict  # name: (reads, writes)


def convert(*arguments, stdin=b""):
    output, messages = hearth("convert", "--json", "-o", "out.prof", *arguments, stdin=stdin)
    account, shown = json.loads(output), show("out.prof")
    assert account["used"] + sum(account["dropped"].values()) == account["samples"], account
    return Converted(
        account["used"], account["dropped"], messages,
        {row["name"]: row["head"] for row in shown["functions"] if row["head"]},
        {row["name"]: row["total"] for row in shown["functions"] if row["total"]},
        {row["name"]: (row["reads"], row["writes"]) for row in shown["objects"]})


def refused(*arguments, stdin=b"", status=1):
    """Prints the messages of a conversion that must fail, and must leave the old profile alone."""
    save("old.prof", "old")
    output, messages = hearth("convert", "-o", "old.prof", *arguments, stdin=stdin, status=status)
    assert load("old.prof") == b"old" and not output
    assert messages.count("error:") == 1, messages
    print(messages, end="")


def same(actual, expected):
    assert actual == expected, f"got {actual!r}, expected {expected!r}"


def make_profile(path, description):
    """`description` is LLVM's text, with rows of Hearth's tables as make-profile takes them."""
    subprocess.run(["make-profile", save(f"{path}.txt", description), "-o", path], check=True)
    return path
