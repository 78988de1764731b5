//! Carries messages between a client and a server, and writes down what crossed.
//!
//! A transport knows nothing of tools. It moves whole messages, and a client sees it only as a [`Link`].

pub mod child;
pub mod fault;
pub mod frame;
pub mod http;
mod link;
pub mod pipes;
pub mod stderr;
mod tap;

pub use link::{Incoming, Launcher, Link};
pub use tap::Tap;
