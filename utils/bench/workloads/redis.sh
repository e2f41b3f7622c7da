#!/usr/bin/env bash
# Runs the Redis server in folder $1 under its own benchmark, on the loopback address.
set -eu
"$1/redis-server" --bind 127.0.0.1 --port 17379 --save '' >/dev/null &
trap 'kill $!; wait' EXIT
until "$1/redis-cli" -p 17379 ping >/dev/null 2>&1; do sleep 0.1; done
"$1/redis-benchmark" -h 127.0.0.1 -p 17379 -q -P 32 -n 400000 -r 100000 \
    -t set,get,incr,lpush,rpop,sadd,hset,zadd,mset,lrange_100
