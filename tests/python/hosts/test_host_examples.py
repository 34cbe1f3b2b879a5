"""The programs in examples/python, run as their docstrings say. Airflow's is run by `make test-airflow`."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection

from kalends import Scheduler
from support import PATIENCE, ROOT, eventually

EXAMPLES = ROOT / "examples/python"


def test_the_pipeline_publishes_each_day_that_it_extracts():
    lines = subprocess.check_output(
        [sys.executable, EXAMPLES / "pipeline.py", "--week"], text=True
    ).splitlines()
    extracted = [line.split()[-2] for line in lines if line.startswith("extract")]
    assert len(extracted) >= 3
    assert [line.split()[-1] for line in lines if line.startswith("publish")] == extracted


@contextmanager
def reminders(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def request(method, path, **body):
            connection = HTTPConnection(*listener.getsockname(), timeout=PATIENCE)
            connection.request(method, path, json.dumps(body), {"content-type": "application/json"})
            response = connection.getresponse()
            text = response.read().decode()
            connection.close()
            return response.status, text if path == "/history" else json.loads(text or "null")

        command = [sys.executable, "-m", "uvicorn", "reminders:app", "--app-dir", EXAMPLES]
        command += ["--fd", str(listener.fileno())]
        variables = {**os.environ, "STORE": "reminders.db"}
        with subprocess.Popen(command, cwd=folder, env=variables, pass_fds=[listener.fileno()]) as process:
            try:
                yield request
            finally:
                process.terminate()


def test_the_service_keeps_a_reminder_across_a_restart(tmp_path):
    with reminders(tmp_path) as request:
        answer = request(
            "PUT", "/reminders/tea", schedule="2999-01-01T16:00", timezone="Asia/Tokyo", text="Tea"
        )
        assert answer == (200, {"id": "tea", "next": "2999-01-01T16:00:00+09:00", "last": None})
        status, error = request("PUT", "/reminders/spam", schedule="* * * * * *", text="Spam")
        assert (status, error["code"]) == (422, "too_large")
    deployed = Scheduler(tmp_path / "reminders.db")
    assert deployed.sync([{"id": "service/retired"}]).removed == ["service/digest"]
    with reminders(tmp_path) as request:
        assert request("POST", "/reminders/tea/send") == (202, {"run": "tea#1"})
        eventually(lambda: request("GET", "/reminders")[1][0]["last"] == "succeeded")
        assert [request("DELETE", "/reminders/tea")[0] for _ in range(2)] == [204, 404]
        request("PUT", "/reminders/%3Cb%3E", schedule="@yearly", text="Bold")
        request("POST", "/reminders/%3Cb%3E/send")
        eventually(lambda: request("GET", "/history")[1].count("<td>succeeded</td>") >= 2)
        page = request("GET", "/history")[1]
        assert ("<td>tea#1</td>" in page, "<td>&lt;b&gt;#" in page, "<b>" in page) == (True, True, False)
    assert [job.id for job in deployed.jobs()] == ["<b>", "service/digest"]
    deployed.stop()
