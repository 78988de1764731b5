//! One thing that happened. The names of fields and variants here are the stored format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::model::ModelExchange;
use super::narration::Narration;
use super::reasons::{DiscardReason, UnreachableReason, UserReply};
use super::{Aside, Facts, HttpHead, Phase, Purpose, Side, Stage, Transport, WebExchange, Wire};
use crate::base::shared_text::SharedText;
use crate::base::system::process::Ending;
use crate::mcp::protocol::Method;

/// An event's position in its trace, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seq(pub usize);

/// One launch of one server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConnectionId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub seq: Seq,
    pub time_ms: u64,
    #[serde(flatten)]
    pub kind: EventKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<SharedText>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connection: Option<ConnectionId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    #[serde(default)]
    pub phase: Phase,
    #[serde(default)]
    pub basis: Basis,
    /// The event is not important to the story, so the viewer skips it until asked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub folded: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub narration: Option<Narration>,
    /// What `doctor` has found out about this event's server by other means than its messages.
    #[serde(default, skip_serializing_if = "Facts::is_empty")]
    pub facts: Facts,
    /// The request to a model and its reply, from which this event follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Box<ModelExchange>>,
}

/// Every event takes the room of the largest variant, so the large and rare parts are boxed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum EventKind {
    /// The user asks for something.
    Ask {
        text: String,
    },
    Decide(Box<Decision>),
    /// The host puts a question to the user: for permission, or on a server's behalf.
    Consult {
        question: String,
        reply: UserReply,
    },
    /// Bytes between a client and its server.
    Message(Wire),
    /// An HTTP request or response whose body is no MCP message.
    Http {
        from: Side,
        http: Box<HttpHead>,
        body: String,
    },
    Exchange(Box<WebExchange>),
    Aside(Box<Aside>),
    /// The server's own work.
    Run(Box<Operation>),
    /// The client hands the host what came of a request.
    Deliver {
        outcome: Outcome,
        text: String,
    },
    Answer {
        text: String,
    },
    /// The host looks at a server's entry in a config file.
    Config {
        file: String,
        entry: Box<Value>,
        loaded: bool,
    },
    Launch {
        transport: Transport,
        target: String,
    },
    /// The process could not be started, or the URL could not be reached.
    Unreachable {
        reason: UnreachableReason,
    },
    Stderr {
        text: String,
    },
    /// The client throws away something that it cannot use.
    Discard {
        reason: DiscardReason,
    },
    Timeout {
        method: Method,
        after_ms: u64,
    },
    /// The client closes the server's stdin, or its HTTP connections.
    Close,
    Signal {
        name: String,
    },
    Exit {
        code: Option<i32>,
        signal: Option<i32>,
    },
    /// What the host now knows of a server.
    Status {
        status: ConnectionStatus,
        detail: String,
        tools: Box<[KnownTool]>,
    },
    /// What a stateful server now holds.
    State {
        state: Box<Value>,
    },
    /// A caption between two parts of a story.
    Scene {
        title: String,
    },
}

impl From<Ending> for EventKind {
    fn from(ending: Ending) -> Self {
        Self::Exit { code: ending.code, signal: ending.signal }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// `tools/call`, `resources/read` or `prompts/get`.
    pub method: Method,
    /// The tool, resource or prompt. None if the model found no tool to use.
    pub name: Option<String>,
    pub arguments: Value,
    pub reason: Option<String>,
    pub permission: Option<Permission>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    /// A rule in the host's settings allows the call, and nobody is asked.
    #[default]
    Rule,
    Approved,
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    /// What the server worked on: its disk, its database, someone's API.
    pub backend: String,
    pub operation: String,
    pub result: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownTool {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConnectionStatus {
    Connected,
    Failed,
    NeedsAuth,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    Ok,
    /// A result with `isError: true`.
    ToolError,
    /// A JSON-RPC error, or a result that breaks the protocol.
    ProtocolError,
    /// No reply at all.
    Broken,
    /// The host sent nothing: the user refused, or the model had no tool to pick.
    NotSent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    #[default]
    Observed,
    Simulated,
    /// The event was not seen, but it must have happened for the wire to look as it did.
    Inferred,
}

impl Event {
    /// An event of the operation phase, not yet placed in a trace.
    pub fn new(kind: EventKind, server: Option<&str>, stage: Option<Stage>) -> Self {
        Self {
            seq: Seq::default(),
            time_ms: 0,
            kind,
            server: server.map(SharedText::from),
            connection: None,
            stage,
            phase: Phase::Operation,
            basis: Basis::Observed,
            folded: false,
            narration: None,
            facts: Facts::default(),
            model: None,
        }
    }

    pub fn in_phase(self, phase: Phase) -> Self {
        Self { phase, ..self }
    }

    pub fn with_model(self, exchange: Option<ModelExchange>) -> Self {
        Self { model: exchange.map(Box::new), ..self }
    }

    pub fn with_narration(self, narration: &str) -> Self {
        Self { narration: Some(narration.to_owned().into()), ..self }
    }

    pub fn wire(&self) -> Option<&Wire> {
        if let EventKind::Message(wire) = &self.kind { Some(wire) } else { None }
    }

    /// The one message that the event carries, as an object. It is empty if there is none.
    pub fn message_json(&self) -> Value {
        match self.wire().map(Wire::json) {
            Some(json @ Value::Object(_)) => json,
            _ => Value::Object(Map::new()),
        }
    }
}

impl EventKind {
    /// The head of the HTTP request or response, with or without a message in its body.
    pub fn http_head(&self) -> Option<&HttpHead> {
        match self {
            Self::Http { http, .. } => Some(http),
            Self::Message(wire) => wire.http.as_deref(),
            _ => None,
        }
    }

    pub fn http_status(&self) -> Option<u16> {
        self.http_head()?.status
    }

    /// Whether a server has refused a request for want of a token.
    pub fn wants_sign_in(&self) -> bool {
        matches!(self, Self::Http { http, .. } if http.status == Some(401))
    }

    /// Whether it is the response in which a client gets an access token.
    pub fn brings_token(&self) -> bool {
        let Self::Exchange(exchange) = self else { return false };
        matches!(exchange.purpose, Purpose::Token | Purpose::Refresh)
            && exchange.http.status == Some(200)
    }

    /// Its `kind` in a trace file.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Ask { .. } => "ask",
            Self::Decide(_) => "decide",
            Self::Consult { .. } => "consult",
            Self::Message(_) => "message",
            Self::Http { .. } => "http",
            Self::Exchange(_) => "exchange",
            Self::Aside(_) => "aside",
            Self::Run(_) => "run",
            Self::Deliver { .. } => "deliver",
            Self::Answer { .. } => "answer",
            Self::Config { .. } => "config",
            Self::Launch { .. } => "launch",
            Self::Unreachable { .. } => "unreachable",
            Self::Stderr { .. } => "stderr",
            Self::Discard { .. } => "discard",
            Self::Timeout { .. } => "timeout",
            Self::Close => "close",
            Self::Signal { .. } => "signal",
            Self::Exit { .. } => "exit",
            Self::Status { .. } => "status",
            Self::State { .. } => "state",
            Self::Scene { .. } => "scene",
        }
    }
}

impl KnownTool {
    /// Reads one item of `tools/list`.
    pub fn of(tool: &Value) -> Self {
        let text = |field: &str| tool[field].as_str().unwrap_or_default().to_owned();
        Self { name: text("name"), description: text("description") }
    }
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "success",
            Self::ToolError => "tool error",
            Self::ProtocolError => "protocol error",
            Self::Broken => "no MCP reply",
            Self::NotSent => "nothing sent",
        }
    }
}
