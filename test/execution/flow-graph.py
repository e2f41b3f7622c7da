# RUN: python3 %s %t
"""An execution counts the edges between blocks, whether they were jumped along or fallen along."""
import subprocess

from harness import build, same, save
from recording import BRANCH_STACK, ELSEWHERE, Event, Recording

save("walk.s", """
    .globl walk; .type walk, @function
walk:
1:  test %edi, %edi
    jz 2f
    inc %eax
2:  dec %edi
    jnz 1b
    jmp *%rsi
    nop
    nop
    ret
    .size walk, . - walk
end: ret
""")
START, JZ, DEC, JNZ, JMP, NOP, RET = 0, 2, 6, 8, 10, 12, 14
app = build("app", "walk.s")
recording = Recording(Event("cycles", BRANCH_STACK))
process = recording.load(app)


def run(times, *path):
    branches = [(ELSEWHERE, process.at("walk")),
                *([process.at("walk", offset) for offset in branch] for branch in path),
                (process.at("walk", RET), ELSEWHERE)]
    process.sample("walk", times, branches=branches[::-1])


def graph():
    return subprocess.check_output(["flow-graph", recording.write("perf.data")],
                                   text=True).splitlines()


run(5, (JZ, DEC), (JNZ, START), (JMP, NOP))
run(2, (JMP, NOP + 1))
same(graph(), ["0: 12 ->1:7 ->2:5", "1: 7 ->2:7", "2: 12 ->3:7 ->0:5", "3: 7 ->4:5 ->5:2",
               "4: 5 ->5:5", "5: 7"])

# A timer sample speaks for its block, and for no edge.
recording = Recording()
process = recording.load(app)
process.sample(process.at("walk", DEC), 2)
same(graph(), ["0: 0 ->1:0 ->2:0", "1: 0 ->2:0", "2: 128 ->3:0 ->0:0", "3: 0", "4: 0"])
