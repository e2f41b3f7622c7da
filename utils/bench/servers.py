#!/usr/bin/env python3
"""What `hearth record` costs a busy server at its defaults, and how much of the server it sees.

The client runs beside the server, on the loopback address. Files stay in build/servers.
"""
import argparse
import random
import re
import signal
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from measure import BUILD, HEARTH, Command, Ratio, hearth_flags, prepare, print_row, run
from sources import unpack

PORT = 17379
REDIS_COMMANDS = "set,get,incr,lpush,rpop,sadd,hset,zadd,mset,lrange_100"
NGINX_SETTINGS = f"""daemon off; pid nginx.pid; error_log stderr; user root; events {{}}
http {{ access_log /dev/null; server {{ listen 127.0.0.1:{PORT}; root html; }} }}"""


@dataclass(frozen=True)
class Server:
    name: str
    build: str
    binary: str
    arguments: Command
    throughput: Callable[[], float]  # of a trial of a second or two
    handlers: Sequence[str]


def load_redis() -> float:
    report = run("redis-benchmark", "-h", "127.0.0.1", "-p", str(PORT), "-n", "8000", "--csv",
                 "-t", REDIS_COMMANDS)
    rates = [float(rate) for rate in re.findall(r'^"[^"]*","([\d.]+)"', report, re.MULTILINE)]
    return len(rates) / sum(1 / rate for rate in rates)


def load_nginx() -> float:
    report = run("wrk", "-t1", "-c32", "-d1s", f"http://127.0.0.1:{PORT}/index.html")
    return float(re.findall(r"Requests/sec: *([\d.]+)", report)[0])


SERVERS = [
    Server("redis", "make -j$(nproc) -C src MALLOC=libc redis-server", "src/redis-server",
           ["--bind", "127.0.0.1", "--port", str(PORT), "--save", ""], load_redis,
           [f"{name}Command" for name in re.sub(r"_\d+", "", REDIS_COMMANDS).split(",")]),
    Server("nginx", "./configure --without-http_rewrite_module --with-cc-opt=-O2 "
           '--with-ld-opt="$LDFLAGS" && make -j$(nproc)', "objs/nginx",
           ["-p", ".", "-e", "stderr", "-c", "bench.conf"], load_nginx,
           ["ngx_epoll_process_events", "ngx_http_parse_request_line", "ngx_http_parse_header_line",
            "ngx_http_core_find_config_phase", "ngx_http_static_handler", "ngx_open_cached_file",
            "ngx_http_header_filter", "ngx_http_write_filter", "ngx_http_log_handler",
            "ngx_http_finalize_request"]),
]


def is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


@contextmanager
def running(command: Command, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    with open(folder / "log", "w") as log, \
            subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def sampled_functions(profile: Path) -> set[str]:
    """Inlined ones too."""
    text = run("llvm-profdata-22", "merge", "--sample", "--text", profile, "-o", "-")
    return set(re.findall(r"^(?: +[\d.]+: )?(\w+):[1-9]", text, re.MULTILINE))


def measure(server: Server, seconds: float, pairs: int) -> None:
    folder = BUILD / "servers" / server.name
    if not (folder / server.binary).exists():
        flags = " ".join(hearth_flags("--record"))
        run("env", "-C", unpack(server.name, folder), "CC=clang-22", f"LDFLAGS={flags}",
            f"CFLAGS={flags} -Wno-error", "sh", "-c", server.build)
    (folder / "bench.conf").write_text(NGINX_SETTINGS)
    with running([folder / server.binary, *server.arguments], folder) as process:
        while not is_listening() and process.poll() is None:
            time.sleep(0.05)
        record: Command = [HEARTH, "record", "-p", str(process.pid)]

        def recorded_throughput() -> float:
            with running([*record, "-o", "trial.data"], folder):
                return server.throughput()

        # Either side goes first in half of the pairs.
        ratios = [recorded_throughput() / server.throughput() if pair % 2 else
                  1 / (server.throughput() / recorded_throughput()) for pair in range(pairs)]
        with running([*record, "--verbose", "--duration", str(seconds)], folder) as recorder:
            while recorder.poll() is None:
                server.throughput()
    report = (folder / "log").read_text()
    run(HEARTH, "convert", folder / "perf.data", "-o", folder / "server.prof")
    seen = set(server.handlers) & sampled_functions(folder / "server.prof")
    paused, bursts, full = (float(re.findall(rf"([\d.]+) {label}", report)[0])
                            for label in ("ms of pauses", r"bursts \(", "bursts reached"))
    kept = median_ratio(ratios)
    print_row(server.name, f"{1 - kept.median:.1%} ({1 - kept.high:.1%} to {1 - kept.low:.1%})",
              f"{paused / 1000 / seconds:.1%}", f"{bursts:,.0f}", f"{full / bursts:.0%}",
              f"{len(seen)} of {len(server.handlers)}",
              f"{(folder / 'perf.data').stat().st_size / 1e6:.1f} MB")


def median_ratio(ratios: Sequence[float]) -> Ratio:
    """These are of throughput, so not for `hearth compare`. The 95% interval is a bootstrap's."""
    sampler = random.Random(0)
    medians = [statistics.median(sampler.choices(ratios, k=len(ratios))) for _ in range(2000)]
    cuts = statistics.quantiles(medians, n=40)
    return Ratio(statistics.median(ratios), cuts[0], cuts[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SERVER", help="redis or nginx")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--pairs", type=int, default=60)
    args = parser.parse_args()
    prepare("pkgconf", "redis-tools", "wrk")
    print_row("Server", "Throughput lost", "Time paused", "Bursts", "Of full length",
              "Handlers seen", "Recording")
    print_row(*["---"] * 7)
    for server in SERVERS:
        if server.name in args.names or not args.names:
            measure(server, args.seconds, args.pairs)


if __name__ == "__main__":
    main()
