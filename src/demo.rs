//! The teaching servers. All their data lives in memory; real servers of these names have other tools.

mod filesystem;
mod github;

use std::collections::BTreeMap;
use std::time::Duration;

use clap::ValueEnum;
use serde::Deserialize;

use crate::protocol::Revision;
use crate::server::Server;
use crate::server::handler::Shared;
use crate::server::registry::Registry;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Filesystem,
    Github,
}

/// What a scenario lays over a server's sample data.
#[derive(Clone, Debug, Default)]
pub struct Seed {
    pub files: BTreeMap<String, String>,
}

/// What a server works on. It outlives the server's process, as a disk or a remote service does.
#[derive(Clone)]
pub struct Backend {
    pub kind: Kind,
    store: Store,
}

#[derive(Clone)]
enum Store {
    Disk(Shared<filesystem::Disk>),
    Github(Shared<github::Api>),
}

impl Kind {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// The virtual time that it takes to start. No two are alike, so parallel starts interleave.
    pub fn boot_time(self) -> Duration {
        Duration::from_millis(match self {
            Self::Filesystem => 200,
            Self::Github => 207,
        })
    }
}

impl Backend {
    pub fn new(kind: Kind, seed: &Seed) -> Result<Self, String> {
        let store = match kind {
            Kind::Filesystem => Store::Disk(Shared::new(filesystem::Disk::new(&seed.files))),
            Kind::Github => Store::Github(Shared::default()),
        };
        Ok(Self { kind, store })
    }

    /// What a fresh process would offer. Without its guards, a server trusts whatever it is sent.
    pub fn registry(&self, guarded: bool) -> Registry {
        match &self.store {
            Store::Disk(disk) => filesystem::registry(disk, guarded),
            Store::Github(api) => github::registry(api),
        }
    }

    pub fn server(&self, guarded: bool, speaks: &[Revision]) -> Server {
        Server::new(&self.kind.name(), self.registry(guarded), speaks)
    }
}

/// As in `1 file` and `2 files`.
fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}
