//! `mcplings progress`: shows, moves or clears what has been done.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Console, Exit, destination};
use crate::base::input;
use crate::base::output::FileKind;
use crate::base::source::expected;
use crate::base::system::data_folder;
use crate::base::system::own_command;
use crate::base::system::shell::shell_word;
use crate::course::Course;
use crate::course::manifest::AssignedItem;
use crate::course::progress::{self, Progress, ResetOutcome, Store};
use crate::course::route::RouteStep;
use crate::course::student::StudentName;
use crate::course::workshop::Series;
use crate::view::styled::{Line, Tone};
use crate::view::tally::{bar, mark};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings progress
  mcplings progress export > mine.json
  mcplings progress export --name \"Your Name\" -o hand-in.json
  mcplings progress import mine.json
  mcplings progress reset email-schema")]
pub struct ProgressArgs {
    #[command(subcommand)]
    action: Option<ProgressAction>,
}

#[derive(clap::Subcommand)]
enum ProgressAction {
    /// Print all progress as JSON
    #[command(after_help = "Examples:
  mcplings progress export -o mine.json
  mcplings progress export --name \"Your Name\" -o hand-in.json")]
    Export {
        /// Make it a file to hand in, under this name
        #[arg(long)]
        name: Option<StudentName>,
    },
    /// Add the progress in a file to what is here
    #[command(after_help = "Examples:\n  mcplings progress import mine.json")]
    Import {
        /// A file from `progress export`; `-` is standard input
        file: PathBuf,
    },
    /// Forget one lesson or exercise, or everything. A copy of how it was is kept
    #[command(after_help = "Examples:
  mcplings progress reset email-schema
  mcplings progress reset")]
    Reset {
        /// An id from `mcplings list` [default: everything]
        id: Option<String>,
    },
}

pub fn run(args: ProgressArgs, console: &Console) -> Result<Exit> {
    let course = console.course()?;
    match args.action {
        None => console.print_lines(&overview(&course, open_store(console)?.get()))?,
        Some(ProgressAction::Export { name }) => export(name, console)?,
        Some(ProgressAction::Import { file }) => {
            let mut store = open_store(console)?;
            import(&file, &mut store)?;
            console.pass_on_warnings(&mut store);
            let percent = store.get().percent(&course);
            let note = format!("Imported. The course is {percent}% done.");
            console.print_lines(&[Line::plain(note)])?;
        }
        Some(ProgressAction::Reset { id }) => {
            let forgotten = id.as_deref().unwrap_or("everything");
            let (note, copy) = match reset(id.as_deref(), &course, &mut open_store(console)?)? {
                ResetOutcome::Forgot(copy) => (format!("Reset {forgotten}. To undo, run:"), copy),
                ResetOutcome::NothingToForget(copy) => (
                    "There was nothing to reset. To bring back the last copy, run:".to_owned(),
                    copy,
                ),
            };
            console.print_lines(&[
                Line::plain(note),
                Line::command(own_command::with(&format!("progress import {}", shell_word(&copy)))),
            ])?;
        }
    }
    Ok(Exit::Fine)
}

/// For the actions that answer in text. A wrong `-o` stops them before they change anything.
fn open_store(console: &Console) -> Result<Store> {
    destination::expect_extension(console, destination::TEXT)?;
    let mut store = console.writing(FileKind::Printout)?.store()?;
    console.pass_on_warnings(&mut store);
    Ok(store)
}

fn export(name: Option<StudentName>, console: &Console) -> Result<()> {
    destination::expect_extension(console, destination::JSON)?;
    let console = console.writing(FileKind::ProgressExport)?;
    let progress = Store::saved_in(&data_folder()?)?;
    // After a reset, or on a new machine, an earlier export may be the only copy.
    if let Some(file) = console.file()
        && file.is_file()
        && !console.force
        && let Ok(earlier) = Progress::parse(&input::read_text(file, progress::MAX_BYTES)?)
    {
        ensure!(
            !progress.lacks_work_of(&earlier),
            "{} holds work that your progress lacks; import it first, choose another name, or add \
             --force to replace it",
            file.display()
        );
    }
    let Some(name) = name else { return console.print_json(&progress) };
    if let Some(earlier) = &progress.name
        && !earlier.is_spelling_of(&name)
        && !progress.own_labs.is_empty()
    {
        let earlier = earlier.as_str();
        console.warn(&format!(
            "your own labs were made for \"{earlier}\", and count only under that name"
        ));
    }
    console.print_json(&progress.for_handing_in(name))
}

fn import(file: &Path, store: &mut Store) -> Result<()> {
    let text = input::read_text(file, progress::MAX_BYTES)?;
    let imported =
        Progress::parse(&text).with_context(|| format!("cannot import {}", input::name(file)))?;
    store.import(&imported)
}

