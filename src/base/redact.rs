//! Makes text from users and servers fit to show.

mod controls;
mod decoding;
mod home;
mod json;
mod key_lines;
mod known;
mod log;
mod secrets;
#[cfg(any(target_os = "wasi", test))]
mod typed;

pub use controls::{inert_json, one_line, printable};
pub use home::HomeFolder;
pub use json::{JsonKind, holds_mask, mask_json};
pub use key_lines::KeyLines;
pub use known::KnownSecrets;
pub use log::LogMasker;
pub use secrets::{cover, mask, mask_words, names_a_secret, secret_spans, spellings};
#[cfg(any(target_os = "wasi", test))]
pub use {secrets::MASK, typed::mask_named_strings};
