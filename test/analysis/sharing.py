# RUN: python3 %s %t
"""True sharing, false sharing and none are told apart."""
from harness import hearth, make_profile, same, show

READ, WRITE, ATOMIC = 1, 2, 4
OBJECTS = "".join(f"@objects object={name} name={name} region=2 size={size}\n"
                  f"@placements object={name} address={address}\n"
                  for name, address, size in [("a", 0, 16), ("b", 16, 8), ("wide", 96, 160)])


def sharing(*accesses):
    """Each access is (object, offset, kind, thread[, count[, process]])."""
    rows = ""
    for line, (name, offset, kind, thread, *rest) in enumerate(accesses, 1):
        count, process = (*rest, *(100, 1)[len(rest):])
        rows += (f"@accesses object={name} offset={offset} size=8 kind={kind} thread={thread} "
                 f"count={count} process={process} function=f file=f.c line={line}\n")
    return show(make_profile("p", OBJECTS + rows))["sharing"]


def verdicts(*accesses):
    return {row["name"]: [conflict["kind"] for conflict in row["conflicts"]]
            for row in sharing(*accesses)}


same(verdicts(("a", 0, WRITE, 1), ("a", 0, READ, 2)), {"a": ["true"]})
same(verdicts(("a", 0, WRITE, 1), ("a", 4, READ, 2)), {"a": ["true"]})
same(verdicts(("a", 0, WRITE, 1), ("a", 8, WRITE, 2)), {"a": ["false_within"]})
same(verdicts(("a", 0, WRITE, 1), ("b", 0, READ, 2)),
     {"a": ["false_between"], "b": ["false_between"]})

# Readers alone, one thread alone, and threads of different processes share nothing.
same(verdicts(("a", 0, READ, 1), ("a", 0, READ, 2)), {})
same(verdicts(("a", 0, WRITE, 1), ("b", 0, WRITE, 1)), {})
same(verdicts(("a", 0, WRITE, 1, 100, 1), ("a", 0, WRITE, 2, 100, 2)), {})

# Lines follow addresses, not offsets.
same(verdicts(("wide", 24, WRITE, 1), ("wide", 32, WRITE, 2)), {"wide": []})
same(verdicts(("wide", 56, WRITE, 1), ("wide", 64, WRITE, 2)), {"wide": ["false_within"]})

# A lock and what it guards are both used by both threads, and belong together.
same(verdicts(*[(name, 0, WRITE, thread) for name in "ab" for thread in (1, 2)]),
     {"a": ["true"], "b": ["true"]})

# One look by the main thread does not make the workers' sharing true.
same(verdicts(("a", 0, WRITE, 1), ("a", 8, WRITE, 2), ("a", 0, READ, 3, 1), ("a", 8, READ, 3, 1)),
     {"a": ["false_within"]})

plain, = sharing(("b", 0, WRITE, 1), ("b", 0, READ, 2, 30))
assert "no proof of a race" in plain["conflicts"][0]["advice"], plain
same([(site["thread"], site["file"], site["line"], site["reads"], site["writes"], site["atomic"])
      for site in plain["sites"]], [(1, "f.c", 1, 0, 100, 0), (2, "f.c", 2, 30, 0, 0)])
atomic, = sharing(("b", 0, READ | WRITE | ATOMIC, 1), ("b", 0, READ, 2))
same(atomic["conflicts"][0]["text"],
     "True sharing: one thread atomically updates b at f.c:1, and another reads b at f.c:2.")

# A handful of samples is listed, but is no ground for advice.
few, = sharing(("a", 0, WRITE, 1, 5), ("a", 8, WRITE, 2, 5))
same((few["conflicts"][0]["enough"], show("p")["summary"]["findings"]), (False, []))
assert "alignas" not in few["conflicts"][0]["advice"], few
many, = sharing(("a", 0, WRITE, 1), ("a", 8, WRITE, 2))
assert "alignas" in show("p")["summary"]["findings"][0]["text"], many

# What was not looked at is not called clear.
make_profile("p", "@traffic region=3 kind=2 count=90\n@traffic region=2 kind=1 count=10\n")
assert "are unexamined, and took 90% of the accesses" in hearth("show", "p", "--view", "sharing")[0]

# Nor are two long bursts.
TWO = "".join(f"@accesses object=a offset={8 * thread} size=8 kind=2 thread={thread} count=9000 "
              "observations=1\n" for thread in (0, 1))
assert not show(make_profile("p", OBJECTS + TWO))["sharing"][0]["conflicts"][0]["enough"]

# Each binary of a profile has its own addresses.
LIBRARY = ("@runs run=1 used=9\n@objects object=c name=c region=2 size=16\n"
           "@placements build_id=cd object=c address=56\n" + TWO.replace("object=a", "object=c"))
same(show(make_profile("p", OBJECTS + LIBRARY))["sharing"][0]["conflicts"], [])
