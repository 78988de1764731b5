//! `mcplings play`: step through a flow, or print it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::{Console, Status};
use crate::course::Course;
use crate::input;
use crate::protocol::Revision;
use crate::render::flow::{self, Flow};
use crate::scenario::{self, Scenario};
use crate::source::Source;
use crate::trace::{self, Trace};
use crate::tui::{self, Home, Tab, Viewer};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings play simple-request
  mcplings play lifecycle --protocol 2026-07-28
  mcplings play my-scenario.toml --format text
  mcplings play count-lines -o run.jsonl && mcplings play run.jsonl")]
pub struct Args {
    /// A scenario's id, a scenario file or a trace file
    #[arg(value_name = "SCENARIO|FILE")]
    flow: Option<PathBuf>,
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
    let Some(name) = args.flow else {
        ensure!(format.is_none(), "name a scenario or a file to play; `mcplings list` shows the scenarios");
        return tui::run(Home::new(Tab::Flows), console.context(course)?).map(|()| Status::Fine);
    };
    let trace = open(&name, args.protocol, &course)?;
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

fn open(name: &Path, protocol: Option<Revision>, course: &Course) -> Result<Trace> {
    let run = |scenario: &Scenario| Ok(scenario.run(scenario.revision(protocol)?)?.trace);
    let is_file = name == Path::new("-")
        || name.is_file()
        || name.extension().is_some()
        || name.components().count() > 1;
    match course.scenario(&name.to_string_lossy()) {
        Ok(scenario) => return run(scenario),
        Err(error) if !is_file => return Err(error),
        Err(_) => {}
    }
    let (text, name) = (input::read_text(name, trace::file::MAX_BYTES)?, input::name(name));
    if !trace::file::is_trace(&text) {
        ensure!(text.len() <= scenario::MAX_BYTES, "{name} is larger than the limit of 1 MiB for a scenario");
        return run(&Scenario::parse(Source::new(&name, &text))?);
    }
    if protocol.is_some() {
        bail!("{name} is a trace of a finished run, so --protocol cannot change it");
    }
    trace::file::read(&text).with_context(|| format!("cannot play {name}"))
}
