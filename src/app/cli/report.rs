//! `mcplings report`: the mini-project's document.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::inputs::Inputs;
use super::{Console, Exit, destination};
use crate::base::output::FileKind;
use crate::base::redact::HomeFolder;
use crate::base::system::data_folder;
use crate::base::system::shell::shell_word;
use crate::course::playable::Playable;
use crate::course::project::{ReportContent, ReportFile, answered_copy, newer_copy};
use crate::course::{Course, checker};
use crate::live::recordings::{ListedTools, ServerMatch, listed_tools};
use crate::setup::Setup;
use crate::view::diagram;
use crate::view::format::{Exportable, Format};
use crate::view::report::{Example, Requests};
use crate::view::styled::Line;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  claude mcp list | mcplings report -o setup.md
  mcplings report list.txt --flow readme-to-issue -o setup.html
  mcplings check mini-project setup.md

Run it again with the same -o to bring the report up to date. What you wrote in it is kept.")]
pub struct ReportArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// A scenario or a recording to trace; a recording gives the tools too. Without one, the
    /// request is a form to fill in
    #[arg(long, value_name = "SCENARIO|TRACE")]
    flow: Vec<PathBuf>,
    /// What to write [default: markdown]
    #[arg(long, value_parser = Exportable::Report.format_parser())]
    format: Option<Format>,
}

pub fn run(args: ReportArgs, console: &Console) -> Result<Exit> {
    let mut console = console.clone();
    let is_update = !console.force && earlier_report(&args, &console)?.is_some();
    console.force |= is_update;
    let mut console = console.writing(FileKind::Work)?;
    let format =
        console.export_format(Exportable::Report, args.format)?.unwrap_or(Format::Markdown);
    destination::expect_no_input(&console, &args.flow)?;
    let mut examples = Vec::new();
    let mut lists = Vec::new();
    let course = console.course()?;
    for flow in Playable::open_all(&args.flow, &course)? {
        if flow.scenario().is_none() {
            console = console.private();
        }
        let trace = flow.trace(None)?.with_short_home(&HomeFolder::of_user());
        let listed = listed_tools(&trace);
        match Example::new(trace) {
            Ok(example) => examples.push(example),
            Err(error) if listed.is_empty() => return Err(error),
            Err(error) => console.warn(&format!("{error}; only its list of tools is used")),
        }
        lists.extend(listed);
    }
    let mut setup = args.inputs.setup("report", &console)?;
    fill_in_tools(&mut setup, &lists, &console);

    let requests = Requests::sorted(&examples);
    let content = ReportContent { setup: &setup, requests: &requests, answers: &[] };
    let mut are_tools_unknown = diagram::can_be_probed(&setup);
    let mut told = None;
    let text = if is_update {
        // It is read again, since it may have been saved while the probe ran.
        let earlier =
            earlier_report(&args, &console)?.context("the report can no longer be read")?;
        let backup = earlier.back_up(&data_folder()?)?;
        let update = content.update(&earlier);
        are_tools_unknown = diagram::can_be_probed(&update.setup);
        told = Some(format!("{} The old file is {}.", update.summary(), backup.display()));
        update.text
    } else {
        content.new_report(format)
    };
    console.print(&text)?;
    for warning in &setup.warnings {
        console.warn(warning);
    }
    if are_tools_unknown && !args.inputs.probe {
        console.tell("The tools are unknown. With `--probe`, the report lists them.");
    }
    if let Some(file) = console.file() {
        let name = file.display();
        console.remark(&[Line::plain(match told {
            Some(summary) => format!("Brought {name} up to date. {summary}"),
            None => format!("Wrote {name}."),
        })]);
        let (step, to_check) = next_step(file, format, &text);
        let check = format!("check mini-project {}", shell_word(&to_check));
        console.suggest(step, &course.command(&check));
    }
    Ok(Exit::Fine)
}

/// The report that `-o` names, if there is one in the format that is to be written.
fn earlier_report(args: &ReportArgs, console: &Console) -> Result<Option<ReportFile>> {
    let Some(file) = console.file() else { return Ok(None) };
    let named = Format::from_extension(&file.extension().unwrap_or_default().to_string_lossy());
    match args.format.or(named.and_then(|format| Exportable::Report.resolve(format))) {
        Some(format) => ReportFile::at(file, format),
        None => Ok(None),
    }
}

fn fill_in_tools(setup: &mut Setup, lists: &[ListedTools], console: &Console) {
    let mut is_used = false;
    for list in lists {
        is_used |= list.fill_in(setup, ServerMatch::CommandOrName);
    }
    if !lists.is_empty() && !is_used {
        console.tell("The recording's tools are left out: no server here has its command or name.");
    }
}

/// The sentence before the command that checks the report, and the file that will have the answers.
fn next_step(file: &Path, format: Format, report: &str) -> (&'static str, PathBuf) {
    if checker::report::grade(report).right {
        ("Check it with:", file.to_owned())
    } else if format == Format::Html {
        let step = "Fill it in with a browser, and press Save. Then check the file that it saves:";
        (step, answered_copy(file))
    } else {
        ("Replace each \"(fill in)\", then run:", file.to_owned())
    }
}

/// A page that was filled in with a browser has its answers in the copy that the browser saved.
pub fn point_to_newer_copy(file: &Path, course: &Course, console: &Console) {
    if let Some(copy) = newer_copy(file) {
        let check = course.command(&format!("check mini-project {}", shell_word(&copy)));
        console.suggest(
            "Your browser has saved a newer copy of this page. To check that one:",
            &check,
        );
    }
}
