//! The one record of what happened. Simulations and real servers write it; everything else reads
//! it.

mod event;
mod facts;
pub mod file;
mod masking;
mod model;
mod narration;
mod party;
mod place;
mod reasons;
mod recorder;
mod script;
mod wire;

use serde::{Deserialize, Serialize};

pub use event::*;
pub use facts::{Fact, Facts, program_name, program_stem, script_in};
pub use masking::{IssuedSecrets, Masker};
pub use model::{ModelExchange, TokenCount};
pub use narration::Narration;
pub use party::{Aside, Party, Purpose, WebExchange};
pub use place::{Phase, Stage};
pub use reasons::{DiscardReason, UnreachableReason, UserReply};
pub use recorder::Recorder;
pub use script::{CallRecord, ForkRecord, Route, ScriptRecord, Work};
pub use wire::{Side, Transport, Wire};

pub use crate::base::system::network::HttpHead;

use crate::mcp::protocol::Revision;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    pub header: Header,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub title: String,
    /// The revision that was asked for. A connection may have settled on another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<Revision>,
    /// When `time_ms` was 0, in milliseconds since 1970. A simulation has no such moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_ms: Option<u64>,
    /// It was seen from between a real host and its server, so the stages off the wire can only be
    /// inferred.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub recorded: bool,
    #[serde(skip)]
    pub script: ScriptRecord,
}
