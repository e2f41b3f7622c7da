# RUN: python3 %s %t
"""A pause makes no blocking call fail with EINTR, and cuts no read or write short."""
import os

from harness import build
from recorder import record

build("calls", "-D_GNU_SOURCE", source="calls.c")
for call in ("epoll", "sigtimedwait", "zero", "getrandom", "write", "writev", "sendmsg"):
    record("./calls", call)
    os.remove("perf.data")
