"""`pacwise explore` itself."""

import json
import re
import signal
import socket
import subprocess
import sys
import threading
import webbrowser
from urllib.request import ProxyHandler, build_opener

import pytest

from pacwise.explore import Server


@pytest.mark.long
def test_the_command_serves_on_loopback_writes_nothing_and_stops_on_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "pacwise", "explore", "--no-browser", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = json.loads(process.stdout.readline())["address"]
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
            with build_opener(ProxyHandler({})).open(address, timeout=30) as page:
                assert b"Version space" in page.read()
            process.send_signal(signal.SIGINT)
            assert (*process.communicate(timeout=30), process.returncode) == ("", "", 0)
        finally:
            process.kill()
    assert not list(tmp_path.iterdir())


def test_a_shared_address_is_opened_on_this_servers_port(cli, monkeypatch):
    opened, browser_started = [], threading.Event()
    monkeypatch.setattr(webbrowser, "open", lambda address: (opened.append(address), browser_started.set()))
    monkeypatch.setattr(Server, "run", lambda server: (browser_started.wait(30), server._server.close()))
    run = cli("explore", "http://127.0.0.1:1/#learn?n=60&box=1,2,30,40")
    assert re.fullmatch(r"http://127\.0\.0\.1:\d\d+/#learn\?n=60&box=1,2,30,40", opened[0])
    assert (run.status, run.out) == (0, f"The page is at {opened[0]}\nPress Ctrl-C to stop.\n")


def test_a_port_in_use_and_an_address_with_no_view_are_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("explore", "--no-browser", "--port", taken.getsockname()[1])
    assert run.status == 2
    assert "Leave out --port" in run.err
    assert "names no view" in cli("explore", "predictions.csv").err
