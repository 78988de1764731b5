//! Works out what each message is, which request it answers, and in which revision it was said.

use std::collections::BTreeMap;
use std::slice;

use serde_json::Value;

use crate::base::shared_text::{SharedText, TextPool};
use crate::mcp::protocol::meta::{self, ResultType};
use crate::mcp::protocol::{
    Malformed, Message, Method, Packet, Request, RequestId, Response, Revision, extension, shape,
};
use crate::mcp::trace::{ConnectionId, Event, EventKind, Outcome, Side, Transport, Wire};

/// What is known about an event once the events before it have been read.
#[derive(Clone, Debug)]
pub struct Analysis {
    pub role: Role,
    pub revision: Revision,
    pub transport: Transport,
}

/// The part that an event plays in the conversation.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// It did not cross the wire.
    Other,
    Request {
        id: RequestId,
        method: Method,
        /// The tool, resource or prompt that it names.
        subject: Option<SharedText>,
        /// It names its revision in `_meta`, as a stateless request does.
        has_meta: bool,
        /// The position of its response.
        reply: Option<usize>,
    },
    Notification {
        method: Method,
    },
    Response {
        id: Option<RequestId>,
        /// The position of the request with this id, if there was one.
        request: Option<usize>,
        /// That request's method.
        method: Option<Method>,
        outcome: Outcome,
        /// The code of its error, if it has one.
        code: Option<i64>,
        /// A few words to label its arrow.
        summary: SharedText,
    },
    /// Several messages on one line, in the revision that allows it.
    Batch(Vec<Role>),
    /// On the wire, but not a message.
    Stray(Malformed),
}

impl Role {
    /// The tool, resource or prompt that a request names.
    pub fn subject(&self) -> Option<&str> {
        if let Self::Request { subject, .. } = self { subject.as_deref() } else { None }
    }

    /// The method of a request or notification, or the one that a response answers.
    pub fn method(&self) -> Option<&Method> {
        match self {
            Self::Request { method, .. } | Self::Notification { method } => Some(method),
            Self::Response { method, .. } => method.as_ref(),
            Self::Other | Self::Batch(_) | Self::Stray(_) => None,
        }
    }

    /// Whether that is `method`.
    pub fn has_method(&self, method: &Method) -> bool {
        self.method() == Some(method)
    }

    /// Its method as text, or "" if it has none.
    pub fn method_name(&self) -> &str {
        self.method().map_or("", Method::name)
    }

    /// The roles in a batch, or else just this one.
    pub fn members(&self) -> &[Self] {
        if let Self::Batch(roles) = self { roles } else { slice::from_ref(self) }
    }
}

/// One analysis for each event. `revision` is assumed until a connection shows its own.
pub fn analyze(events: &[Event], revision: Revision) -> Vec<Analysis> {
    let mut connections: BTreeMap<Option<ConnectionId>, Pairing> = BTreeMap::new();
    let mut analyses: Vec<Analysis> = Vec::with_capacity(events.len());
    for event in events {
        let pairing = connections
            .entry(event.connection)
            .or_insert_with(|| Pairing { revision, ..Pairing::default() });
        let mut role = Role::Other;
        match &event.kind {
            EventKind::Launch { transport, .. } => pairing.transport = *transport,
            EventKind::Message(wire) => role = pairing.role_of_line(wire, &mut analyses),
            _ => {}
        }
        analyses.push(Analysis { role, revision: pairing.revision, transport: pairing.transport });
    }
    analyses
}

/// How far one connection has come.
#[derive(Default)]
struct Pairing {
    revision: Revision,
    transport: Transport,
    /// The requests that have no response yet. The key includes the side, because each side has ids
    /// of its own.
    waiting: BTreeMap<(Side, RequestId), PendingRequest>,
    /// Subjects and summaries, most of which come many times.
    texts: TextPool,
}

/// A request that has no response yet.
struct PendingRequest {
    at: usize,
    method: Method,
    /// It may be answered with a task, or with the result of an extension.
    allows_extension: bool,
}

impl Pairing {
    /// `earlier` has the analyses of all events before this one.
    fn role_of_line(&mut self, wire: &Wire, earlier: &mut [Analysis]) -> Role {
        if wire.base64.is_some() {
            return Role::Stray(Malformed::NotJson("it is not UTF-8".to_owned()));
        }
        let packet = wire.packet();
        let allow_batch = self.revision.has().batches;
        let mut roles = Vec::new();
        for message in packet.messages(allow_batch) {
            roles.push(match message {
                Message::Request(request) => self.request(request, wire.from, earlier.len()),
                Message::Notification(notification) => {
                    Role::Notification { method: notification.method.clone() }
                }
                Message::Response(response) => self.response(response, wire.to, earlier),
                Message::Invalid { reason, .. } => {
                    match self.bare_result(message, wire.to, earlier) {
                        Some(role) => role,
                        None => Role::Stray(reason.clone()),
                    }
                }
            });
        }
        if allow_batch && matches!(*packet, Packet::Batch(_)) {
            Role::Batch(roles)
        } else {
            roles.remove(0)
        }
    }

