//! One thing that happened. The names of fields and variants here are the stored format.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    pub what: What,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connection: Option<ConnectionId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    #[serde(default)]
    pub phase: Phase,
    #[serde(default)]
    pub basis: Basis,
    /// Beside the point of the story, so the viewer skips it until asked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub folded: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub narration: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum What {
    /// The user asks for something.
    Ask {
        text: String,
    },
    Decide(Decision),
    /// The host puts a question to the user: for permission, or on a server's behalf.
    Consult {
        question: String,
        reply: String,
    },
    /// Bytes between a client and its server.
    Message(Wire),
    /// An HTTP request or response whose body is no MCP message.
    Http {
        from: Side,
        http: Http,
        body: String,
    },
    /// The server's own work.
    Run(Operation),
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
        entry: Value,
        loaded: bool,
    },
    Launch {
        transport: Transport,
        target: String,
    },
    /// The process could not be started, or the URL could not be reached.
    Unreachable {
        reason: String,
    },
    Stderr {
        text: String,
    },
    /// The client throws away something that it cannot use.
    Discard {
        reason: String,
    },
    Timeout {
        method: String,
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
        status: Status,
        detail: String,
        tools: Vec<KnownTool>,
    },
    /// What a stateful server now holds.
    State {
        state: Value,
    },
    /// A caption between two parts of a story.
    Scene {
        title: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// `tools/call`, `resources/read` or `prompts/get`.
    pub method: String,
    /// The tool, resource or prompt. None if the model found no tool to use.
    pub name: Option<String>,
    pub arguments: Value,
    pub reason: Option<String>,
    pub permission: Option<Permission>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    /// A rule of the host's allows it, and nobody is asked.
    #[default]
    Rule,
    Approved,
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wire {
    pub from: Side,
    pub to: Side,
    /// The text as sent, without the line feed that ended it.
    pub raw: String,
    /// The exact bytes, when they are not UTF-8 and `raw` is only their likeness. Empty if they held a secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    /// The stream ended before a line feed came.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The line passed the size limit, and `raw` is only its start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http: Option<Http>,
}

/// The head of an HTTP request (`method`, `url`) or response (`status`).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Http {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    pub headers: Vec<(String, String)>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Client,
    Server,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    #[default]
    Stdio,
    Http,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Connected,
    Failed,
    NeedsAuth,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Not seen, but it must have happened for the wire to look as it did.
    Inferred,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    StartUp,
    Initialize,
    Discover,
    Ready,
    #[default]
    Operation,
    Shutdown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Stage {
    Ask = 1,
    Decide,
    Send,
    Run,
    Reply,
    Deliver,
    Answer,
}

impl Event {
    /// An event of the operation phase, not yet placed in a trace.
    pub fn new(what: What, server: Option<&str>, stage: Option<Stage>) -> Self {
        Self {
            seq: Seq::default(),
            time_ms: 0,
            what,
            server: server.map(str::to_owned),
            connection: None,
            stage,
            phase: Phase::Operation,
            basis: Basis::Observed,
            folded: false,
            narration: None,
        }
    }

    pub fn in_phase(self, phase: Phase) -> Self {
        Self { phase, ..self }
    }

    pub fn wire(&self) -> Option<&Wire> {
        if let What::Message(wire) = &self.what { Some(wire) } else { None }
    }
}

impl What {
    /// Its `kind` in a trace file.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Ask { .. } => "ask",
            Self::Decide(_) => "decide",
            Self::Consult { .. } => "consult",
            Self::Message(_) => "message",
            Self::Http { .. } => "http",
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

impl Wire {
    pub fn new(from: Side, bytes: &[u8]) -> Self {
        let base64 = str::from_utf8(bytes).is_err().then(|| BASE64_STANDARD.encode(bytes));
        let raw = String::from_utf8_lossy(bytes).into_owned();
        Self { from, to: from.other(), raw, base64, partial: false, truncated: false, http: None }
    }

    /// Exactly what was sent.
    pub fn bytes(&self) -> Vec<u8> {
        let exact = self
            .base64
            .as_ref()
            .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok())
            .filter(|bytes| !bytes.is_empty());
        exact.unwrap_or_else(|| self.raw.clone().into_bytes())
    }
}

impl Http {
    /// Header names ignore letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

impl KnownTool {
    /// From an item of `tools/list`.
    pub fn of(tool: &Value) -> Self {
        let text = |field: &str| tool[field].as_str().unwrap_or_default().to_owned();
        Self { name: text("name"), description: text("description") }
    }
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Client { Self::Server } else { Self::Client }
    }
}

impl Transport {
    pub fn name(self) -> &'static str {
        if self == Self::Stdio { "stdio" } else { "HTTP" }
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

impl Phase {
    pub const ALL: [Self; 6] =
        [Self::StartUp, Self::Initialize, Self::Discover, Self::Ready, Self::Operation, Self::Shutdown];

    pub fn name(self) -> &'static str {
        ["start-up", "initialize", "discover", "ready", "operation", "shutdown"][self as usize]
    }
}

impl Stage {
    pub const ALL: [Self; 7] =
        [Self::Ask, Self::Decide, Self::Send, Self::Run, Self::Reply, Self::Deliver, Self::Answer];

    pub fn name(self) -> &'static str {
        ["ask", "decide", "send", "run", "reply", "deliver", "answer"][self as usize - 1]
    }

    /// Its number and name, as in `3 send`.
    pub fn label(self) -> String {
        format!("{} {}", self as u8, self.name())
    }
}

impl From<Stage> for u8 {
    fn from(stage: Stage) -> Self {
        stage as Self
    }
}

impl TryFrom<u8> for Stage {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        let stage = Self::ALL.into_iter().find(|stage| *stage as u8 == number);
        stage.ok_or_else(|| format!("stage {number} is not one of 1 to 7"))
    }
}
