//! The tools that real servers listed in a trace, for a setup that does not know them.

use std::collections::BTreeMap;

use crate::diagnosis::{self, Role};
use crate::mcp::protocol::Method;
use crate::mcp::trace::{Basis, EventKind, KnownTool, Trace};
use crate::setup::{ItemSummary, ServerStatus, Setup, SetupServer};

/// One server's whole reply to `tools/list`.
#[derive(Clone)]
pub struct ListedTools {
    server: String,
    /// Its command or URL, as a setup writes it.
    target: String,
    tools: Vec<ItemSummary>,
    /// mcplings itself has connected to the server, as the probe does.
    is_own_connection: bool,
}

/// How a server in a trace is known to be one of the setup's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ServerMatch {
    /// Only the command must match. This is for a trace that was found and not named, where a
    /// server of the same name may be another project's.
    Command,
    /// The command or the name must match. This is for a trace that the user chose.
    CommandOrName,
}

/// The latest lists come first. A simulation has none, and a list that lacks a page is left out.
pub fn listed_tools(trace: &Trace) -> Vec<ListedTools> {
    let analyses = diagnosis::analyze(&trace.events, trace.header.protocol.unwrap_or_default());
    let mut targets = BTreeMap::new();
    let mut pages: BTreeMap<_, Vec<ItemSummary>> = BTreeMap::new();
    let mut lists = Vec::new();
    for (event, analysis) in trace.events.iter().zip(&analyses) {
        if event.basis != Basis::Observed {
            continue;
        }
        if let EventKind::Launch { target, .. } = &event.kind {
            let unquoted = shlex::split(target).filter(|_| target.contains(['\'', '"']));
            targets
                .insert(event.connection, unquoted.map_or(target.clone(), |words| words.join(" ")));
        }
        let Role::Response { method: Some(Method::ListTools), request: Some(request), .. } =
            analysis.role
        else {
            continue;
        };
        let response = event.message_json();
        let Some(page) = response["result"]["tools"].as_array() else { continue };
        if trace.events[request].message_json()["params"]["cursor"].is_null() {
            pages.insert(event.connection, Vec::new());
        }
        let Some(tools) = pages.get_mut(&event.connection) else { continue };
        for KnownTool { name, description } in page.iter().map(KnownTool::of) {
            tools.push(ItemSummary { name, description });
        }
        if response["result"]["nextCursor"].is_null() {
            lists.push(ListedTools {
                server: event.server.as_deref().unwrap_or_default().to_owned(),
                target: targets.get(&event.connection).cloned().unwrap_or_default(),
                tools: pages.remove(&event.connection).unwrap_or_default(),
                is_own_connection: !trace.header.recorded,
            });
        }
    }
    lists.reverse();
    lists
}

impl ListedTools {
    /// Gives the tools to their server, unless it has some. Returns whether it is in the setup.
    ///
    /// If the user chose a trace in which mcplings reached this very command, that tells its status too.
    pub fn fill_in(&self, setup: &mut Setup, known_by: ServerMatch) -> bool {
        let by_name = known_by == ServerMatch::CommandOrName
            && !setup.servers.iter().any(|server| self.has_command_of(server));
        let mut is_in_setup = false;
        for server in &mut setup.servers {
            if self.has_command_of(server) || by_name && server.name == self.server {
                server.tools.get_or_insert_with(|| self.tools.clone());
                is_in_setup = true;
            }
            if self.is_own_connection
                && known_by == ServerMatch::CommandOrName
                && self.has_command_of(server)
                && server.status == ServerStatus::Unknown
            {
                server.status = ServerStatus::Connected;
            }
        }
        is_in_setup
    }

    /// Whether `server` has the recorded command. In its config, `mcplings record` may still come
    /// before that command.
    fn has_command_of(&self, server: &SetupServer) -> bool {
        let behind_recorder = format!(" -- {}", self.target);
        !self.target.is_empty()
            && (server.target == self.target || server.target.ends_with(&behind_recorder))
    }
}
