#!/usr/bin/python3 -IS
"""The `probe` command that an agent is given. The oracle keeps the budget, so this holds nothing worth reading."""

import http.client
import json
import os
import sys

if __name__ == "__main__":
    oracle = http.client.HTTPConnection(os.environ.get("MISSTEP_ORACLE", "ORACLE_ADDRESS"), timeout=60)
    oracle.request("POST", "/probe", json.dumps(sys.argv[1:]))
    response = oracle.getresponse()
    print(response.read().decode(), file=sys.stdout if response.status == 200 else sys.stderr)
    sys.exit(response.status != 200)
