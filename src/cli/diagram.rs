//! `mcplings diagram`: draws the user's setup.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::{Console, Status};
use crate::input;
use crate::render::diagram;
use crate::render::ink::{Line, Tone};
use crate::setup::{Setup, TEXT_LIMIT};

#[derive(Args)]
#[command(after_help = "Example:\n  claude mcp list | mcplings diagram")]
pub struct Diagram {
    /// Saved output of `claude mcp list`; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// What to print [default: text]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Diagram {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let format = console.format(self.format)?.unwrap_or(Format::Text);
        let mut setup = Setup::default();
        for file in &self.files {
            if file == Path::new("-") && io::stdin().is_terminal() {
                let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
                let invitation = format!("Paste the output of `claude mcp list`, then press {end}.");
                console.remark(&[Line::prose(&invitation, Tone::Plain)]);
            }
            setup.read(&input::name(file), &input::read_text(file, TEXT_LIMIT)?)?;
        }
        match format {
            Format::Text => console.print_lines(&diagram::text(&setup, console.columns()))?,
            Format::Json => console.print_json(&setup)?,
        }
        for warning in setup.warnings() {
            console.warn(warning);
        }
        Ok(Status::Fine)
    }
}
