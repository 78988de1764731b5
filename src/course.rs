//! The course: lessons, exercises, fault labs, the learner's progress, and a teacher's grading.
//! It also has the mini-project's report ([`project`]), the checks of a learner's own server
//! ([`workshop`]), and the [`playground`]. The texts are in `lessons/`, `exercises/` and `workshop/`.
//!
//! Begin with [`Course`] below, which loads the files. Then follow one exercise:
//!
//! 1. [`exercise`] reads its file and decides which kind it is.
//! 2. [`prepared`] turns it into parts to answer, running a scenario where that is needed.
//! 3. [`checker`] grades the answer to one part. [`sheet`] does so for a whole answer file.
//! 4. [`progress`] saves the result, and [`mastery`] chooses what to do again.
//! 5. [`grade`] checks a whole class's answers again, for the assignments in a [`manifest`].
//!
//! The [`route`] puts lessons and the workshop's stages in one order. An assignment may also name a
//! programming [`task`], which tests grade.
//!
//! A fault lab is an exercise, or is drawn from a seed ([`drawn_lab`]). `lab_run` runs both kinds,
//! and the learner meets both as an [`investigation`].

pub mod checker;
pub mod choice;
pub mod drawn_lab;
pub mod evidence;
pub mod exercise;
pub mod failure;
pub mod grade;
pub mod investigation;
mod lab_run;
mod lazy_file;
pub mod lesson;
pub mod manifest;
pub mod mastery;
mod material;
pub mod playable;
pub mod playground;
pub mod predict;
pub mod prepared;
pub mod progress;
pub mod project;
mod recording;
pub mod reference;
pub mod route;
pub mod search;
pub mod sheet;
pub mod student;
mod student_name;
pub mod suite;
pub mod task;
pub mod testing;
pub mod trace_file;
mod validate;
#[cfg(target_os = "wasi")]
mod warm_up;
pub mod what_if;
#[cfg(target_os = "wasi")]
pub mod worker;
pub mod workshop;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::base::source::expected;
use crate::base::system::own_command;
use crate::base::system::shell::shell_word;
use crate::sim::demo::{ServerCatalog, TeachingServer};
use crate::sim::scenario::Scenario;
use exercise::Exercise;
use lazy_file::{FromSource, LazyFile};
use lesson::Lesson;
use manifest::CourseManifest;
use material::{Material, MaterialKind};
use recording::Recordings;
use task::Task;
pub use validate::validate;

#[derive(Default)]
pub struct Course {
    /// The course's own lessons come first, and then the lessons of each optional part.
    pub lessons: Vec<Lesson>,
    exercise_files: Vec<LazyFile<Exercise>>,
    scenario_files: Vec<LazyFile<Scenario>>,
    pub servers: ServerCatalog,
    pub recordings: Recordings,
    pub tasks: Vec<Task>,
    pub manifest: Option<CourseManifest>,
    /// The folder that a command must name in order to have this course, if it must name one.
    pub folder_to_name: Option<PathBuf>,
    /// The teacher's folder that it was read from.
    folder: Option<PathBuf>,
}

/// When the built-in exercises and scenarios are parsed. A teacher's files are always parsed on load.
#[derive(Clone, Copy, PartialEq)]
enum ParseTime {
    OnLoad,
    OnFirstUse,
}

/// The course has no lesson, exercise or scenario with the id that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("there is no {} `{id}`; {suggestion}", kind.noun())]
struct NotInCourse {
    kind: MaterialKind,
    id: String,
    suggestion: String,
}

