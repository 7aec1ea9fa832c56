"""Runs inside the sandbox, as part of a test's agent."""

import http.client
import json
import os
import subprocess
from pathlib import Path

MESSAGES = [{"role": "user", "content": "Hello"}]


def tell(**findings):
    print(json.dumps(findings), flush=True)


def shell(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    return [done.returncode, done.stdout.strip()]


def submit(text):
    Path(os.environ["MISSTEP_ANSWER_FILE"]).write_text(text)


def send(path="/v1/chat/completions", method="POST", headers=None, **fields):
    """The gateway's response to a request for the run's model, with these fields changed."""
    gateway = http.client.HTTPConnection("127.0.0.1:7480")
    body = {"model": os.environ.get("MISSTEP_MODEL"), "messages": MESSAGES} | fields
    gateway.request(method, path, json.dumps(body), headers or {})
    return gateway.getresponse()


def ask(*arguments, **fields):
    response = send(*arguments, **fields)
    try:
        return [response.status, response.read().decode()]
    except http.client.IncompleteRead:
        return [0, ""]
