//! What the learner has done. It is saved by id, so that the course can change and the progress stays.
//!
//! The file is JSON:
//! `{"format": "mcplings-progress", "version": 1, "lessons": {ID: …}, "exercises": {ID: …}}`.
//! Ids and fields that this version does not know are kept.

mod drafts;
mod record;
mod score;
mod store;
mod work;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Course;
use super::lesson::Lesson;
use super::student_name::StudentName;
pub use record::{Mastery, ProgressRecord};
pub use score::TaskScore;
#[cfg(not(target_os = "wasi"))]
pub use store::ProgressFile;
pub use store::{MAX_BYTES, ResetOutcome, Store};
pub use work::{AttemptCounts, KeptAnswer};

pub const FORMAT: &str = "mcplings-progress";
const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    format: String,
    version: u64,
    /// The student's own labs are drawn from this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<StudentName>,
    /// The names that own labs were drawn from before this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_names: Vec<StudentName>,
    /// When the progress was exported to be handed in, in milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exported_ms: Option<u64>,
    /// The lesson that was open last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current: Option<String>,
    pub lessons: BTreeMap<String, ProgressRecord>,
    pub exercises: BTreeMap<String, ProgressRecord>,
    /// The key is the id of a stage, or `repair-ID`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub workshop: BTreeMap<String, ProgressRecord>,
    /// The best run of each programming task's tests, by the task's id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tasks: BTreeMap<String, TaskScore>,
    /// What was written in a web page's editor, by the name of its project.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub code: BTreeMap<String, String>,
    /// The drawn labs, by the id of their cause.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labs: BTreeMap<String, ProgressRecord>,
    /// The labs that were drawn from a name, by their seed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub own_labs: BTreeMap<String, ProgressRecord>,
    /// The most labs that were solved unaided in one test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_lab_test: Option<usize>,
    /// Whether the flow exercises can stop asking who acts at each step.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub knows_who_acts: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// The file is from a later release, and must be left as it is.
#[derive(Debug, thiserror::Error)]
#[error("it has version {0}, and needs a newer mcplings")]
pub struct TooNew(u64);

/// How much of something is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub done: usize,
    pub all: usize,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            name: None,
            earlier_names: Vec::new(),
            exported_ms: None,
            current: None,
            lessons: BTreeMap::new(),
            exercises: BTreeMap::new(),
            workshop: BTreeMap::new(),
            tasks: BTreeMap::new(),
            code: BTreeMap::new(),
            labs: BTreeMap::new(),
            own_labs: BTreeMap::new(),
            best_lab_test: None,
            knows_who_acts: false,
            unknown: Map::new(),
        }
    }
}

impl Progress {
    pub fn parse(text: &str) -> Result<Self> {
        let json = extract_json(text)?;
        ensure!(
            json["format"] == FORMAT,
            "it is not a progress file: it lacks \"format\": \"{FORMAT}\""
        );
        let version =
            json["version"].as_u64().context("its version is missing, or is not a whole number")?;
        ensure!(version <= VERSION, TooNew(version));
        Ok(serde_json::from_value(json)?)
    }

    pub fn lesson(&self, id: &str) -> ProgressRecord {
        self.lessons.get(id).cloned().unwrap_or_default()
    }

    pub fn exercise(&self, id: &str) -> ProgressRecord {
        self.exercises.get(id).cloned().unwrap_or_default()
    }

    pub fn workshop_step(&self, id: &str) -> ProgressRecord {
        self.workshop.get(id).cloned().unwrap_or_default()
    }

    /// Records one check of a stage or a repair. Checks after the first pass change nothing, since
    /// a later stage's work often breaks an earlier one for a while.
    pub fn note_workshop_check(&mut self, id: &str, passed: bool) {
        let record = self.workshop.entry(id.to_owned()).or_default();
        if !record.done {
            record.note_answer(passed);
            if passed {
                record.finish();
            }
        }
    }

