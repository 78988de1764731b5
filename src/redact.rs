//! Makes text from users and servers fit to show.

mod controls;
mod json;
mod secrets;

pub use controls::{inert_json, one_line, printable};
pub use json::mask_json;
pub use secrets::{cover, mask, mask_words, secret_spans, spellings};
