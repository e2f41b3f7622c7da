// The words for verdicts that both the converter and the report state.
#pragma once

#include "analysis/sufficiency.h"
#include "analysis/time_shares.h"
#include "report/json.h"

// Such as "libc.so.6" or "the kernel". The caller frees these.
char *describe_time_place(const struct time_share *share);

// Such as "49% in the kernel, 25% in redis-server, 23% in libc.so.6".
char *describe_time_shares(const struct time_shares *shares);

// Such as "record about 4 times as long".
char *describe_shortfall(struct sufficiency sufficiency);

// Sets "time", unless there are no shares.
void set_time_shares(json_object *parent, const struct time_shares *shares);
