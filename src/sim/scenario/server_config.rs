//! A teaching server as it is set up for one run: its data, its guards, its transport and its
//! faults.

use std::time::Duration;

use serde_json::json;

use super::caller_fault::{ClientFault, faulty_link};
use super::fork::watch::{CallWatch, WatchedServer};
use super::server_options::{Hosting, OAuthSetup};
use crate::base::system::Shared;
use crate::mcp::client::Client;
use crate::mcp::protocol::Revision;
use crate::mcp::server::faulty::FaultyServer;
use crate::mcp::server::stdio;
use crate::mcp::trace::{
    Event, EventKind, HttpHead, Phase, Recorder, Transport, UnreachableReason,
};
use crate::mcp::transport::fault::{Fault, FaultKind};
use crate::mcp::transport::{Link, Tap, http};
use crate::sim::demo::Backend;

#[derive(Clone)]
pub struct ServerConfig {
    pub name: String,
    pub backend: Backend,
    /// Whether it checks its input. The security lessons turn that off, to show the harm.
    pub guarded: bool,
    pub transport: Transport,
    pub speaks: Vec<Revision>,
    pub faults: Vec<Fault>,
    pub client_fault: Option<ClientFault>,
    /// How long its client waits for a reply.
    pub timeout: Duration,
    pub hosting: Hosting,
    pub oauth: Option<OAuthSetup>,
    /// The call that is under way, which every process of the server shares.
    pub(super) watch: Shared<CallWatch>,
}

impl ServerConfig {
    /// A healthy, guarded server on stdio that speaks every revision.
    pub fn new(name: &str, backend: Backend) -> Self {
        Self {
            name: name.to_owned(),
            backend,
            guarded: true,
            transport: Transport::Stdio,
            speaks: Revision::ALL.to_vec(),
            faults: Vec::new(),
            client_fault: None,
            timeout: Duration::from_secs(30),
            hosting: Hosting::default(),
            oauth: None,
            watch: Shared::default(),
        }
    }

    /// Reads the server's config entry, as a host would, and gives a client for it. There is none
    /// if the entry is in a file that the host does not load.
    pub fn client(&self, recorder: &Recorder, revision: Revision) -> Option<Client> {
        let loaded = !self.has(FaultKind::WrongConfigFile);
        let file = if loaded { ".mcp.json" } else { "~/.claude/settings.json" }.to_owned();
        let entry = match self.transport {
            Transport::Stdio => json!({ "command": self.target() }),
            Transport::Http if self.oauth.is_some() => {
                json!({ "type": "http", "url": self.target() })
            }
            Transport::Http => json!({
                "type": "http",
                "url": self.target(),
                "headers": { "Authorization": "Bearer ${TOKEN}" },
            }),
        };
        let config = EventKind::Config {
            file,
            entry: Box::new(json!({ "mcpServers": { &self.name: entry } })),
            loaded,
        };
        recorder.record(Event::new(config, Some(&self.name), None).in_phase(Phase::StartUp));
        if !loaded {
            return None;
        }
        if let Some(setup) = &self.oauth {
            return Some(self.client_signing_in(setup, recorder, revision));
        }
        let config = self.clone();
        let recorder = recorder.clone();
        let launcher = move || match config.client_fault {
            Some(fault) => faulty_link(fault, config.launch(&recorder)),
            None => config.launch(&recorder),
        };
        Some(Client::new(Box::new(launcher), revision, self.timeout).over(self.transport))
    }

    pub fn server(&self) -> FaultyServer {
        FaultyServer::new(self.backend.server(self.guarded, &self.speaks), &self.faults)
    }

    /// The server as a simulation runs it.
    pub(super) fn watched_server(&self) -> WatchedServer {
        WatchedServer::new(self.server(), self.transport, self.watch.clone())
    }

    /// Whether it behaves in another way when `guarded` is off.
    pub(super) fn has_guards(&self) -> bool {
        self.backend.kind.without_guards().is_some()
            || self.hosting.local
            || self.oauth.as_ref().is_some_and(|setup| setup.api)
    }

    pub fn launch(&self, recorder: &Recorder) -> Link {
        let target = self.target();
        let tap = Tap::launch(recorder, &self.name, self.transport, &target);
        if self.has(FaultKind::CommandNotFound) {
            return Link::unreachable(tap, UnreachableReason::CommandNotFound { program: target });
        }
        match self.transport {
            Transport::Stdio => {
                stdio::simulate(self.watched_server(), self.backend.kind.boot_time(), tap)
            }
            Transport::Http => {
                let sender = self.http_sender(&tap, recorder.count() as u64);
                let head = HttpHead { url: Some(target), ..HttpHead::default() }
                    .with("Authorization", "Bearer ***");
                http::link(tap, head, sender)
            }
        }
    }

    /// The command or URL that its config entry names.
    fn target(&self) -> String {
        match self.transport {
            Transport::Stdio => format!("{}-server", self.backend.kind.name()),
            Transport::Http => self.url(),
        }
    }

    fn has(&self, kind: FaultKind) -> bool {
        self.faults.iter().any(|fault| fault.kind == kind)
    }
}
