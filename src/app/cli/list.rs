//! `mcplings list`: what there is to do, and what is done.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Console, Exit, TextOrJson};
use crate::base::system::own_command;
use crate::course::Course;
use crate::course::progress::Progress;
use crate::course::workshop::{Repair, Series, WorkshopStage};
use crate::view::styled::{Line, Tone};
use crate::view::tally::mark;

#[derive(Default, clap::Args)]
#[command(after_help = "Examples:\n  mcplings list\n  mcplings list --format json")]
pub struct ListArgs {
    /// What to print [default: text]
    #[arg(long)]
    format: Option<TextOrJson>,
}

pub fn run(args: ListArgs, console: &Console) -> Result<Exit> {
    let course = console.course()?;
    let mut store = console.store()?;
    console.pass_on_warnings(&mut store);
    match console.format(args.format)?.unwrap_or_default() {
        TextOrJson::Json => console.print_json(&as_json(&course, store.get()))?,
        TextOrJson::Text => console.print_lines(&as_text(&course, store.get()))?,
    }
    Ok(Exit::Fine)
}

fn as_json(course: &Course, progress: &Progress) -> Value {
    let mut lessons = Vec::new();
    for lesson in &course.lessons {
        lessons.push(json!({
            "id": lesson.id,
            "title": lesson.about.title,
            "part": lesson.about.part,
            "done": progress.of_lesson(course, lesson).is_complete(),
        }));
    }
    let mut exercises = Vec::new();
    for exercise in course.exercises() {
        exercises.push(json!({
            "id": exercise.id,
            "title": exercise.spec.title,
            "lesson": exercise.spec.lesson.get_ref(),
            "done": progress.has_passed(&exercise.id),
        }));
    }
    let mut scenarios = Vec::new();
    for scenario in course.scenarios() {
        scenarios.push(json!({
            "id": scenario.id,
            "title": scenario.script.title,
            "protocols": scenario.script.protocols(),
            "valid_wire": scenario.script.valid_wire,
        }));
    }
    let mut stages = Vec::new();
    for stage in WorkshopStage::all() {
        let done = progress.workshop_step(stage.id()).done;
        stages.push(json!({ "id": stage.id(), "title": stage.title(), "done": done }));
    }
    let mut repairs = Vec::new();
    for repair in Repair::all() {
        let done = progress.workshop_step(&repair.progress_id()).done;
        repairs.push(json!({ "id": repair.id, "title": repair.title, "done": done }));
    }
    let mut tasks = Vec::new();
    for task in &course.tasks {
        let done = progress.tasks.get(&task.id).is_some_and(|score| score.is_full());
        tasks.push(json!({ "id": task.id, "title": task.title, "done": done }));
    }
    let title = course.manifest.as_ref().map(|manifest| &manifest.title);
    json!({
        "lessons": lessons,
        "title": title,
        "exercises": exercises,
        "scenarios": scenarios,
        "stages": stages,
        "repairs": repairs,
        "tasks": tasks,
    })
}

fn as_text(course: &Course, progress: &Progress) -> Vec<Line> {
    let mut lines = heading("Lessons and their exercises", &course.command("exercise ID"));
    for (position, lesson) in course.lessons.iter().enumerate() {
        if let Some(part) = course.part_starting_at(position) {
            lines.push(Line::default());
            lines.extend(heading(part, "optional, after the course"));
        }
        let tally = progress.of_lesson(course, lesson);
        lines.push(row(mark(tally.done, tally.all), &lesson.id, &lesson.about.title, Tone::Strong));
        for exercise in course.exercises_of(lesson) {
            let passed = mark(usize::from(progress.has_passed(&exercise.id)), 1);
            lines.push(row(passed.indent(2), &exercise.id, &exercise.spec.title, Tone::Plain));
        }
    }
    let done = |id: &str| mark(usize::from(progress.workshop_step(id).done), 1);
    for series in Series::ALL {
        lines.push(Line::default());
        lines.extend(heading(series.info().heading, &series.new_command()));
        for stage in series.stages() {
            lines.push(row(done(stage.id()), stage.id(), stage.title(), Tone::Plain));
        }
    }
    lines.push(Line::default());
    lines.extend(heading("Repairs", &own_command::with("workshop new DIR --repair ID")));
    for repair in Repair::all() {
        lines.push(row(done(&repair.progress_id()), &repair.id, &repair.title, Tone::Plain));
    }
    lines.push(Line::default());
    if !course.tasks.is_empty() {
        lines.extend(heading("Programming tasks", &course.command("task ID")));
        for task in &course.tasks {
            let score = progress.tasks.get(&task.id).copied().unwrap_or_default();
            lines.push(row(
                mark(usize::from(score.is_full()), 1),
                &task.id,
                &task.title,
                Tone::Plain,
            ));
        }
        lines.push(Line::default());
    }
    lines.extend(heading("Scenarios", &course.command("play ID")));
    for scenario in course.scenarios() {
        lines.push(row(Line::blank(1), &scenario.id, &scenario.script.title, Tone::Plain));
    }
    lines
}

fn heading(title: &str, usage: &str) -> Vec<Line> {
    let (title, usage) = (Line::of(title, Tone::Heading), Line::of(usage, Tone::Faint).indent(2));
    if title.width() + usage.width() > 80 { vec![title, usage] } else { vec![title.then(&usage)] }
}

fn row(lead: Line, id: &str, title: &str, tone: Tone) -> Line {
    lead.with(format!(" {id}  "), Tone::Code).pad(36).with(title, tone)
}