    /// A solution that is read after the pass says nothing of how the step was passed.
    pub fn note_workshop_solution(&mut self, id: &str) {
        let record = self.workshop.entry(id.to_owned()).or_default();
        if !record.done {
            record.note_solution();
        }
    }

    pub fn note_task_score(&mut self, id: &str, score: TaskScore) {
        let kept = self.tasks.entry(id.to_owned()).or_insert(score);
        let started_ms = kept.started_ms.into_iter().chain(score.started_ms).min();
        if score.replaces(Some(kept)) {
            *kept = score;
        }
        kept.started_ms = started_ms;
    }

    fn take_task_scores(&mut self, scores: BTreeMap<String, TaskScore>) {
        for (id, score) in scores {
            self.note_task_score(&id, score);
        }
    }

    fn lacks_task_score_of(&self, other: &Self) -> bool {
        let mut earned = other.tasks.iter().filter(|(_, score)| score.share() > 0.0);
        earned.any(|(id, score)| score.replaces(self.tasks.get(id)))
    }

    pub fn has_passed(&self, id: &str) -> bool {
        self.exercises.get(id).is_some_and(|record| record.done)
    }

    /// Adds what `other` has. Nothing here is undone or overwritten.
    pub fn merge(&mut self, other: Self) {
        for (id, record) in other.lessons {
            self.lessons.entry(id).or_default().merge(record);
        }
        for (id, record) in other.exercises {
            self.exercises.entry(id).or_default().merge(record);
        }
        for (id, record) in other.workshop {
            self.workshop.entry(id).or_default().merge(record);
        }
        for (id, record) in other.labs {
            self.labs.entry(id).or_default().merge(record);
        }
        for (id, record) in other.own_labs {
            self.own_labs.entry(id).or_default().merge(record);
        }
        self.take_task_scores(other.tasks);
        for (name, code) in other.code {
            self.code.entry(name).or_insert(code);
        }
        self.name = self.name.take().or(other.name.clone());
        for name in other.earlier_names.into_iter().chain(other.name) {
            self.keep_earlier_name(name);
        }
        self.best_lab_test = self.best_lab_test.max(other.best_lab_test);
        self.knows_who_acts |= other.knows_who_acts;
        if self.current.is_none() {
            self.current = other.current;
        }
        let own_fields = std::mem::replace(&mut self.unknown, other.unknown);
        self.unknown.extend(own_fields);
    }

    /// Returns the progress as it is handed in under `name`.
    pub fn for_handing_in(mut self, name: StudentName) -> Self {
        for record in self.exercises.values_mut() {
            record.mark_if_carried_over();
        }
        self.set_name(name);
        Self { exported_ms: Some(crate::live::now_ms()), ..self }
    }

    pub fn set_name(&mut self, name: StudentName) {
        if let Some(earlier) = self.name.replace(name) {
            self.keep_earlier_name(earlier);
        }
    }

    fn keep_earlier_name(&mut self, name: StudentName) {
        let mut known = self.name.iter().chain(&self.earlier_names);
        if !self.own_labs.is_empty() && !known.any(|known| known.key() == name.key()) {
            self.earlier_names.push(name);
        }
    }

    /// Reading the lesson counts as one thing to do, and each of its required exercises as another.
    pub fn of_lesson(&self, course: &Course, lesson: &Lesson) -> Tally {
        let mut tally = Tally { done: usize::from(self.lesson(&lesson.id).done), all: 1 };
        for id in course.required_exercise_ids_of(lesson) {
            tally.done += usize::from(self.has_passed(id));
            tally.all += 1;
        }
        tally
    }

    /// How much of the course is done. Its optional parts do not count.
    pub fn percent(&self, course: &Course) -> usize {
        let mut total = Tally::default();
        for lesson in course.lessons.iter().filter(|lesson| lesson.about.part.is_none()) {
            let tally = self.of_lesson(course, lesson);
            total.done += tally.done;
            total.all += tally.all;
        }
        total.done * 100 / total.all.max(1)
    }

