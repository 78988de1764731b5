//! The changes to a launch that `doctor` can try, by the names that the catalogue uses for them.

use serde::{Deserialize, Serialize};

use super::with_id;
use crate::mcp::protocol::{as_text, to_json};

/// `catalogue/README.md` says what each means. With no better evidence, they are tried in this
/// order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CureKind {
    LongerWait,
    AsUrl,
    PlainPath,
    JoinedPath,
    SplitWords,
    ExpandedHome,
    FullPath,
    Subcommand,
    OwnEnvironment,
    InstalledProgram,
    OtherInstallation,
    LongerPath,
    AsModule,
    OwnFolder,
    RealPath,
    ShellVariable,
    HeaderName,
    HeaderScheme,
    OtherPath,
    OtherRevision,
}

impl CureKind {
    pub fn id(self) -> String {
        as_text(&to_json(self))
    }
}

/// The changes that may cure the cause with this id, the most likely first.
pub fn cures_of(cause: &str) -> &'static [CureKind] {
    with_id(cause).map_or(&[], |entry| &entry.cures)
}