    fn request(&mut self, request: &Request, from: Side, at: usize) -> Role {
        let in_meta = meta::version(request.params());
        let named = match request.method {
            Method::Initialize => request.params().get("protocolVersion"),
            _ => in_meta,
        };
        if let Some(revision) = named.and_then(Revision::named_by) {
            self.revision = revision;
        }
        let allows_extension = extension::is_allowed(request.params(), self.revision);
        let pending = PendingRequest { at, method: request.method.clone(), allows_extension };
        self.waiting.insert((from, request.id.clone()), pending);
        Role::Request {
            id: request.id.clone(),
            method: request.method.clone(),
            subject: request.subject().map(|subject| self.texts.share(subject)),
            has_meta: in_meta.is_some(),
            reply: None,
        }
    }

    fn response(&mut self, response: &Response, to: Side, earlier: &mut [Analysis]) -> Role {
        let at = earlier.len();
        let mut request = None;
        let mut method = None;
        let mut allows_extension = false;
        if let Some(id) = &response.id
            && let Some(asked) = self.waiting.remove(&(to, id.clone()))
        {
            request = Some(asked.at);
            method = mark_answered(&mut earlier[asked.at].role, id, at);
            allows_extension = asked.allows_extension;
        }
        let (outcome, summary) = match response.outcome() {
            Ok(result)
                if allows_extension
                    && let Some(kind) = extension::result_kind(result, self.revision) =>
            {
                (Outcome::Ok, format!("result: {kind}"))
            }
            Ok(result) => self.judge(method.as_ref(), result),
            Err(error) => (Outcome::ProtocolError, format!("error {}", error.code)),
        };
        let code = response.outcome().err().map(|error| error.code);
        let summary = self.texts.share(&summary);
        Role::Response { id: response.id.clone(), request, method, outcome, code, summary }
    }

    /// A result that is a bare array is not a valid response, but it is clearly meant as the reply.
    fn bare_result(
        &mut self,
        message: &Message,
        to: Side,
        earlier: &mut [Analysis],
    ) -> Option<Role> {
        let json = message.json();
        if json["jsonrpc"] != "2.0" || !json["result"].is_array() || json.get("error").is_some() {
            return None;
        }
        let id = message.answered_id()?;
        let key = (to, id.clone());
        let method = &self.waiting.get(&key)?.method;
        if method.list_field().is_none() && method.uses().is_none() {
            return None;
        }
        let asked = self.waiting.remove(&key)?;
        let at = earlier.len();
        Some(Role::Response {
            method: mark_answered(&mut earlier[asked.at].role, &id, at),
            id: Some(id),
            request: Some(asked.at),
            outcome: Outcome::ProtocolError,
            code: None,
            summary: self.texts.share("malformed result"),
        })
    }

    /// How a request came out, and a few words on its result.
    fn judge(&mut self, method: Option<&Method>, result: &Value) -> (Outcome, String) {
        if method == Some(&Method::Initialize)
            && let Some(agreed) = Revision::named_by(&result["protocolVersion"])
        {
            self.revision = agreed;
        }
        if method.is_some_and(|method| shape::check(method, result, self.revision).is_err()) {
            return (Outcome::ProtocolError, "malformed result".to_owned());
        }
        if result["isError"] == true {
            return (Outcome::ToolError, "result: isError".to_owned());
        }
        if let Some(field) = method.and_then(Method::list_field)
            && let Some(items) = result[field].as_array()
        {
            let noun = if items.len() == 1 { field.trim_end_matches('s') } else { field };
            return (Outcome::Ok, format!("result: {} {noun}", items.len()));
        }
        if method == Some(&Method::GetTask)
            && let Some(status) = result["status"].as_str()
        {
            return (Outcome::Ok, format!("result: {status}"));
        }
        match ResultType::of(result) {
            ResultType::InputRequired => (Outcome::Ok, "result: input_required".to_owned()),
            ResultType::Complete => (Outcome::Ok, "result".to_owned()),
        }
    }
}

/// Notes in the request with this id that its response is at `at`, and gives its method.
fn mark_answered(role: &mut Role, answered: &RequestId, at: usize) -> Option<Method> {
    match role {
        Role::Request { id, method, reply, .. } if id == answered => {
            *reply = Some(at);
            Some(method.clone())
        }
        Role::Batch(roles) => roles.iter_mut().find_map(|role| mark_answered(role, answered, at)),
        _ => None,
    }
}
