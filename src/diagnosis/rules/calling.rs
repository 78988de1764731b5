//! Calls that were answered, but not well.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::diagnosis::catalog::*;
use crate::diagnosis::connection::{ConnectionEvents, Exchange, WireMessage};
use crate::diagnosis::{Hit, Traceback};
use crate::mcp::protocol::meta::ResultType;
use crate::mcp::protocol::schema::Schema;
use crate::mcp::protocol::{self, Method, code, extension, readable};
use crate::mcp::trace::{Outcome, Side};

const MAX_OUTPUT_CHARS: usize = 100_000;
/// How languages print an object that nobody has awaited, read or turned into text.
const SIGNS_OF_A_DUMP: [&str; 16] = [
    " object at 0x",
    "<coroutine object ",
    "<generator object ",
    "<async_generator object ",
    "<bound method ",
    "<Future pending",
    "<Task pending",
    "[object Object]",
    "[object Promise]",
    "[object Generator]",
    "[object AsyncGenerator]",
    "[object Response]",
    "Promise { <pending> }",
    "System.Threading.Tasks.Task`1[",
    "System.Collections.Generic.List`1[",
    "java.util.concurrent.CompletableFuture@",
];

/// Judges the exchanges of a connection one by one. Each rule is reported for the first call that
/// breaks it.
#[derive(Default)]
pub struct Calls {
    hits: Vec<Hit>,
    output_schemas: BTreeMap<String, Schema>,
}

impl Calls {
    pub fn add(
        &mut self,
        connection: &ConnectionEvents<'_>,
        exchange: &Exchange<'_>,
        response: &Value,
    ) {
        let revision = connection.analyses[exchange.reply.at].revision;
        if *exchange.method == Method::ListTools && revision.has().structured_output {
            remember_output_schemas(&exchange.reply, &mut self.output_schemas);
        }
        if exchange.method.uses().is_none() {
            return;
        }
        let name = exchange.request.role.subject().unwrap_or_default();
        if let Some(mut hit) = judge(connection, exchange, response, self.output_schemas.get(name))
            && self.hits.iter().all(|earlier| earlier.rule != hit.rule)
        {
            hit.evidence = format!("{name}: {}", hit.evidence);
            self.hits.push(hit);
        }
    }

    pub fn finish(mut self, connection: &ConnectionEvents<'_>) -> Vec<Hit> {
        self.hits.extend(unlisted_tool(connection));
        self.hits
    }
}

/// Reports a call that succeeded although the complete list of tools did not have its name.
fn unlisted_tool(connection: &ConnectionEvents<'_>) -> Option<Hit> {
    if connection.sent_by(Side::Server).any(|sent| sent.role.has_method(&Method::ToolsChanged)) {
        return None;
    }
    let mut listed = BTreeSet::new();
    let mut is_whole = false;
    let mut successes = Vec::new();
    for exchange in connection.exchanges() {
        if *exchange.method == Method::ListTools {
            let page = &exchange.reply.json()["result"];
            for tool in protocol::items(&page["tools"]) {
                listed.extend(tool["name"].as_str().map(str::to_owned));
            }
            is_whole = exchange.outcome == Outcome::Ok && page["nextCursor"].is_null();
        } else if *exchange.method == Method::CallTool
            && exchange.outcome == Outcome::Ok
            && is_whole
            && exchange.request.role.subject().is_some_and(|name| !listed.contains(name))
        {
            successes.push(exchange);
        }
    }
    for call in successes {
        if let Some(name) = call.request.role.subject()
            && !listed.contains(name)
        {
            let evidence = format!("{name} is not in tools/list, yet calling it gave no error");
            return Some(Hit::new(&UNLISTED_TOOL, call.reply.at, evidence));
        }
    }
    None
}

fn remember_output_schemas(list: &WireMessage<'_>, schemas: &mut BTreeMap<String, Schema>) {
    for tool in protocol::items(&list.json()["result"]["tools"]) {
        if let Some(name) = tool["name"].as_str()
            && let Some(schema) = tool.get("outputSchema")
            && !list.wire.hides(schema)
            && !list.wire.hides(&tool["name"])
            && let Ok(schema) = Schema::compile(schema)
        {
            schemas.insert(name.to_owned(), schema);
        }
    }
}

fn judge(
    connection: &ConnectionEvents<'_>,
    exchange: &Exchange<'_>,
    response: &Value,
    output_schema: Option<&Schema>,
) -> Option<Hit> {
    if let Some(hit) = exception(connection, exchange) {
        return Some(hit);
    }
    let at = exchange.reply.at;
    let result = &response["result"];
    match exchange.outcome {
        Outcome::ToolError => Some(Hit::new(&TOOL_ERROR, at, readable(result))),
        // A result of the wrong shape has no error code, and `messages.rs` reports it.
        Outcome::ProtocolError => {
            let message = response["error"]["message"].as_str().unwrap_or_default();
            Some(Hit::new(
                &REQUEST_REFUSED,
                at,
                format!("error {}, {message}", exchange.error_code?),
            ))
        }
        _ if ResultType::of(result) == ResultType::InputRequired => None,
        _ if extension::result_kind(result, connection.analyses[at].revision).is_some() => None,
        _ if *exchange.method == Method::CallTool => {
            judge_success(result, output_schema, &exchange.reply).or_else(|| empty_text(result, at))
        }
        _ => judge_success(result, None, &exchange.reply),
    }
}

/// Reports a tool's result whose blocks are all texts with nothing in them.
fn empty_text(result: &Value, at: usize) -> Option<Hit> {
    let blocks = protocol::items(&result["content"]);
    let is_blank =
        |block: &Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
    if blocks.is_empty() || !blocks.iter().all(is_blank) {
        return None;
    }
    Some(Hit::new(&EMPTY_TEXT, at, format!("\"text\": {}", blocks[0]["text"])))
}

/// Reports a failed call that left a stack trace on stderr.
fn exception(connection: &ConnectionEvents<'_>, exchange: &Exchange<'_>) -> Option<Hit> {
    if exchange.outcome != Outcome::ToolError && exchange.error_code != Some(code::INTERNAL_ERROR) {
        return None;
    }
    let log = connection.stderr(exchange.request.at, exchange.reply.at);
    let evidence = format!("stderr: {}", Traceback::read(&log)?.exception);
    Some(Hit::new(&HANDLER_EXCEPTION, exchange.reply.at, evidence))
}

fn judge_success(
    result: &Value,
    output_schema: Option<&Schema>,
    reply: &WireMessage<'_>,
) -> Option<Hit> {
    let at = reply.at;
    let structured = result.get("structuredContent");
    if let Some(schema) = output_schema {
        let checked = match structured {
            Some(structured) => schema.check_except(structured, |part| reply.wire.hides(part)),
            None => {
                Err("it has an outputSchema, but the result has no structuredContent".to_owned())
            }
        };
        if let Err(why) = checked {
            return Some(Hit::new(&OUTPUT_SCHEMA_VIOLATION, at, why));
        }
    }
    let text = readable(result);
    let size = text.chars().count();
    if size > MAX_OUTPUT_CHARS {
        return Some(Hit::new(&OVERSIZED_OUTPUT, at, format!("{size} characters")));
    }
    if result["content"].as_array().is_some_and(Vec::is_empty) && structured.is_none() {
        return Some(Hit::new(&EMPTY_RESULT, at, "\"content\": []"));
    }
    if text.trim() == "undefined" || SIGNS_OF_A_DUMP.iter().any(|sign| text.contains(sign)) {
        return Some(Hit::new(&UNREADABLE_RESULT, at, text));
    }
    None
}
