//! Turns traces and setups into something to look at.

pub mod ink;
pub mod look;
