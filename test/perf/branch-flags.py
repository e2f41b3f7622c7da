# RUN: python3 %s %t
"""Branches that the hardware lists but did not execute are left out."""
from harness import build, convert, same
from recording import BRANCH_STACK, CALL_STACK_BRANCH, ELSEWHERE, Event, Recording

app = build()

for byte_order in "<>":
    recording = Recording(Event("cycles:u", BRANCH_STACK), byte_order=byte_order)
    process = recording.load(app)
    intel_mispredicted = recording.bits(1, 0) | recording.bits(37, 4, 16)
    amd_wrong_path, amd_right_path = recording.bits(1, 24, 2), recording.bits(3, 24, 2)
    arm_not_taken = recording.bits(1, 33)
    last = process.at("alpha", app.symbols["alpha"][1] - 1)
    for unexecuted in amd_wrong_path, arm_not_taken:
        process.sample("alpha", branches=[(last, ELSEWHERE, amd_right_path),
                                          (ELSEWHERE, process.at("beta"), unexecuted),
                                          (ELSEWHERE, process.at("alpha"), intel_mispredicted)])
    same(convert(recording.write("perf.data")).heads, {"alpha": 2})

# With --call-graph lbr, the entries are a call stack, and no code ran straight between them.
recording = Recording(Event("cycles:u", BRANCH_STACK, CALL_STACK_BRANCH))
recording.load(app).call("alpha", 5)
result = convert(recording.write("perf.data"))
assert "leave some kinds of branch out" in result.messages and "timer samples" in result.messages
same(result.heads, {})
