# RUN: python3 %s %t
"""The command's streams, inheritance, status, signals and job control are as without a recorder."""
import os
import pty
import signal
import subprocess
import sys

from harness import same
from recorder import RECORD, run, start, state, wait_until

same(run("sh", "-c", "cat; echo $1 >&2; exit 9", "sh", "-o", stdin=b"in", status=9)[0], "in")
run("sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV)
run("sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)


def change_signals():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])


for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"], ["env"]):
    plain, recorded = (subprocess.run(prefix + command, capture_output=True,
                                      preexec_fn=change_signals).stdout for prefix in ([], RECORD))
    same(recorded, plain)

# It names each signal that it gets, and takes the last in the usual way.
LISTENER = """
import os, signal
heard = signal.valid_signals() - {signal.SIGTERM, signal.SIGTSTP, signal.SIGCONT}
signal.pthread_sigmask(signal.SIG_BLOCK, heard)
print(os.getpid(), flush=True)
while True:
    info = signal.sigtimedwait(heard, 0)
    if info:
        print(signal.Signals(info.si_signo).name, flush=True)
"""

# Real-time signals are queued, so one that was passed on needlessly would come twice.
recorder = start(*RECORD, sys.executable, "-c", LISTENER, preexec_fn=os.setpgrp)
pid = int(recorder.stdout.readline())
for send, target in ((os.killpg, recorder.pid), (os.kill, recorder.pid), (os.kill, pid)):
    for number in (signal.SIGRTMIN, signal.SIGUSR1, signal.SIGINT):
        send(target, number)
        same(recorder.stdout.readline(), number.name + "\n")
for name in "ABRT", "TRAP", "SYS", "SEGV", "BUS", "ILL", "FPE", "PIPE", "XFSZ", "HUP", "WINCH":
    os.kill(recorder.pid, signal.Signals["SIG" + name])
    same(recorder.stdout.readline(), f"SIG{name}\n")
os.kill(pid, signal.SIGSTOP)
wait_until(lambda: state(pid) == "T")
os.kill(pid, signal.SIGCONT)
recorder.terminate()
same((recorder.communicate()[0], recorder.returncode), ("", -signal.SIGTERM))


def act_as_shell(terminal, name):
    """Runs the recorder as a foreground job, and types at it."""
    def enter_foreground():
        os.setpgrp()
        os.tcsetpgrp(device, os.getpid())
        signal.signal(signal.SIGTTOU, signal.SIG_DFL)

    device = os.open(name, os.O_RDWR)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    job = start(*RECORD, sys.executable, "-c", LISTENER, preexec_fn=enter_foreground)
    pid = int(job.stdout.readline())
    for stop, number in ((lambda: os.write(terminal, b"\x1a"), signal.SIGTSTP),
                         (lambda: os.kill(pid, signal.SIGSTOP), signal.SIGSTOP)):
        stop()
        same(os.WSTOPSIG(os.waitpid(job.pid, os.WUNTRACED)[1]), number)
        wait_until(lambda: state(pid) == "T")
        os.killpg(job.pid, signal.SIGCONT)
        os.write(terminal, b"\x03")
        same(job.stdout.readline(), "SIGINT\n")
    os.kill(pid, signal.SIGTERM)
    output, messages = job.communicate()
    same((output, job.returncode), ("", -signal.SIGTERM))
    assert "hearth convert" in messages or "no samples" in messages, messages


terminal, far_end = pty.openpty()
shell = os.fork()
if shell == 0:
    os.setsid()
    act_as_shell(terminal, os.ttyname(far_end))
    os._exit(0)
same(os.waitpid(shell, 0)[1], 0)

# What the command closes is closed, although the recorder inherited it too.
reader, writer = os.pipe()
recorder = subprocess.Popen([*RECORD, "bash", "-c", f"exec >&- {writer}>&-; read -r line"],
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, pass_fds=[writer])
os.close(writer)
same((recorder.stdout.read(), os.read(reader, 1)), (b"", b""))
recorder.communicate(b"\n")
same(recorder.returncode, 0)

# With no terminal, the parent still sees a stop, and either process can be continued.
for through_recorder in True, False:
    recorder = subprocess.Popen([*RECORD, "sh", "-c", "echo $$; kill -STOP $$; exit 7"],
                                stdout=subprocess.PIPE)
    pid = int(recorder.stdout.readline())
    same(os.WSTOPSIG(os.waitpid(recorder.pid, os.WUNTRACED)[1]), signal.SIGSTOP)
    os.kill(recorder.pid if through_recorder else pid, signal.SIGCONT)
    same(recorder.wait(), 7)
