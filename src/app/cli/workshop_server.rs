//! `mcplings workshop-server`: what a host starts as its server while the workshop checks it.

use anyhow::{Context, Result};

use super::Exit;
use crate::course::workshop::check::relay;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings workshop check --host my-host  gives your host this command")]
pub struct WorkshopServerArgs {
    /// The port on which the check listens
    port: u16,
    /// The other `args` of the server's entry
    words: Vec<String>,
}

pub fn run(args: WorkshopServerArgs) -> Result<Exit> {
    let status =
        relay::run(args.port, args.words).context("the workshop's check is not running")?;
    Ok(Exit::Status(status))
}

/// For a host that has left out the `args`. The check can then tell the learner so.
pub fn without_args(port: u16) -> Result<Exit> {
    run(WorkshopServerArgs { port, words: Vec::new() })
}
