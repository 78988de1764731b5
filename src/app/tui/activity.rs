//! Opens whatever a button, a menu or a key leads to.

use anyhow::Result;

use super::exercise::ExerciseScreen;
use super::flowchart::FlowchartScreen;
use super::home::{Home, Tab};
use super::lab::LabScreen;
use super::lesson::LessonScreen;
use super::playground::Playground;
use super::project::ProjectScreen;
use super::screen::{Context, Transition};
use super::text::TextScreen;
use super::viewer::Viewer;
use super::workshop_start;
use crate::course::exercise::{Exercise, ExerciseKind};
use crate::course::investigation::Investigation;
use crate::course::lesson::Activity;
use crate::course::mastery::Mastery;
use crate::course::prepared::PreparedExercise;
use crate::course::reference::{GLOSSARY, SYMPTOMS};
use crate::course::workshop::Repair;

pub fn open(activity: &Activity, context: &Context) -> Result<Transition> {
    Ok(match activity {
        Activity::Play { scenario, revision, predict, what_ifs } => {
            let viewer = Viewer::of_scenario(context.course.scenario(scenario)?, *revision)?;
            Transition::open(viewer.predicting(*predict).with_what_ifs(what_ifs)?)
        }
        Activity::Exercise(id) => open_exercise(context.course.exercise(id)?, context)?,
        Activity::Workshop(stage) => {
            workshop_start::open_stage(stage.parse().map_err(anyhow::Error::msg)?, context)?
        }
        Activity::Repair(id) => workshop_start::open_repair(Repair::named(id)?, context)?,
        Activity::Lesson(id) => Transition::open(LessonScreen::linked(id, context)?),
        Activity::Recording(id) => {
            Transition::open(Viewer::of_trace(context.course.recordings.open(id)?)?)
        }
        Activity::Glossary => TextScreen::open_markdown("Glossary", GLOSSARY),
        Activity::Symptoms => TextScreen::open_markdown("The symptom map", SYMPTOMS),
        Activity::Flowchart => Transition::open(FlowchartScreen::new()?),
        Activity::Playground => Transition::open(Playground::among(None, &context.course.servers)?),
        Activity::Labs => Transition::open(Home::new(Tab::Labs)),
    })
}

pub fn open_exercise(exercise: &Exercise, context: &Context) -> Result<Transition> {
    if let ExerciseKind::Report(task) = &exercise.kind {
        return Ok(Transition::open(ProjectScreen::new(exercise, task, context)));
    }
    let mut prepared = PreparedExercise::of(exercise, &context.course)?;
    let record = context.store.get().exercise(&exercise.id);
    // A second pass cannot be done by remembering where the right options stood.
    if record.mastery() == Mastery::NeedsReview {
        prepared.shuffle_options(&record.effort.attempts.to_string());
    }
    Ok(match Investigation::of_exercise(exercise, &prepared) {
        Some(lab) => Transition::open(LabScreen::of_exercise(&exercise.id, lab, context)),
        None => Transition::open(ExerciseScreen::new(exercise, prepared, context)),
    })
}
