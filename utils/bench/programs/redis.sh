#!/usr/bin/env bash
# Sends a Redis server a mix of commands in one pipeline, and prints some of what it then holds.
#
# usage: redis.sh SERVER CLIENT SEED ROUNDS
set -eu
commands=$2-$3-$4.txt socket=${TMPDIR:-/tmp}/hearth-redis-$$
[ -f "$commands" ] || awk -v seed="$3" -v count="$4"000 'BEGIN {
    srand(seed)
    range["K"] = 2000; range["G"] = 40; range["V"] = 100000
    kinds = split("SET s:K V|GET s:K|GET s:K|INCR n:K|LPUSH l:G V|RPOP l:G|LRANGE l:G 0 9|" \
                  "SADD e:G K|SISMEMBER e:G V|HSET h:G K V|HGET h:G K|ZADD z:G V m:K|" \
                  "ZRANGE z:G 0 4|ZSCORE z:G m:K|EXPIRE s:K 9999|MSET s:K V t:G V|DEL s:K", forms, "|")
    while (count--) {
        words = split(forms[1 + int(rand() * kinds)], word, " ")
        printf "*%d\r\n", words
        for (i = 1; i <= words; i++) {
            last = substr(word[i], length(word[i]))
            if (i > 1 && last in range)
                word[i] = substr(word[i], 1, length(word[i]) - 1) int(rand() * range[last])
            printf "$%d\r\n%s\r\n", length(word[i]), word[i]
        }
    }
}' >"$commands"
"$1" --port 0 --unixsocket "$socket" --save '' >/dev/null &
trap 'kill $!' ERR
until "$2" -s "$socket" PING &>/dev/null; do sleep 0.001; done
"$2" -s "$socket" --pipe <"$commands" >/dev/null
"$2" -s "$socket" <<<$'DBSIZE\nZRANGE z:1 0 9\nLLEN l:1\nSHUTDOWN'
wait
