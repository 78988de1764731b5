//! The route for one afternoon: lessons, and between them the stages of the workshop.
//!
//! Each lesson's front matter says whether it is on the route, and which stages follow it.

#[cfg(test)]
mod tests;

use super::Course;
use super::lesson::Lesson;
use super::progress::Progress;
use super::workshop::WorkshopStage;

/// These two give the time of a lesson that does not state its own.
const WORDS_PER_MINUTE: usize = 120;
const MINUTES_PER_EXERCISE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteStep {
    /// A lesson with its exercises, by its position in [`Course::lessons`].
    Lesson(usize),
    Stage(WorkshopStage),
}

impl Course {
    /// The steps in their order. A web page leaves out the stages that it cannot check.
    pub fn route(&self) -> Vec<RouteStep> {
        let mut route = Vec::new();
        for (position, lesson) in self.lessons.iter().enumerate() {
            if !lesson.is_on_route() {
                continue;
            }
            route.push(RouteStep::Lesson(position));
            for stage in lesson.stages.iter().filter(|stage| stage.can_be_checked()) {
                add_stage(&mut route, *stage);
            }
        }
        route
    }

    /// An estimate of how long the step takes. It need not be on the route.
    pub fn minutes(&self, step: RouteStep) -> usize {
        let lesson = match step {
            RouteStep::Lesson(position) => &self.lessons[position],
            RouteStep::Stage(stage) => return stage.minutes(),
        };
        if let Some(minutes) = lesson.stated_minutes() {
            return minutes;
        }
        let reading = lesson.word_count().div_ceil(WORDS_PER_MINUTE).max(1);
        reading + MINUTES_PER_EXERCISE * self.required_exercise_ids_of(lesson).count()
    }

    /// The ids of the exercises that must be passed to finish a lesson, in no particular order.
    pub(super) fn required_exercise_ids_of(&self, lesson: &Lesson) -> impl Iterator<Item = &str> {
        let files = self.exercise_files.iter();
        let required = files.filter(|file| file.lesson() == lesson.id && !file.is_optional());
        required.map(|file| file.id.as_str())
    }
}

impl Progress {
    /// A lesson is finished when it has been read and its required exercises are passed.
    pub fn has_finished(&self, course: &Course, step: RouteStep) -> bool {
        match step {
            RouteStep::Lesson(at) => self.of_lesson(course, &course.lessons[at]).is_complete(),
            RouteStep::Stage(stage) => self.workshop_step(stage.id()).done,
        }
    }

    /// The next thing to do: the first step that is not finished, looking from the lesson that was
    /// open last and wrapping round at the end.
    ///
    /// A lesson off the route is next only for a learner who is in that lesson, or in its part.
    pub fn next_step(&self, course: &Course) -> Option<RouteStep> {
        let lessons = &course.lessons;
        let current = lessons.iter().position(|lesson| Some(&lesson.id) == self.current.as_ref());
        if let Some(current) = current
            && !lessons[current].is_on_route()
            && let Some(next) = self.next_lesson(course)
            && (next == current || lessons[next].about.part.is_some())
        {
            return Some(RouteStep::Lesson(next));
        }

        let route = course.route();
        let is_reached = |step: &RouteStep| match step {
            RouteStep::Lesson(position) => *position >= current.unwrap_or(0),
            RouteStep::Stage(_) => false,
        };
        let (behind, ahead) = route.split_at(route.iter().position(is_reached).unwrap_or(0));
        let is_open = |step: &RouteStep| !self.has_finished(course, *step);
        let is_stage = |step: &RouteStep| matches!(step, RouteStep::Stage(_));
        let next = ahead.iter().chain(behind).copied().find(is_open)?;
        if is_stage(&next) {
            // Each stage builds on the one before, so a stage that was skipped comes first.
            return route.into_iter().filter(is_stage).find(is_open);
        }
        Some(next)
    }
}

/// Adds the stage, after any required stages that it builds on and that the route still lacks.
fn add_stage(route: &mut Vec<RouteStep>, stage: WorkshopStage) {
    let earlier = stage.series().required().into_iter().filter(|earlier| *earlier < stage);
    for step in earlier.chain([stage]).map(RouteStep::Stage) {
        if !route.contains(&step) {
            route.push(step);
        }
    }
}
