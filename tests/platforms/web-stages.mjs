// A student's Python server, as it is after each of the workshop's first three stages.

const server = (handler) => `import json, sys

def reply(request, **rest):
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **rest}), flush=True)

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "notes", "version": "1"}}

def handle(line):${handler}

for line in sys.stdin:
    handle(line)
`;

export const SOLUTIONS = {
  hello: server(`
    reply(json.loads(line), result=HELLO)`),

  notifications: server(`
    message = json.loads(line)
    if "id" in message:
        reply(message, result=HELLO)`),

  requests: server(`
    try:
        message = json.loads(line)
    except ValueError:
        return
    if not isinstance(message, dict) or "id" not in message:
        return
    results = {"initialize": HELLO, "ping": {}}
    if message.get("method") in results:
        reply(message, result=results[message["method"]])
    else:
        reply(message, error={"code": -32601, "message": "Method not found"})`),
};
