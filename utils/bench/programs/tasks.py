"""Everyday work for CPython: objects, containers, text, generators, exceptions and compiling.

It imports only what needs no extension module, so that the interpreter alone has to be built.
"""
import collections
import functools
import json
import re
import sys
import textwrap
from collections.abc import Iterator

WORDS = "amber bridge cat delivery engine fig granite harbour ink juniper key lantern".split()
LINE = re.compile(r"(\d+): ([A-Z]+)\d* x(\d+) at ([\d.]+)")
state = int(sys.argv[1])


def below(limit: int) -> int:
    global state
    state = (state * 1103515245 + 12345) % 2147483648
    return (state >> 8) % limit


class Order:
    def __init__(self, number: int) -> None:
        self.number, self.count, self.price = number, 1 + below(5), below(1000) / 7
        self.item = WORDS[below(len(WORDS))] + str(below(50))

    @property
    def total(self) -> float:
        return self.price * self.count

    def __lt__(self, other: "Order") -> bool:
        return (self.price, self.number) < (other.price, other.number)

    def __str__(self) -> str:
        return f"{self.number}: {self.item.upper()} x{self.count} at {self.price:.2f}"


def arrangements(items: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    if len(items) < 2:
        yield items
        return
    for i, item in enumerate(items):
        yield from ((item, *rest) for rest in arrangements(items[:i] + items[i + 1:]))


def work() -> Iterator[int]:
    orders = sorted(Order(number) for number in range(500))
    totals: dict[str, float] = collections.defaultdict(float)
    for order in orders:
        totals[order.item] += order.total
    text = "\n".join(map(str, orders))
    yield sum(int(found[3]) * len(found[2]) for found in LINE.finditer(text))
    yield len(json.loads(json.dumps(totals, sort_keys=True, indent=1)))
    yield len(textwrap.wrap(text[:4000], 60))
    yield len({order.item[:3] for order in orders if order.count > 2} | set(WORDS))
    yield sum(order[0] for order in arrangements(tuple(below(9) for _ in range(5))))
    for word in text.split()[:600]:
        try:
            yield int(float(word))
        except ValueError:
            yield len(word.strip(":x"))
    for _ in range(10):
        yield eval(f"sum(i * i if i % 3 else -i for i in range({below(500)})) + len('ab' * 3)")


print(functools.reduce(lambda checksum, value: (checksum * 31 + value) % 1000000007,
                       (value for _ in range(int(sys.argv[2])) for value in work())))
