//! Finds the calls in a trace: each use of a tool, a resource or a prompt, with what came of it.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::stable;
use crate::base::redact::{one_line, printable};
use crate::diagnosis::{self, Analysis, Role};
use crate::mcp::protocol::content::readable;
use crate::mcp::protocol::{Method, Primitive, Revision, as_text, items};
use crate::mcp::trace::{ConnectionId, Event, Outcome, Side};

const MAX_TITLE_CHARS: usize = 60;
/// JSON-RPC's errors for a line that is no request at all. A test's step always sends a sound one.
const BAD_MESSAGE_CODES: [i64; 2] = [-32700, -32600];

const HOLDS_SECRET: &str = "it holds a secret, and no secret is written to the file";
const NO_REPLY: &str = "it got no reply";
const ASKED_BACK: &str = "the server asked a question or began a task, and a test can do neither";
const BROKE_PROTOCOL: &str = "the request or its reply broke the protocol";

pub struct Call {
    pub server: String,
    pub launch: Option<ConnectionId>,
    pub(super) primitive: Primitive,
    /// The name of the tool or the prompt, or the URI of the resource.
    pub(super) name: String,
    pub(super) arguments: Map<String, Value>,
    /// What came back, or why no step can stand for this call.
    pub(super) reply: Result<Reply, &'static str>,
    /// Whether the server has given a result that is no error.
    has_succeeded: bool,
    is_read_only: bool,
}

pub(super) enum Reply {
    Result { text: String, structured: Value },
    Refused,
}

impl Call {
    pub(super) fn may_change_state(&self) -> bool {
        self.has_succeeded && !self.is_read_only
    }

    /// A name for a test of it, such as `to_fahrenheit with celsius 100`.
    pub(super) fn title(&self) -> String {
        let mut title = self.name.to_string();
        if matches!(self.reply, Ok(Reply::Refused)) {
            title += if self.arguments.is_empty() { " is refused" } else { " refuses" };
        } else if !self.arguments.is_empty() {
            title += " with";
        }
        let arguments: Vec<String> = self
            .arguments
            .iter()
            .map(|(key, value)| format!(" {key} {}", as_text(value)))
            .collect();
        title += &arguments.join(",");
        printable(&one_line(stable::start_of(&title, MAX_TITLE_CHARS))).into_owned()
    }
}

/// The calls in the order in which they were sent. The events must be masked already.
pub fn calls_in(events: &[Event]) -> Vec<Call> {
    let analyses = diagnosis::analyze(events, Revision::default());
    let read_only = read_only_tools(events, &analyses);
    let questions: Vec<usize> =
        (0..events.len()).filter(|at| is_question(&analyses[*at].role)).collect();
    let mut opened = BTreeSet::new();
    let mut calls = Vec::new();
    for (at, (event, analysis)) in events.iter().zip(&analyses).enumerate() {
        if analysis.role.has_method(&Method::Initialize) {
            opened.insert(event.connection);
        }
        let Role::Request { method, subject: Some(name), has_meta, reply, .. } = &analysis.role
        else {
            continue;
        };
        let (Some(primitive), Some(wire)) = (method.uses(), event.wire()) else { continue };
        if wire.from == Side::Server {
            continue;
        }
        let params = event.message_json()["params"].take();
        let arguments = params["arguments"].as_object().cloned().unwrap_or_default();
        let is_sound = (*has_meta || opened.contains(&event.connection))
            && (params["arguments"].is_null() || params["arguments"].is_object());
        let was_asked = params.get("inputResponses").is_some()
            || reply.is_some_and(|end| {
                let between = &questions[questions.partition_point(|asked| *asked < at)..];
                let mut between = between.iter().take_while(|asked| **asked < end);
                between.any(|asked| events[*asked].connection == event.connection)
            });
        let outcome = match reply {
            _ if wire.hides(&params["arguments"]) || wire.hides(&name.to_string().into()) => {
                Err(HOLDS_SECRET)
            }
            _ if !is_sound => Err(BROKE_PROTOCOL),
            _ if was_asked => Err(ASKED_BACK),
            Some(end) => reply_in(&events[*end], &analyses[*end].role),
            None => Err(NO_REPLY),
        };
        let server = event.server.as_deref().unwrap_or_default().to_owned();
        calls.push(Call {
            is_read_only: primitive != Primitive::Tool
                || read_only.contains(&(server.clone(), name.to_string())),
            has_succeeded: reply.is_some_and(|end| {
                matches!(analyses[end].role, Role::Response { outcome: Outcome::Ok, .. })
            }),
            server,
            launch: event.connection,
            primitive,
            name: name.to_string(),
            arguments,
            reply: outcome,
        });
    }
    calls
}

fn is_question(role: &Role) -> bool {
    matches!(role, Role::Request { method, .. } if method.asks_client())
}

fn reply_in(event: &Event, role: &Role) -> Result<Reply, &'static str> {
    match role {
        Role::Response { outcome: Outcome::Ok, .. } => {
            let result = event.message_json()["result"].take();
            if ["content", "contents", "messages"].iter().all(|key| result.get(key).is_none()) {
                return Err(ASKED_BACK);
            }
            Ok(Reply::Result {
                text: readable(&result),
                structured: result["structuredContent"].clone(),
            })
        }
        Role::Response { outcome: Outcome::ToolError, .. } => Ok(Reply::Refused),
        Role::Response { code: Some(code), .. } if !BAD_MESSAGE_CODES.contains(code) => {
            Ok(Reply::Refused)
        }
        _ => Err(BROKE_PROTOCOL),
    }
}

/// The server and the name of each tool that is listed with `readOnlyHint`.
fn read_only_tools(events: &[Event], analyses: &[Analysis]) -> BTreeSet<(String, String)> {
    let mut tools = BTreeSet::new();
    for (event, analysis) in events.iter().zip(analyses) {
        if !analysis.role.has_method(&Method::ListTools) {
            continue;
        }
        for tool in items(&event.message_json()["result"]["tools"]) {
            if tool["annotations"]["readOnlyHint"] == true {
                tools.insert((
                    event.server.as_deref().unwrap_or_default().to_owned(),
                    as_text(&tool["name"]),
                ));
            }
        }
    }
    tools
}
