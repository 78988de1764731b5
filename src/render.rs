//! Turns traces and setups into something to look at.

pub mod diagram;
pub mod findings;
pub mod flow;
pub mod ink;
pub mod json;
pub mod look;
