//! Scenarios: scripts of what the user says and what the model decides. Everything else happens for
//! real.

mod caller_fault;
mod check;
pub mod direct;
pub mod expectation;
mod fork;
pub mod format;
mod hosting;
mod narrate;
mod run;
mod scripted_host;
mod server_config;
mod server_options;
mod sign_in;
pub mod step;
mod validate;

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};

use crate::base::input::MIB;
use crate::base::source::Source;
use crate::mcp::protocol::Revision;
use crate::mcp::trace::Trace;
use crate::sim::demo::ServerCatalog;
pub use caller_fault::{ClientFault, HostFault};
pub use fork::{AimedChange, Change, ChangeKind};
use format::Script;
pub use run::Run;
pub use server_config::ServerConfig;
pub use server_options::SignInFault;

pub static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

pub const MAX_BYTES: usize = MIB;

#[derive(Clone)]
pub struct Scenario {
    pub id: String,
    pub script: Script,
    /// The servers that its script may name.
    pub catalog: ServerCatalog,
    /// What happens instead, oldest change first. No scenario file has any.
    pub changes: Vec<AimedChange>,
    source: Source,
}

impl Scenario {
    pub fn parse(source: Source) -> Result<Self> {
        let script = source.parse_versioned(format::VERSION)?;
        let catalog = ServerCatalog::default();
        Ok(Self { id: source.id(), script, catalog, changes: Vec::new(), source })
    }

    /// The revisions that it runs in with its changes, oldest first.
    pub fn protocols(&self) -> Vec<Revision> {
        let mut revisions = self.script.protocols();
        if self.changes.iter().any(|aimed| aimed.change == Change::Http) {
            revisions.retain(|revision| revision.has().streamable_http);
        }
        revisions
    }

    /// The next revision that the scenario runs in. After the newest comes the oldest again.
    pub fn revision_after(&self, revision: Revision) -> Revision {
        let known = self.protocols();
        known.iter().find(|other| **other > revision).or(known.first()).copied().unwrap_or(revision)
    }

    /// The newest other revision that it runs in, which is the one most worth comparing with.
    pub fn contrast_to(&self, revision: Revision) -> Revision {
        self.protocols().into_iter().rfind(|other| *other != revision).unwrap_or(revision)
    }

    /// Whether the scenario's `findings` list this rule, for the revision that it runs in by
    /// default.
    pub fn states_finding(&self, rule: &str) -> bool {
        let (Some(findings), Ok(revision)) = (&self.script.findings, self.revision(None)) else {
            return false;
        };
        findings.get_ref().get(revision).is_some_and(|rules| rules.iter().any(|id| id == rule))
    }

    pub fn trace(&self, revision: Option<Revision>) -> Result<Trace> {
        Ok(self.run(self.revision(revision)?)?.trace)
    }

    /// The revision to run in: the one asked for, the default, or else the newest that it has.
    pub fn revision(&self, asked: Option<Revision>) -> Result<Revision> {
        let known = self.protocols();
        match asked {
            Some(revision) if known.contains(&revision) => Ok(revision),
            Some(revision) => {
                bail!(
                    "{} does not run in {revision}; it runs in {}",
                    self.id,
                    Revision::join(&known)
                )
            }
            None if known.contains(&Revision::default()) => Ok(Revision::default()),
            None => Ok(known.last().copied().unwrap_or_default()),
        }
    }
}

/// A paused clock jumps ahead whenever everything waits, so nothing real may be awaited on this
/// runtime.
pub fn paused_runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build()
}

#[cfg(test)]
mod tests;
