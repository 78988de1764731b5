//! Scenarios: scripts of what the user says and what the model decides. Everything else happens for real.

mod check;
pub mod format;
mod narrate;
mod run;
mod stand;
mod template;
mod validate;

use std::path::Path;

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};

use crate::input::MIB;
use crate::protocol::Revision;
use crate::source::Source;
use format::Script;
pub use run::Run;
pub use stand::Stand;

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

pub const MAX_BYTES: usize = MIB;

#[derive(Clone)]
pub struct Scenario {
    pub id: String,
    pub script: Script,
    source: Source,
}

impl Scenario {
    /// Its id is the file's name without the extension.
    pub fn parse(source: Source) -> Result<Self> {
        let id = Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { id, script: source.parse_versioned(format::VERSION)?, source })
    }

    /// The revision to run in: the one asked for, the default, or else the newest that it has.
    pub fn revision(&self, asked: Option<Revision>) -> Result<Revision> {
        let known = self.script.protocols();
        match asked {
            Some(revision) if known.contains(&revision) => Ok(revision),
            Some(revision) => {
                bail!("{} does not run in {revision}; it runs in {}", self.id, Revision::join(&known))
            }
            None if known.contains(&Revision::default()) => Ok(Revision::default()),
            None => Ok(known.last().copied().unwrap_or_default()),
        }
    }
}

/// The bundled scenario files.
pub fn built_in() -> impl Iterator<Item = Source> {
    let source = |file: &include_dir::File<'_>| {
        Source::new(&format!("scenarios/{}", file.path().display()), file.contents_utf8().unwrap_or_default())
    };
    BUILT_IN.files().map(source)
}

#[cfg(test)]
mod tests;
