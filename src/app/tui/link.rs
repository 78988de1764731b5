//! Opens the screen that an [`Address`] names.

use anyhow::{Context as _, Result, bail};

use super::address::{Address, FlowAddress};
use super::explain::ExplainScreen;
use super::home::Home;
use super::keys::Action;
use super::lab::LabScreen;
use super::lesson::LessonScreen;
use super::project::ProjectScreen;
use super::review::ReviewScreen;
use super::screen::{Context, Screen, Transition};
use super::search::SearchScreen;
use super::task;
use super::viewer::Viewer;
use crate::course::exercise::ExerciseKind;
use crate::course::lesson::Activity;

impl Address {
    pub fn open(&self, context: &mut Context) -> Result<Transition> {
        match self {
            Self::Lesson { id, page } => {
                let course = &context.course;
                let id = &course.lesson(id)?.id;
                let number = course.lessons.iter().position(|lesson| lesson.id == *id);
                let mut screen = LessonScreen::new(number.unwrap_or(0), context);
                if let Some(page) = page {
                    screen.turn_to(page.saturating_sub(1), context);
                }
                Ok(Transition::open(screen))
            }
            Self::Flow(flow) => Ok(Transition::open(flow.viewer(context)?)),
            Self::Home(tab) => Ok(Transition::open(Home::at(*tab, context))),
            Self::Exercise { id, step } => {
                let exercise = context.course.exercise(id)?;
                let ExerciseKind::Report(task) = &exercise.kind else {
                    return Ok(Transition::Visit(Activity::Exercise(id.clone())));
                };
                let mut screen = ProjectScreen::new(exercise, task, context);
                if let Some(step) = step {
                    screen.resume_at(step, context);
                }
                Ok(Transition::open(screen))
            }
            Self::Lab(lab) => Ok(Transition::open(LabScreen::at(lab, context)?)),
            Self::OwnLab(number) => {
                let progress = context.store.get();
                let unnamed = "these labs are made from your name: give it under Menu";
                let own = progress.name.as_ref().context(unnamed)?.lab(*number);
                Ok(Transition::open(LabScreen::own(&own)?.where_left(context)))
            }
            Self::Recording(id) => Ok(Transition::Visit(Activity::Recording(id.clone()))),
            Self::Stage(id) => Ok(Transition::Visit(Activity::Workshop(id.clone()))),
            Self::Repair(id) => Ok(Transition::Visit(Activity::Repair(id.clone()))),
            Self::Task(id) => task::open(context.course.task(id)?, context),
            Self::Search(query) => Ok(Transition::open(SearchScreen::of(query, context))),
            Self::Review => Ok(Transition::open(ReviewScreen::default())),
            Self::Glossary => Ok(Transition::Visit(Activity::Glossary)),
            Self::Symptoms => Ok(Transition::Visit(Activity::Symptoms)),
            Self::Flowchart => Ok(Transition::Visit(Activity::Flowchart)),
            Self::Explain => Ok(Transition::open(ExplainScreen::default())),
            Self::Above(..) => bail!("that screen opens only from the one below it"),
            Self::Playground => Ok(Transition::Visit(Activity::Playground)),
        }
    }
}

impl FlowAddress {
    pub fn viewer(&self, context: &mut Context) -> Result<Viewer> {
        let scenario = context.course.scenario(&self.id)?;
        let mut viewer =
            Viewer::of_scenario(scenario, self.protocol)?.with_what_ifs(&self.what_ifs)?;
        if self.all {
            viewer.toggle_folds();
        }
        for _ in 1..self.step {
            // A link past the last step opens that step.
            if !viewer.actions(context).0.iter().any(|hint| hint.action == Action::Next) {
                break;
            }
            let _stays = viewer.act(Action::Next, context)?;
        }
        viewer.present(self.present);
        Ok(viewer.predicting(self.predict))
    }
}
