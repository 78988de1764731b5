//! Makes text from users and servers fit to show.

mod controls;

pub use controls::{inert_json, printable};
