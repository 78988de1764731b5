//! One server of a setup, whatever it was read from.

use serde::Serialize;

use crate::redact::mask;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Server {
    pub name: String,
    pub transport: Transport,
    /// The URL, or the command and its arguments, masked. Empty if the input does not show it.
    pub target: String,
    pub status: Status,
    /// What the host said about the status, masked.
    pub reason: Option<String>,
    pub scope: Scope,
    /// `None` until the server has been asked.
    pub tools: Option<Vec<Tool>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    Stdio,
    Http,
    Sse,
    Ws,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Connected,
    /// The connection is up, but the tools could not be listed.
    Degraded,
    Failed,
    NeedsAuth,
    Pending,
    Disabled,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Plugin,
    Connector,
    Unknown,
}

impl Server {
    /// A server of which only the name and the masked target are known, with what those two imply.
    pub fn new(name: &str, target: String) -> Self {
        let scope = match name {
            _ if name.starts_with("plugin:") => Scope::Plugin,
            _ if name.starts_with("claude.ai ") => Scope::Connector,
            _ => Scope::Unknown,
        };
        // Masking a name for its looks alone could make two servers one.
        let name = if name.contains([' ', '=']) { mask(name).into_owned() } else { name.to_owned() };
        let transport = Transport::of_target(&target);
        Self { name, transport, target, status: Status::Unknown, reason: None, scope, tools: None }
    }
}

impl Transport {
    /// The transport that a `type` field or a marker such as `(HTTP)` names.
    pub(super) fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "stdio" => Some(Self::Stdio),
            "http" | "streamable-http" => Some(Self::Http),
            "sse" => Some(Self::Sse),
            "ws" => Some(Self::Ws),
            _ => None,
        }
    }

    pub(super) fn of_target(target: &str) -> Self {
        let address = target.split(['?', '#', ' ']).next().unwrap_or_default().to_ascii_lowercase();
        match address.split_once("://") {
            Some(("ws" | "wss", _)) => Self::Ws,
            Some(("http" | "https", path)) if path.trim_end_matches('/').ends_with("/sse") => Self::Sse,
            Some(("http" | "https", _)) => Self::Http,
            _ if target.is_empty() => Self::Unknown,
            _ => Self::Stdio,
        }
    }
}
