//! The plumbing that every other folder uses. Nothing here knows of MCP. The modules can be read in
//! any order.
//!
//! | Module | Job |
//! |---|---|
//! | [`input`] | Reads a user's file, in its encoding and within a limit |
//! | [`output`] | Writes a file, and decides what `-o` may replace |
//! | [`redact`] | Masks secrets, and makes text safe for a terminal |
//! | [`shared_text`] | Keeps one copy of a text that many values hold |
//! | [`source`] | Parses a TOML file, with errors that point at the line |
//! | [`system`] | Processes, signals, sockets, threads and locks |
//! | [`words`] | Puts numbers into words |

pub mod input;
pub mod output;
pub mod redact;
pub mod shared_text;
pub mod source;
pub mod system;
pub mod words;
