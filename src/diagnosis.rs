//! Reads a trace: which response answers which request, and what each field and step means.

pub mod explain;
pub mod notes;
mod pairing;

pub use pairing::{Reading, Role, read};