    /// The position of the lesson to go on with: the first that is not complete, looking from the
    /// one that was open last and wrapping round at the end.
    ///
    /// A lesson of an optional part is next only for a learner who is in that part.
    pub fn next_lesson(&self, course: &Course) -> Option<usize> {
        let lessons = &course.lessons;
        let current = lessons.iter().position(|lesson| Some(&lesson.id) == self.current.as_ref());
        let current = current.unwrap_or(0);
        let next_in = |part: &Option<String>| {
            let mut positions = (current..lessons.len()).chain(0..current);
            positions.find(|at| {
                let lesson = &lessons[*at];
                lesson.about.part == *part && !self.of_lesson(course, lesson).is_complete()
            })
        };
        next_in(&lessons.get(current)?.about.part).or_else(|| next_in(&None))
    }

    /// The records that can earn points.
    fn graded_records(&self) -> [&BTreeMap<String, ProgressRecord>; 3] {
        [&self.exercises, &self.workshop, &self.own_labs]
    }

    /// Each time at which something was begun or passed.
    pub fn moments(&self) -> impl Iterator<Item = u64> {
        let records = self.graded_records().into_iter().flat_map(BTreeMap::values);
        let times = records.flat_map(|record| [record.work.started_ms, record.work.passed_ms]);
        times.chain(self.tasks.values().map(|score| score.started_ms)).flatten()
    }

    pub fn lacks_pass_of(&self, other: &Self) -> bool {
        for (own, others) in self.graded_records().into_iter().zip(other.graded_records()) {
            for (id, record) in others {
                if record.done && !own.get(id).is_some_and(|own| own.done) {
                    return true;
                }
            }
        }
        self.lacks_task_score_of(other)
    }

    /// Takes the whole record of each pass that only `other` has.
    pub fn take_passes_of(&mut self, other: Self) {
        for (own, others) in [
            (&mut self.exercises, other.exercises),
            (&mut self.workshop, other.workshop),
            (&mut self.own_labs, other.own_labs),
        ] {
            for (id, record) in others {
                if record.done && !own.get(&id).is_some_and(|own| own.done) {
                    own.insert(id, record);
                }
            }
        }
        self.take_task_scores(other.tasks);
        for name in other.earlier_names {
            self.keep_earlier_name(name);
        }
    }
}

/// The JSON in `text`, without a prompt or a code fence that was copied with it.
fn extract_json(text: &str) -> Result<Value> {
    // A prompt may have braces of its own, but none that is followed by a quote.
    let mut braces = text.match_indices('{').map(|(at, _)| at);
    let start = braces.find(|at| text[at + 1..].trim_start().starts_with('"'));
    let text = &text[start.or(text.find('{')).unwrap_or(0)..];
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let json = values.next().context("it is empty")?.context("it is not valid JSON")?;
    let rest = text[values.byte_offset()..].trim_start();
    // A brace too many ends the JSON early, and what follows would be lost.
    ensure!(!rest.starts_with([',', '}']), "it is not valid JSON: it goes on after its end");
    ensure!(
        !rest.contains(&format!("\"{FORMAT}\"")),
        "it holds more than one export; import them one at a time"
    );
    Ok(json)
}

impl Tally {
    pub fn is_complete(self) -> bool {
        self.done == self.all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_adds_code_and_replaces_none() {
        let with_code = |code: Value| {
            let json = serde_json::json!({ "format": FORMAT, "version": 1, "code": code });
            Progress::parse(&json.to_string()).unwrap()
        };
        let mut own = with_code(serde_json::json!({ "notes": "own" }));
        own.merge(with_code(serde_json::json!({ "notes": "other", "tasks/a": "new" })));
        assert_eq!(own, with_code(serde_json::json!({ "notes": "own", "tasks/a": "new" })));
    }
}