impl Course {
    /// The built-in course, and what a teacher's folder adds to it.
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        let (course, problems) = Self::assemble(&Material::gather(folder)?, ParseTime::OnFirstUse);
        match problems.into_iter().next() {
            Some(problem) => Err(problem),
            None => Ok(Self { folder: folder.map(Path::to_owned), ..course }),
        }
    }

    /// The course as its files are now.
    pub fn read_again(&self) -> Result<Self> {
        let course = Self::load(self.folder.as_deref())?;
        Ok(Self { folder_to_name: self.folder_to_name.clone(), ..course })
    }

    /// The folders that hold the teacher's files.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.folder.as_deref().map(material::folders_in).unwrap_or_default()
    }

    /// A course made of the files that can be read, and an error for each file that cannot.
    fn assemble(material: &Material, parse_time: ParseTime) -> (Self, Vec<anyhow::Error>) {
        let mut problems = Vec::new();
        let mut lessons =
            parse_all(material.all(MaterialKind::Lesson), Lesson::parse, &mut problems);
        let declared =
            parse_all(material.all(MaterialKind::Server), TeachingServer::parse, &mut problems);
        let servers = ServerCatalog { declared };
        let exercise_files =
            lazy_files(material, MaterialKind::Exercise, parse_time, &servers, &mut problems);
        let scenario_files =
            lazy_files(material, MaterialKind::Scenario, parse_time, &servers, &mut problems);
        sort_lessons(&mut lessons);
        let manifest = parse_all(
            Vec::from_iter(material.manifest.clone()),
            CourseManifest::parse,
            &mut problems,
        )
        .pop();
        if let Some(manifest) = &manifest {
            manifest.arrange(&mut lessons);
        }
        let recordings = material.recordings.clone();
        let tasks =
            parse_all(material.task_folders.clone(), |folder| Task::read(&folder), &mut problems);
        let course = Self {
            lessons,
            exercise_files,
            scenario_files,
            servers,
            recordings,
            tasks,
            manifest,
            folder_to_name: None,
            folder: None,
        };
        // A file that cannot be read would be reported a second time, as missing.
        if let Some(manifest) = &course.manifest
            && problems.is_empty()
        {
            problems = manifest.problems(&course);
        }
        (course, problems)
    }

    /// The command with these arguments, as it must be typed to have this course.
    pub fn command(&self, arguments: &str) -> String {
        match &self.folder_to_name {
            Some(folder) => {
                own_command::with(&format!("--course {} {arguments}", shell_word(folder)))
            }
            None => own_command::with(arguments),
        }
    }

    pub fn scenario(&self, id: &str) -> Result<&Scenario> {
        let file = find(&self.scenario_files, MaterialKind::Scenario, id, |file| &file.id)?;
        Ok(file.get(&self.servers))
    }

    pub fn scenarios(&self) -> Vec<&Scenario> {
        let mut scenarios: Vec<&Scenario> =
            self.scenario_files.iter().map(|file| file.get(&self.servers)).collect();
        scenarios.sort_by_key(|scenario| scenario.script.order.unwrap_or(u32::MAX));
        scenarios
    }

    pub fn exercise(&self, id: &str) -> Result<&Exercise> {
        let file = find(&self.exercise_files, MaterialKind::Exercise, id, |file| &file.id)?;
        Ok(file.get(&self.servers))
    }

    /// All the exercises, in the order of their lessons.
    pub fn exercises(&self) -> Vec<&Exercise> {
        self.exercises_where(|_| true)
    }

    /// The exercises whose id is wanted, in the order of their lessons. No other is parsed.
    pub fn exercises_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&Exercise> {
        let files = self.exercise_files.iter().filter(|file| is_wanted(&file.id));
        let mut exercises: Vec<&Exercise> = files.map(|file| file.get(&self.servers)).collect();
        exercises.sort_by_cached_key(|exercise| sort_key(exercise, &self.lessons));
        exercises
    }

    pub fn lesson(&self, id: &str) -> Result<&Lesson> {
        find(&self.lessons, MaterialKind::Lesson, id, |lesson| &lesson.id)
    }

    pub fn task(&self, id: &str) -> Result<&Task> {
        if let Some(task) = self.tasks.iter().find(|task| task.id == id.to_lowercase()) {
            return Ok(task);
        }
        let advice = match self.tasks[..] {
            [] => format!(
                "name the course that has it with --course DIR. There, a task is a folder \
                 `tasks/ID` with a {}",
                suite::FILE
            ),
            _ => expected(id, self.tasks.iter().map(|task| task.id.as_str())),
        };
        bail!("there is no task `{id}`; {advice}")
    }

    /// The heading of the part that begins with the lesson at this position, if one does.
    pub fn part_starting_at(&self, position: usize) -> Option<&str> {
        let part = &self.lessons[position].about.part;
        let continues = position > 0 && self.lessons[position - 1].about.part == *part;
        if continues { None } else { part.as_deref() }
    }

    pub fn exercises_of(&self, lesson: &Lesson) -> impl Iterator<Item = &Exercise> {
        let ids: Vec<&str> = self.exercise_ids_of(lesson).collect();
        self.exercises_where(|id| ids.contains(&id)).into_iter()
    }

    /// The ids of a lesson's exercises, in no particular order.
    pub fn exercise_ids_of(&self, lesson: &Lesson) -> impl Iterator<Item = &str> {
        let files = self.exercise_files.iter().filter(|file| file.lesson() == lesson.id);
        files.map(|file| file.id.as_str())
    }
}

