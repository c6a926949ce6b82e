"""Who may use the server of `play` on a computer with several users."""

import contextlib
import os
import pty
import re
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from program import SHAHMAT, started, wait_until

NOBODY = 65534
ROUTES = ["GET /api/info", "GET /api/run", "GET /%61pi/run/games", "POST /api/search"]
ASK = r"""exec 3<>"/dev/tcp/$1/$2"
printf '%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n%s\r\n\r\n' "$3" "$4" >&3
read -r _ status _ <&3 && echo "$status"
"""
BASH = "/bin/bash"


def status(address, route="GET /api/info", token="", shell=BASH, **options):
    url = urlsplit(address)
    header = f"Authorization: Bearer {token}"
    command = [shell, "-c", ASK, "ask", url.hostname, str(url.port), route, header]
    return int(subprocess.check_output(command, cwd="/", env={}, timeout=60, **options))


@contextlib.contextmanager
def serving(*flags, **options):
    """The printed address, and the token."""
    with started("play", "--port=0", *flags, **options) as process:
        address = process.stdout.readline().strip()
        lines = [address] if "token=" in address else process.stderr
        yield address, next(line for line in lines if "token=" in line).split("token=")[1].strip()


def can_listen_on(host):
    with contextlib.suppress(OSError), socket.socket(socket.getaddrinfo(host, 0)[0][0]) as probe:
        probe.bind((host, 0))
        return True
    return False


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "::1"])
def test_another_user_needs_the_token_and_the_owner_does_not(host):
    if not can_listen_on(host):
        pytest.skip(f"this computer has no {host}")
    with serving("--host", host) as (address, token):
        assert address.endswith("/") and status(address) == 200
        for route in ROUTES:
            assert status(address, route, user=NOBODY) == 401
            assert status(address, route, token[:-1], user=NOBODY) == 401
        assert status(address, token=token, user=NOBODY) == 200


@pytest.mark.parametrize("name", ["ssh", "sshd", "sshd-session"])
def test_the_owners_tunnel_needs_the_token(name, tmp_path):
    tunnel = shutil.copy(BASH, tmp_path / name)
    with serving() as (address, token):
        assert status(address) == 200
        assert status(address, shell=tunnel) == 401
        assert status(address, token=token, shell=tunnel) == 200


@pytest.mark.parametrize(
    ("flags", "variables"), [(["--allow-host=chess.test"], {}), ([], {"SHAHMAT_TOKEN": "a-secret"})]
)
def test_behind_a_proxy_or_by_choice_the_owner_needs_it_too(flags, variables):
    with serving(*flags, variables=variables) as (address, token):
        assert (status(address), status(address, token=token)) == (401, 200)


@pytest.mark.parametrize("opener", ["xdg-open", "wslview"])
def test_the_browser_opens_with_no_token_in_a_command_line(opener, tmp_path):
    seen = tmp_path / "arguments"
    (tmp_path / opener).write_text(f'#!/bin/sh\necho "$@" >"{seen}"\n')
    (tmp_path / opener).chmod(0o755)
    variables = os.environ | {"PATH": str(tmp_path), "DISPLAY": ":0"}
    screen, terminal = pty.openpty()
    command = [SHAHMAT, "play", "--port=0"]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=variables) as process:
        try:
            wait_until(lambda: seen.exists() and seen.read_text())
            said = b""
            while not (printed := re.search(rb"(http\S+)\?token=\w{32}", said)):
                said += os.read(screen, 4096)
            argument = seen.read_text().strip()
            if opener == "wslview":
                assert printed[0] in Path(argument).read_bytes()
                assert Path(argument).parent.stat().st_mode & 0o077 == 0
            else:
                assert argument == printed[1].decode()
        finally:
            process.terminate()
    os.close(screen)
    os.close(terminal)
    assert not Path(argument).exists()
