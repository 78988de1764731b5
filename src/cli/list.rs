//! `mcplings list`: what there is to do.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Console, Plainly, Status};
use crate::course::Course;
use crate::render::ink::{Line, Tone};
use crate::scenario::Scenario;

#[derive(Default, clap::Args)]
#[command(after_help = "Examples:\n  mcplings list\n  mcplings list --format json")]
pub struct Args {
    #[arg(long)]
    format: Option<Plainly>,
}

pub fn run(args: Args, console: &Console) -> Result<Status> {
    let course = Course::load()?;
    match console.format(args.format)?.unwrap_or_default() {
        Plainly::Json => {
            let scenarios: Vec<Value> = course.scenarios.iter().map(scenario_json).collect();
            console.print_json(&json!({ "lessons": [], "exercises": [], "scenarios": scenarios }))?;
        }
        Plainly::Text => {
            let mut lines =
                vec![Line::of("Scenarios", Tone::Heading).with("  mcplings play ID", Tone::Faint)];
            let row = |scenario: &Scenario| {
                Line::of(&scenario.id, Tone::Code).indent(2).fit(28).with(&scenario.script.title, Tone::Plain)
            };
            lines.extend(course.scenarios.iter().map(row));
            console.print_lines(&lines)?;
        }
    }
    Ok(Status::Fine)
}

fn scenario_json(scenario: &Scenario) -> Value {
    let script = &scenario.script;
    json!({ "id": scenario.id, "title": script.title, "protocols": script.protocols(), "valid_wire": script.valid_wire })
}