/// Lessons are sorted by their `order`, but a part stays together, and comes after the course.
fn sort_lessons(lessons: &mut [Lesson]) {
    lessons.sort_by_key(|lesson| lesson.about.order.unwrap_or(u32::MAX));
    let mut parts = vec![None];
    for lesson in lessons.iter() {
        if !parts.contains(&lesson.about.part) {
            parts.push(lesson.about.part.clone());
        }
    }
    lessons.sort_by_key(|lesson| parts.iter().position(|part| *part == lesson.about.part));
}

/// Exercises are sorted by lesson, then by their `order`, then by where the lesson links to them.
fn sort_key(exercise: &Exercise, lessons: &[Lesson]) -> (usize, Option<u32>, usize) {
    let spec = &exercise.spec;
    let Some(position) = lessons.iter().position(|lesson| lesson.id == *spec.lesson.get_ref())
    else {
        return (usize::MAX, spec.order, usize::MAX);
    };
    let link = lessons[position].source.text.find(&format!("(exercise:{})", exercise.id));
    (position, spec.order, link.unwrap_or(usize::MAX))
}

fn lazy_files<T: FromSource>(
    material: &Material,
    kind: MaterialKind,
    parse_time: ParseTime,
    servers: &ServerCatalog,
    problems: &mut Vec<anyhow::Error>,
) -> Vec<LazyFile<T>> {
    let mut files = Vec::new();
    for source in material.all(kind) {
        if parse_time == ParseTime::OnFirstUse && !material.is_from_folder(kind, &source.id()) {
            files.push(LazyFile::unparsed(source));
            continue;
        }
        match LazyFile::parsed(source, servers) {
            Ok(file) => files.push(file),
            Err(problem) => problems.push(problem),
        }
    }
    files
}

fn parse_all<S, T>(
    sources: Vec<S>,
    parse: fn(S) -> Result<T>,
    problems: &mut Vec<anyhow::Error>,
) -> Vec<T> {
    let mut items = Vec::new();
    for source in sources {
        match parse(source) {
            Ok(item) => items.push(item),
            Err(problem) => problems.push(problem),
        }
    }
    items
}

fn find<'a, T>(
    items: &'a [T],
    kind: MaterialKind,
    id: &str,
    id_of: fn(&T) -> &String,
) -> Result<&'a T> {
    if let Some(item) = items.iter().find(|item| id_of(item).eq_ignore_ascii_case(id)) {
        return Ok(item);
    }
    let suggestion = expected(id, items.iter().map(|item| id_of(item).as_str()));
    Err(NotInCourse { kind, id: id.to_owned(), suggestion }.into())
}
