"""A cmd: bot that plays some legal moves and then fails: `faulty_bot.py FAULT MOVES PID_FILE`.

It starts a child of its own, and notes both process ids, so that a test can see them end.
"""

import json
import os
import shlex
import signal
import subprocess
import sys
import time


def spec(fault, moves, pid_file):
    return "cmd:" + shlex.join([sys.executable, "-S", __file__, fault, str(moves), str(pid_file)])


def fail(fault, view):
    if fault == "crash":
        raise RuntimeError("out of ideas")
    if fault == "signal":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "hang":
        time.sleep(60)
    while fault in ("endless_line", "endless_lines", "endless_log"):
        stream = sys.stderr if fault == "endless_log" else sys.stdout
        stream.write("x" * 1000 if fault == "endless_line" else 2 * (view["legal"][0] + "\n"))
    answers = {
        "nonsense": b"hello there",
        "bytes": b"\xff\xfe\x00",
        "empty": b"",
        "illegal": b"pass",
        "refusal": b"error: I do not play this game",
        "overrun": b"discard %s; draw" % view["rack"].split()[0].encode(),
        "windows": b"\xef\xbb\xbf " + view["legal"][0].upper().encode() + b";\r",
    }
    os.write(1, answers[fault] + b"\n")


def main(fault, moves, pid_file):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen(["sleep", "60"])
    with open(pid_file, "a") as file:  # noqa: PTH123
        print(os.getpid(), child.pid, file=file)
    print("thinking", file=sys.stderr, flush=True)
    for count, line in enumerate(sys.stdin):
        view = json.loads(line)
        if count < int(moves):
            print(view["legal"][0], flush=True)
        else:
            fail(fault, view)


if __name__ == "__main__":
    main(*sys.argv[1:])
