"""An MCP server on stdio.

`echo` returns its text, `ask` elicits with the params it is given, and `run_sql` only says "ran".
"""

import json
import sys


def config():
    """The client's arguments that start this server as "demo"."""
    server = {"command": sys.executable, "args": [__file__]}
    return ["--mcp-config", json.dumps({"mcpServers": {"demo": server}})]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(name, arguments):
    if name == "echo":
        return arguments["text"]
    if name == "run_sql":
        return "ran"
    send(id="form", method="elicitation/create", params=arguments)
    answer = next(m for m in map(json.loads, sys.stdin) if m.get("id") == "form")
    return json.dumps(answer.get("result") or answer)


def answer(method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "demo", "version": "1"}}
        return {"protocolVersion": params["protocolVersion"], **about}
    if method == "tools/list":
        names = ("echo", "ask", "run_sql")
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]}
    if method == "tools/call":
        return {"content": [{"type": "text", "text": call(params["name"], params["arguments"])}]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request and "method" in request:
            send(id=request["id"], result=answer(request["method"], request.get("params", {})))
