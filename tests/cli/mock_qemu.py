"""Stands in for QEMU: `mock_qemu.py SOCKET ARGUMENT...`.

It hands its arguments, and the descriptors that they name, to the test that listens on SOCKET. The
test then plays the guest. Each later message is a Python statement for this process to run.
"""

import json
import os
import re
import socket
import sys


def main():
    test = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    test.connect(sys.argv[1])
    numbers = [int(it) for it in re.findall(r"\bfd[=/](\d+)", " ".join(sys.argv[2:]))]
    about = {"words": sys.argv[2:], "numbers": numbers, "pid": os.getpid()}
    socket.send_fds(test, [json.dumps(about).encode()], numbers)
    for number in numbers:
        os.close(number)
    while statement := test.recv(1 << 16):
        exec(statement)
        test.send(b"done")


if __name__ == "__main__":
    main()
