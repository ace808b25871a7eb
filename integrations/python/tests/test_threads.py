"""Other threads go on while the module works, and Ctrl-C ends it."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from living_memory import tables

# This is no measure of speed. It only keeps a fault from hanging the tests.
PATIENCE_SECONDS = 60


def test_the_interpreter_s_lock_is_free_while_it_works(tmp_path):
    # The call can end only if this thread runs meanwhile, and writes to the pipe.
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    writer = threading.Timer(0.2, pipe.write_text, ['{"a": 1}'])
    writer.start()
    assert tables(pipe)["pipe"]["a"].to_pylist() == [1]
    writer.join()


@pytest.mark.parametrize(
    "call",
    [
        "tables(sys.argv[1])",
        "tables(itertools.repeat(''))",
        "tables([[[[[''] * 1000] * 1000] * 1000] * 1000])",
        "convert(itertools.repeat(b'1'), b'{\"title\": \"t\"}')",
    ],
)
def test_ctrl_c_ends_a_call_that_would_never_end(call, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    program = f"""
import itertools, os, signal, sys, threading, pyarrow
from living_memory import convert, tables
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, os.kill, [os.getpid(), {signal.SIGINT.value}]).start()
try:
    {call}
except KeyboardInterrupt:
    print(len(tables([{{}}])))
"""
    command = [sys.executable, "-c", program, tmp_path / "pipe"]
    assert subprocess.check_output(command, timeout=PATIENCE_SECONDS) == b"2\n"
