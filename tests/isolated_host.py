"""Runs a host's command beside a scripted model, in a network namespace of its own, and prints what the model was sent.

`MODEL_URL` in the command's words stands for the model's address.
"""

import json
import socket
import subprocess
import sys

from scripted_model import ScriptedModel

assert [name for _, name in socket.if_nameindex()] == ["lo"], "start this under `unshare --net`"
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
with ScriptedModel() as model:
    command = [word.replace("MODEL_URL", model.url) for word in sys.argv[1:]]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240)
print(json.dumps({"sent": [request.raw.decode() for request in model.received], "printed": done.stdout + done.stderr}))
