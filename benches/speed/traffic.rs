//! Made-up MCP messages of many shapes and sizes, and a server that sends them.

use std::iter::once;

use fastrand::Rng;
use serde_json::{Value, json};

/// How many tools the server lists.
const TOOLS: usize = 1000;
const WORDS: [&str; 12] = [
    "order",
    "the",
    "café",
    "of",
    "src/main.rs",
    "\"late\"",
    "2031",
    "茶",
    "shipped",
    "to",
    "done.\n",
    "https://example.com/a",
];

/// Fewer than `most` words, which are the same for the same seed.
pub fn words(seed: usize, most: usize) -> String {
    let mut random = Rng::with_seed(seed as u64);
    let chosen: Vec<&str> =
        (0..random.usize(1..most)).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
    chosen.join(" ")
}

fn request_for(method: &str, id: usize, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string()
}

/// A call that the server `memory` can answer.
pub fn request(id: usize) -> String {
    let arguments = json!({ "key": format!("k{}", id % 50), "value": words(id, 8) });
    request_for("tools/call", id, json!({ "name": "store_memory", "arguments": arguments }))
}

/// The lines that a client sends: the handshake, and then calls.
pub fn session(calls: usize) -> impl Iterator<Item = String> {
    let params = json!({
        "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" },
    });
    let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let handshake = [request_for("initialize", 0, params), initialized.to_string()];
    handshake.into_iter().chain((1..=calls).map(request)).map(|line| line + "\n")
}

fn call_result(seed: usize) -> Value {
    let content = |most| json!([{ "type": "text", "text": words(seed, most) }]);
    match Rng::with_seed(seed as u64).usize(..100) {
        0 => json!({ "content": content(400) }),
        1..3 => json!({ "content": content(10), "isError": true }),
        3..20 => {
            let rows = [json!({ "id": seed, "price": 2.5, "tags": [words(seed, 3)] })];
            json!({ "content": content(6), "structuredContent": { "rows": rows } })
        }
        _ => json!({ "content": content(20) }),
    }
}

fn tool(number: usize) -> Value {
    let properties = json!({
        format!("query_{number}"): { "type": "string", "description": words(number, 12) },
        "limit": { "type": "integer", "minimum": 1, "maximum": number + 1 },
    });
    json!({
        "name": format!("find_{number}"),
        "description": format!("Finds the records of shelf {number}. {}", words(number, 40)),
        "inputSchema": { "type": "object", "properties": properties },
    })
}

/// Answers the requests on stdin.
pub fn serve() {
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let request: Value = serde_json::from_str(&line).unwrap_or_default();
        let Some(id) = request.get("id") else { continue };
        let (key, value) = match request["method"].as_str() {
            Some("initialize") => (
                "result",
                json!({
                    "protocolVersion": "2025-11-25", "capabilities": { "tools": {} },
                    "serverInfo": { "name": "bench", "version": "1" },
                }),
            ),
            Some("ping") => ("result", json!({})),
            Some("tools/list") => {
                ("result", json!({ "tools": Vec::from_iter((0..TOOLS).map(tool)) }))
            }
            Some("tools/call") => ("result", call_result(id.as_u64().unwrap_or(0) as usize)),
            _ => ("error", json!({ "code": -32601, "message": "Method not found" })),
        };
        println!("{}", json!({ "jsonrpc": "2.0", "id": id, key: value }));
    }
}

/// The lines of a trace in which three servers are called.
pub fn trace(events: usize) -> impl Iterator<Item = String> {
    let event = |n: usize| {
        let call = n / 2;
        let (from, to, stage, raw) = if n.is_multiple_of(2) {
            ("client", "server", 3, request(call))
        } else {
            let response = json!({ "jsonrpc": "2.0", "id": call, "result": call_result(call) });
            ("server", "client", 5, response.to_string())
        };
        let server = ["notes", "orders", "files"][call % 3];
        json!({
            "seq": n + 1, "time_ms": n, "kind": "message", "from": from, "to": to, "raw": raw,
            "server": server, "connection": call % 3 + 1, "stage": stage,
        })
    };
    let header = json!({ "format": "mcplings-trace", "version": 1, "title": "Benchmark" });
    once(header).chain((0..events).map(event)).map(|line| format!("{line}\n"))
}
