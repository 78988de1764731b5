//! `mcplings play`: step through a flow, or print it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::{Console, Status};
use crate::course::playable::Playable;
use crate::protocol::Revision;
use crate::render::flow::{self, Flow};
use crate::trace;
use crate::tui::{self, Home, Tab, Viewer};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings play simple-request
  mcplings play lifecycle --protocol 2026-07-28
  mcplings play my-scenario.toml --format text
  mcplings play count-lines -o run.jsonl && mcplings play run.jsonl")]
pub struct Args {
    /// Scenario ids, scenario files or trace files. Recordings are merged by time
    #[arg(value_name = "SCENARIO|FILE")]
    flows: Vec<PathBuf>,
    /// The MCP revision to run in, from 2024-11-05 to 2026-07-28 [default: 2025-11-25]
    #[arg(long, value_name = "REV")]
    protocol: Option<Revision>,
    /// Include the steps that are folded away, such as start-up
    #[arg(long)]
    all: bool,
    /// Print the flow instead of stepping through it
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Jsonl,
}

pub fn run(args: Args, console: &Console) -> Result<Status> {
    let course = console.course()?;
    let format = console.format(args.format)?.or((!console.is_terminal()).then_some(Format::Text));
    if args.flows.is_empty() {
        ensure!(format.is_none(), "name a scenario or a file to play; `mcplings list` shows the scenarios");
        return tui::run(Home::new(Tab::Flows), console.context(course)?).map(|()| Status::Fine);
    }
    let mut playlist = Playable::open_all(&args.flows, &course)?;
    ensure!(playlist.len() == 1, "only recordings can be played together");
    let trace = playlist.remove(0).trace(args.protocol)?;
    match format {
        None => {
            let mut viewer = Viewer::of_trace(trace)?;
            if args.all {
                viewer.toggle_folds();
            }
            tui::run(viewer, console.context(course)?)?;
        }
        Some(Format::Jsonl) => console.print(&trace::file::write(&trace))?,
        Some(Format::Text) => {
            let flow = Flow::new(trace);
            console.print_lines(&flow::text::page(&flow, &flow.steps(args.all), console.columns()))?;
        }
    }
    Ok(Status::Fine)
}
