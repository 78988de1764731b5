//! What each tab of the home screen lists.

use std::path::PathBuf;

use super::Tab;
use crate::app::tui::part::{Item, Mark};
use crate::app::tui::screen::Context;
use crate::course::drawn_lab::{LabCause, TEST_LABS, symptoms};
use crate::course::exercise::Exercise;
use crate::course::lesson::Activity;
use crate::course::mastery::Mastery;
use crate::course::workshop::{Track, WorkshopProject, WorkshopStage};
use crate::view::markdown::first_paragraph;
use crate::view::styled::{Line, Tone};

/// One line of a tab's menu.
pub struct HomeEntry {
    pub item: Item,
    /// Shown below the menu while the entry is selected.
    pub about: String,
    pub destination: Destination,
}

/// What Enter opens.
pub enum Destination {
    /// The lesson at this position in the course.
    Lesson(usize),
    Activity(Activity),
    /// These files, merged into one flow.
    Recordings(Vec<PathBuf>),
    /// A page with this title and Markdown.
    HowTo(&'static str, &'static str),
    Explain,
    DrawnLab,
    /// The lab with this number, of those that are drawn from the student's name.
    OwnLab(usize),
    /// A stage, or `repair-ID`.
    WorkshopStep(String),
    /// The programming task with this id.
    Task(String),
    LabTest,
    /// Writes this starter, and opens it.
    Starter(&'static Track),
    Project(WorkshopProject, WorkshopStage),
}

pub fn of_tab(tab: Tab, context: &Context) -> Vec<HomeEntry> {
    match tab {
        Tab::Route => super::route::entries(context),
        Tab::Flows => flows(context),
        Tab::Exercises | Tab::Labs => {
            let mut entries = Vec::new();
            if tab == Tab::Labs {
                entries.extend(drawn_labs(context));
            }
            for exercise in context.course.exercises() {
                if exercise.kind.is_lab() == (tab == Tab::Labs) {
                    entries.push(exercise_entry(exercise, context));
                }
            }
            entries
        }
        Tab::Workshop => super::workshop::entries(context),
        Tab::Assignments => super::assignments::entries(context),
        Tab::Tools => super::tools::entries(context),
    }
}

fn flows(context: &Context) -> Vec<HomeEntry> {
    let mut entries = Vec::new();
    for scenario in context.course.scenarios() {
        let script = &scenario.script;
        let play = Activity::play(&scenario.id);
        entries.push(HomeEntry {
            item: Item::named(&script.title)
                .with_remark(&scenario.id)
                .in_group(script.topic.as_deref().unwrap_or("More flows")),
            about: script.summary.clone(),
            destination: Destination::Activity(play),
        });
    }
    entries
}

fn drawn_labs(context: &Context) -> [HomeEntry; 2] {
    let group = "Made at random: find the cause from the evidence";
    let progress = context.store.get();
    let causes: Vec<&LabCause> = symptoms().iter().flat_map(|symptom| &symptom.causes).collect();
    let is_solved = |cause: &&&LabCause| progress.labs.get(&cause.id).is_some_and(|lab| lab.done);
    let solved = causes.iter().filter(is_solved).count();
    let count = format!("{solved} of {} causes", causes.len());
    let (test_mark, best) = match progress.best_lab_test {
        Some(score) => (Mark::of_count(score, TEST_LABS), format!("best: {score} of {TEST_LABS}")),
        None => (Mark::NotBegun, String::new()),
    };
    [
        HomeEntry {
            item: Item::named("Draw a lab")
                .marked(Mark::of_count(solved, causes.len()))
                .with_remark(count)
                .in_group(group),
            about:
                "Each lab has a random symptom, cause, server and data. The fault may be in the \
                 host, the client or the server."
                    .to_owned(),
            destination: Destination::DrawnLab,
        },
        HomeEntry {
            item: Item::named("The test: ten labs")
                .marked(test_mark)
                .with_remark(best)
                .in_group(group),
            about: "The end of the course. A lab counts if you solve it with no wrong answer or \
                    hint."
                .to_owned(),
            destination: Destination::LabTest,
        },
    ]
}

pub fn exercise_entry(exercise: &Exercise, context: &Context) -> HomeEntry {
    let spec = &exercise.spec;
    let group = if exercise.kind.is_lab() {
        "Prepared cases: one common cause for each symptom".to_owned()
    } else if let Ok(lesson) = context.course.lesson(spec.lesson.get_ref()) {
        match &lesson.about.part {
            Some(part) => format!("{part} · {}", lesson.about.title),
            None => lesson.about.title.clone(),
        }
    } else {
        String::new()
    };
    let (mark, remark) = match context.store.get().exercise(&exercise.id).mastery() {
        Mastery::NotDone => (Mark::NotBegun, Line::default()),
        Mastery::NeedsReview => (Mark::ToReview, Line::of("to review   ", Tone::Warn)),
        Mastery::Done => (Mark::Done, Line::default()),
        Mastery::FirstTry => (Mark::FirstTry, Line::of("first try   ", Tone::Good)),
    };
    let remark = remark.with(format!("{:>6}", spec.level.name()), Tone::Faint);
    HomeEntry {
        item: Item { group, mark, remark, ..Item::named(&spec.title) },
        about: first_paragraph(&spec.task),
        destination: Destination::Activity(Activity::Exercise(exercise.id.clone())),
    }
}
