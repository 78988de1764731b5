//! `mcplings record`: stands in for a server, and saves its traffic.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use crate::base::redact::printable;
use crate::base::system::data_folder;
use crate::base::system::signals;
use crate::live::{Target, record, recordings};

/// What a shell gives for a command that it cannot start.
const NOT_STARTED: u8 = 127;

#[derive(clap::Args)]
#[command(after_help = "Example:
  claude mcp add notes -- mcplings record --name notes -- python3 ~/notes.py

Then use the server from your host, and find the recording under Tools in `mcplings`.")]
pub struct RecordArgs {
    /// What to call the server [default: taken from its command]
    #[arg(long)]
    name: Option<String>,
    /// Where to save traces [default: recordings, in the data folder]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// The command that starts the real server
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<String>,
}

pub fn run(args: RecordArgs) -> Result<Exit> {
    let target = Target::command(&args.command);
    let name = args.name.unwrap_or_else(|| target.name());
    let folder = match args.dir {
        Some(folder) => folder,
        None => recordings::folder(&data_folder()?),
    };
    let Some(ending) = record::run(&target, &name, &folder, warn)? else {
        return Ok(Exit::Status(NOT_STARTED));
    };
    // The host must see this process end as the server did: by the same signal, or the same code.
    if let Some(signal) = ending.signal {
        signals::end_by(signal);
        return Ok(Exit::Status((128 + signal) as u8));
    }
    Ok(Exit::Status(ending.code.unwrap_or(1) as u8))
}

fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "mcplings record: {}", printable(text));
}
