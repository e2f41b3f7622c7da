# RUN: python3 %s %t
"""Any number of threads gives one sum, and blames the same input."""
from harness import hearth, load, same, save, show

paths = [save(f"{i}.txt", f"main:{i}:1\nf{i % 7}:1:0\n") for i in range(64)]
for threads in ("1", "2", "8"):
    hearth("merge", "-j", threads, *paths, "-o", threads)
    same(load(threads), load("1"))
    faulty = [*paths[:30], "first", *paths[30:33], "second"]
    _, messages = hearth("merge", "-j", threads, *faulty, "-o", "no", status=1)
    assert messages.startswith("error: first")
same([show("8")["functions"][0][key] for key in ("total", "head")], [2016, 64])
