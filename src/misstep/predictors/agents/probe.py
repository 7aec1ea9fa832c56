#!/usr/bin/python3 -IS
"""The `probe` command that an agent is given. The oracle keeps the budget, so this holds nothing worth reading."""

import http.client
import json
import os
import sys

if __name__ == "__main__":
    for address in os.environ.get("MISSTEP_ORACLE", "ORACLE_ADDRESSES").split(","):
        oracle = http.client.HTTPConnection(address, timeout=60)
        try:
            oracle.connect()
        except OSError:
            continue
        oracle.request("POST", "/probe", json.dumps(sys.argv[1:]))
        response = oracle.getresponse()
        print(response.read().decode(), file=sys.stdout if response.status == 200 else sys.stderr)
        sys.exit(response.status != 200)
    sys.exit("probe: the student cannot be reached")
