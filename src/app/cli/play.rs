//! `mcplings play`: step through a flow, or export it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use super::{Console, Exit, destination};
use crate::app::tui::{self, Compare, Home, Tab, TimelineScreen, Viewer};
use crate::base::output::FileKind;
use crate::base::system::own_command;
use crate::course::Course;
use crate::course::playable::Playable;
use crate::course::what_if::{self, WhatIf};
use crate::diagnosis::flow::Flow;
use crate::mcp::protocol::Revision;
use crate::view::compare::page::ComparisonPage;
use crate::view::flow::export::export;
use crate::view::flow::page::FlowPage;
use crate::view::format::{Exportable, Format};
use crate::view::timeline::Timeline;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings play simple-request
  mcplings play simple-request readme-to-issue --present
  mcplings play readme-to-issue --what-if 8:crash
  mcplings play parallel-startup --timeline
  mcplings play lifecycle --compare 2026-07-28
  mcplings play my-scenario.toml -o handout.html
  mcplings play count-lines -o run.jsonl; mcplings play run.jsonl")]
pub struct PlayArgs {
    /// Scenario ids, scenario files or trace files, played in a row. Recordings are merged by time
    #[arg(value_name = "SCENARIO|FILE")]
    flows: Vec<PathBuf>,
    /// The MCP revision to run in, from 2024-11-05 to 2026-07-28 [default: 2025-11-25]
    #[arg(long, value_name = "REV")]
    protocol: Option<Revision>,
    /// Show the scenario in this revision too, side by side
    #[arg(long, value_name = "REV", requires = "flows")]
    compare: Option<Revision>,
    /// Run it with a change at that step, such as 3:crash. Repeat it to add more changes
    ///
    /// The changes are refuse, arguments=JSON, tool=NAME, edit=TEXT, crash, late, stray-print,
    /// wrong-id, lost, lost-reply, http and unguarded.
    #[arg(long, value_name = "STEP:CHANGE", requires = "flows", conflicts_with = "compare")]
    what_if: Vec<WhatIf>,
    /// Show start-ups, the model's turns and requests as bars on a time axis
    #[arg(long, requires = "flows", conflicts_with_all = ["compare", "present"])]
    timeline: bool,
    /// One step a screen, for a projector
    #[arg(long, requires = "flows", conflicts_with = "format")]
    present: bool,
    /// Include the steps that are folded away, such as start-up
    #[arg(long)]
    all: bool,
    /// Print the flow instead of stepping through it
    #[arg(long, value_parser = Exportable::Flow.format_parser())]
    format: Option<Format>,
}

impl PlayArgs {
    /// Several changes may follow one `--what-if`. They arrive among the flows.
    fn gather_what_ifs(&mut self) -> Result<()> {
        while !self.what_if.is_empty() && self.flows.len() > 1 {
            let text = self.flows[1].to_string_lossy();
            if !text.starts_with(|first: char| first.is_ascii_digit()) {
                break;
            }
            self.what_if.push(text.parse()?);
            self.flows.remove(1);
        }
        Ok(())
    }

    /// The path, if all that is asked for is to play one file as it is.
    fn only_file(&self, course: &Course) -> Option<&Path> {
        let [path] = &self.flows[..] else { return None };
        let is_changed =
            self.protocol.is_some() || self.compare.is_some() || !self.what_if.is_empty();
        let is_file = path != Path::new("-") && course.scenario(&path.to_string_lossy()).is_err();
        (is_file && !is_changed && !self.timeline).then_some(path.as_path())
    }

    fn set_up(&self, mut viewer: Viewer) -> Viewer {
        viewer.present(self.present);
        if self.all {
            viewer.toggle_folds();
        }
        viewer
    }
}

pub fn run(mut args: PlayArgs, console: &Console) -> Result<Exit> {
    args.gather_what_ifs()?;
    let course = console.course()?;
    // With no format, the flow is shown in the full-screen viewer, which needs a terminal.
    let mut format = console.export_format(Exportable::Flow, args.format)?;
    let has_screens =
        if args.flows.is_empty() { console.can_show_screens() } else { console.shows_screens() };
    if format.is_none() && !has_screens {
        format = Some(Format::Text);
    }
    if args.flows.is_empty() {
        ensure!(
            format.is_none(),
            own_command::in_prose(
                "name a scenario or a file to play; `mcplings list` shows the scenarios"
            )
        );
        tui::run(Home::new(Tab::Flows), console.context(course)?)?;
        return Ok(Exit::Fine);
    }
    destination::expect_no_input(console, &args.flows)?;
    if format.is_none()
        && !console.plain
        && let Some(path) = args.only_file(&course)
        && let Some(viewer) = Viewer::of_long_trace(path)?
    {
        tui::run(args.set_up(viewer), console.context(course)?)?;
        return Ok(Exit::Fine);
    }
    let playlist = Playable::open_all(&args.flows, &course)?;
    let is_one_scenario = matches!(playlist[..], [Playable::Scenario(_)]);
    ensure!(
        args.what_if.is_empty() || is_one_scenario,
        "--what-if takes one scenario, since it runs it again; a trace is a finished run"
    );
    if let Some(other) = args.compare {
        compare(&playlist, other, &args, format, course, console)?;
    } else if args.timeline {
        timeline(changed(playlist, &args)?, format, &args, course, console)?;
    } else if let Some(format) = format {
        print(changed(playlist, &args)?, format, &args, console)?;
    } else {
        let mut context = console.context(course)?;
        let are_scenarios = playlist.iter().all(|playable| playable.scenario().is_some());
        let mut viewer = Viewer::new(playlist, args.protocol)?.with_what_ifs(&args.what_if)?;
        if are_scenarios && !args.flows.contains(&PathBuf::from("-")) {
            context.played_files = args.flows.iter().filter(|it| it.is_file()).cloned().collect();
            viewer = viewer.read_from(args.flows.clone());
        }
        tui::run(args.set_up(viewer), context)?;
    }
    Ok(Exit::Fine)
}

