import os
import signal
import stat

import httpx
import pytest

from tests.support.installation import wait_until


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["ctrl-c in a terminal", "a signal to serve alone"])
def test_serve_runs_three_parts_and_stops_them_all(installation, send):
    url = installation.serve()
    assert httpx.get(f"{url}/healthz", trust_env=False).status_code == 200
    assert httpx.get(f"{url}/healthz", headers={"Host": "other.example"}, trust_env=False).status_code == 400
    commands = " ".join(installation.children().values())
    assert all(part in commands for part in ("gunicorn", " worker ", " beat"))
    assert "Address already in use" in installation.refused("serve", "--port", url.rpartition(":")[2])

    send(installation.server.pid, signal.SIGINT)
    assert installation.server.wait(30) == 0
    wait_until(lambda: not installation.children(), "every process has gone", seconds=5)
    assert "Traceback" not in installation.log.read_text()
    assert stat.S_IMODE((installation.home / "secret-key").stat().st_mode) == 0o600
