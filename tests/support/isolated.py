"""`python isolated.py PROGRAM [ARGUMENT...]` runs it in a network namespace with only loopback."""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS = 0x8914
UP_LOOPBACK_RUNNING = 0x49


def restart_in_namespace(command):
    flags = ["-n"]
    if os.geteuid() != 0:
        flags += ["--map-current-user", "--keep-caps"]
    os.execvp("unshare", ["unshare", *flags, sys.executable, __file__, "--inside", *command])


def bring_up_loopback():
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_LOOPBACK_RUNNING))


if __name__ == "__main__":
    if sys.argv[1] != "--inside":
        restart_in_namespace(sys.argv[1:])
    bring_up_loopback()
    os.execvp(sys.argv[2], sys.argv[2:])