/// The playlist with the changes of `--what-if`.
fn changed(mut playlist: Vec<Playable>, args: &PlayArgs) -> Result<Vec<Playable>> {
    if let [Playable::Scenario(scenario)] = &mut playlist[..] {
        **scenario = what_if::apply_all(scenario, args.protocol, &args.what_if)?;
    }
    Ok(playlist)
}

fn timeline(
    mut playlist: Vec<Playable>,
    format: Option<Format>,
    args: &PlayArgs,
    course: Course,
    console: &Console,
) -> Result<()> {
    ensure!(playlist.len() == 1, "a timeline shows one flow, or several recordings");
    let playable = playlist.remove(0);
    let console = if playable.scenario().is_none() { &console.private() } else { console };
    let flow = Flow::new(playable.trace(args.protocol)?);
    match format {
        None => tui::run(TimelineScreen::new(Rc::new(flow), 0), console.context(course)?),
        Some(Format::Text) => console.print_lines(&Timeline::of(&flow).lines(console.columns())),
        Some(Format::Svg) => console.print(&format!("{}\n", Timeline::of(&flow).svg())),
        // The page of a flow has its timeline.
        Some(Format::Html) => {
            console.print(&format!("{}\n", FlowPage::new(&[(&flow, &flow.steps(args.all))])))
        }
        Some(_) => bail!("a timeline is shown on screen, or as text, svg or html"),
    }
}

fn print(
    playlist: Vec<Playable>,
    format: Format,
    args: &PlayArgs,
    console: &Console,
) -> Result<()> {
    let holds_several = matches!(format, Format::Text | Format::Markdown | Format::Html);
    ensure!(
        holds_several || playlist.len() == 1,
        "a file of that format holds one flow; only text, markdown and html hold several"
    );
    let holds_traffic =
        format == Format::Jsonl || playlist.iter().any(|playable| playable.scenario().is_none());
    let console = if holds_traffic { &console.private() } else { console };
    let mut flows = Vec::new();
    for playable in playlist {
        flows.push(Flow::new(playable.trace(args.protocol)?));
    }
    let copies_recording = format == Format::Jsonl && flows[0].trace.header.recorded;
    let console = if copies_recording { &console.writing(FileKind::Work)? } else { console };
    // The program ends after this, which frees a long trace faster than dropping it would.
    let flows = flows.leak();
    if format == Format::Html {
        let steps: Vec<Vec<usize>> = flows.iter().map(|flow| flow.steps(args.all)).collect();
        let parts: Vec<(&Flow, &[usize])> =
            flows.iter().zip(steps.iter().map(Vec::as_slice)).collect();
        return console.stream(|out| writeln!(out, "{}", FlowPage::new(&parts)));
    }
    console.stream(|out| {
        for (n, flow) in flows.iter().enumerate() {
            if n > 0 {
                writeln!(out)?;
            }
            export(flow, &flow.steps(args.all), format, (console.look(), console.columns()), out)?;
        }
        Ok(())
    })
}

fn compare(
    playlist: &[Playable],
    other: Revision,
    args: &PlayArgs,
    format: Option<Format>,
    course: Course,
    console: &Console,
) -> Result<()> {
    let scenario = match playlist {
        [only] => only.scenario(),
        _ => None,
    };
    let scenario = scenario.context(
        "--compare takes one scenario, since it runs it twice; a trace is a finished run",
    )?;
    ensure!(
        format.is_none_or(|format| matches!(format, Format::Text | Format::Html)),
        "a comparison is shown on screen, or as text or html"
    );
    let own = scenario.revision(args.protocol)?;
    ensure!(
        own != other,
        "{} runs in {own} already; compare it with another revision, or add --protocol",
        scenario.id
    );
    let mut compare = Compare::new(scenario, [own, other], args.all)?;
    compare.present(args.present);
    match format {
        Some(Format::Html) => {
            console.print(&format!("{}\n", ComparisonPage::new(compare.comparison())))
        }
        Some(_) => console.print_lines(&compare.comparison().page(console.columns())),
        None => tui::run(compare, console.context(course)?),
    }
}