/// Forgets one id, or with none everything.
fn reset(id: Option<&str>, course: &Course, store: &mut Store) -> Result<ResetOutcome> {
    if let Some(id) = id {
        let known = known_ids(course, store.get());
        ensure!(
            known.contains(&id),
            "there is no lesson or exercise `{id}`; {}",
            expected(id, known)
        );
    }
    store.reset(|progress| match id {
        Some(id) => {
            progress.lessons.remove(id);
            progress.exercises.remove(id);
            progress.workshop.remove(id);
            progress.tasks.remove(id);
        }
        None => *progress = Progress::default(),
    })
}

/// The ids in this course, and those that were saved from any other.
fn known_ids<'a>(course: &'a Course, progress: &'a Progress) -> Vec<&'a str> {
    let mut ids = Vec::new();
    ids.extend(course.lessons.iter().map(|lesson| lesson.id.as_str()));
    ids.extend(course.exercises().into_iter().map(|exercise| exercise.id.as_str()));
    ids.extend(progress.lessons.keys().map(String::as_str));
    ids.extend(progress.exercises.keys().map(String::as_str));
    ids.extend(progress.workshop.keys().map(String::as_str));
    ids.extend(progress.tasks.keys().map(String::as_str));
    ids
}

fn overview(course: &Course, progress: &Progress) -> Vec<Line> {
    let percent = progress.percent(course);
    let next_step = progress.next_step(course);
    let mut lines =
        vec![bar(percent, 40).with(format!(" {percent}%"), Tone::Strong), Line::default()];
    for (at, lesson) in course.lessons.iter().enumerate() {
        if let Some(part) = course.part_starting_at(at) {
            let heading = Line::of(part, Tone::Strong).with(" (optional)", Tone::Faint);
            lines.extend([Line::default(), heading]);
        }
        let tally = progress.of_lesson(course, lesson);
        let title = mark(tally.done, tally.all)
            .with(format!(" {:>2}  {}", at + 1, lesson.about.title), Tone::Plain)
            .fit(50);
        let next = if next_step == Some(RouteStep::Lesson(at)) { "  next" } else { "" };
        lines.push(
            title.with(format!("{}/{}", tally.done, tally.all), Tone::Faint).with(next, Tone::Wire),
        );
    }
    let stages = Series::Notes.required();
    let done = stages.iter().filter(|stage| progress.workshop_step(stage.id()).done).count();
    let title = mark(done, stages.len()).with("     The workshop", Tone::Plain).fit(50);
    let next = if matches!(next_step, Some(RouteStep::Stage(_))) { "  next" } else { "" };
    let count = format!("{done}/{}", stages.len());
    lines.extend([Line::default(), title.with(count, Tone::Faint).with(next, Tone::Wire)]);
    lines.extend(later_series(progress));
    lines.extend(assignments(course, progress));
    lines
}

/// A row for each series beyond the notes server that the learner has begun.
fn later_series(progress: &Progress) -> Vec<Line> {
    let mut lines = Vec::new();
    for series in Series::ALL {
        let stages = series.required();
        let has_begun = stages.iter().any(|stage| progress.workshop.contains_key(stage.id()));
        if series == Series::Notes || !has_begun {
            continue;
        }
        let done = stages.iter().filter(|stage| progress.workshop_step(stage.id()).done).count();
        let title =
            mark(done, stages.len()).with(format!("     {}", series.info().heading), Tone::Plain);
        lines.push(title.fit(50).with(format!("{done}/{}", stages.len()), Tone::Faint));
    }
    lines
}

/// Each with its points so far, and what is left of it.
fn assignments(course: &Course, progress: &Progress) -> Vec<Line> {
    let mut lines = Vec::new();
    for assignment in course.assignments() {
        let left: Vec<String> = assignment
            .items
            .iter()
            .filter(|item| !progress.has_done(item))
            .map(AssignedItem::name)
            .collect();
        let done = assignment.items.len() - left.len();
        let title = mark(done, assignment.items.len())
            .with(format!("     {}", assignment.title), Tone::Plain);
        let points = format!("{} of {} points", progress.points_in(&assignment), assignment.points);
        lines.push(title.fit(50).with(points, Tone::Faint));
        if !left.is_empty() {
            lines.extend(
                Line::of(left.join(", "), Tone::Faint)
                    .hang(&Line::of("      left: ", Tone::Faint), 80),
            );
        }
    }
    if lines.is_empty() {
        return lines;
    }
    lines.splice(0..0, [Line::default(), Line::of("Assignments", Tone::Strong)]);
    lines.push(Line::default());
    if course.assigned_labs() > 0 && progress.name.is_none() {
        lines.push(Line::plain("To begin your own labs:"));
        lines.push(Line::command(course.command("lab --name \"Your Name\"")));
    }
    if let Some(task) =
        course.tasks.iter().find(|task| !progress.has_done(&AssignedItem::Task(task.id.clone())))
    {
        lines.push(Line::plain("To read a task, and test your server:"));
        lines.push(Line::command(course.command(&format!("task {}", shell_word(&task.id)))));
    }
    lines.push(Line::plain("To hand in:"));
    lines.push(Line::command(own_command::with(
        "progress export --name \"Your Name\" -o hand-in.json",
    )));
    lines
}
