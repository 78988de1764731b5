//! An MCP client: one connection to one server.
//!
//! A client decides nothing. The host tells it what to ask for; it writes the request, waits for the response
//! with the same id, and hands back what came. Start with [`Client::request`], which does exactly that.
//!
//! - [`opening`] agrees on a revision, in either era.
//! - [`exchange`] sends one request and waits for its response.
//! - [`operations`] lists and uses tools, resources and prompts.

mod exchange;
mod opening;
mod operations;

use std::time::Duration;

use serde_json::Value;

use crate::protocol::shape::Flaw;
use crate::protocol::{Revision, RpcError};
use crate::transport::{Launcher, Link};

/// Puts a server's question (the parameters of `elicitation/create`) to the user, and gives their answer.
pub type AskUser = Box<dyn FnMut(&Value) -> Value + Send>;

pub struct Client {
    launcher: Launcher,
    link: Option<Link>,
    /// The revision to offer until the connection is open, and from then on the one in use.
    revision: Revision,
    /// The specification sets no figure, but without one a silent server would hang the host.
    timeout: Duration,
    /// Ids belong to one sender on one connection, so every client counts from 1.
    last_id: i64,
    received_bytes: usize,
    server_capabilities: Value,
    ask_user: Option<AskUser>,
    /// Notifications that have arrived and not been looked at, as method and parameters.
    notices: Vec<(String, Value)>,
}

/// Why a request gave no result. A tool that fails is not among these: that is a result with `isError`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Rpc(RpcError),
    #[error("the result is malformed: {0}")]
    Malformed(Flaw),
    #[error("no reply to {method} within {} s", .after.as_secs_f64())]
    Timeout { method: String, after: Duration },
    #[error("{0}")]
    Lost(String),
    #[error("{0}")]
    Unreachable(String),
    #[error("the server answered HTTP {0}")]
    Http(u16),
    #[error("no revision in common: the server offers {0}")]
    NoCommonRevision(String),
    #[error("the server keeps {0} without end")]
    Endless(&'static str),
}

impl Client {
    /// Nothing is started until [`Client::connect`].
    pub fn new(launcher: Launcher, revision: Revision, timeout: Duration) -> Self {
        let (server_capabilities, notices) = (Value::Null, Vec::new());
        Self {
            launcher,
            link: None,
            revision,
            timeout,
            last_id: 0,
            received_bytes: 0,
            server_capabilities,
            ask_user: None,
            notices,
        }
    }

    /// Lets servers ask the user for input. The client then declares the `elicitation` capability.
    pub fn asking_user(self, ask_user: AskUser) -> Self {
        Self { ask_user: Some(ask_user), ..self }
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// Whether the server declared `tools`, `resources` or `prompts`.
    pub fn offers(&self, capability: &str) -> bool {
        self.server_capabilities[capability].is_object()
    }

    pub async fn close(&mut self) {
        if let Some(link) = self.link.take() {
            link.close().await;
        }
    }

    fn link(&mut self) -> Result<&mut Link, Failure> {
        self.link.as_mut().ok_or_else(|| Failure::Lost("the server is not connected".to_owned()))
    }
}
