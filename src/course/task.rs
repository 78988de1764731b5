//! A programming task: the student writes a server, and a file of tests gives it points.
//!
//! A task is a folder `tasks/ID` in a course. It holds the text, the tests and, if the teacher likes,
//! a teaching server that is the model answer.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::progress::TaskScore;
use super::recording::children;
use super::suite::{self, RunOptions, Suite, SuiteResult};
use super::testing::{ServerSource, TestSetup};
use crate::base::input::{self, MIB};
use crate::live::now_ms;

const FOLDER: &str = "tasks";
const TEXT_FILE: &str = "task.md";
const ANSWER_FILE: &str = "answer.toml";

#[derive(Clone)]
pub struct Task {
    /// The name of its folder, in lower case.
    pub id: String,
    pub title: String,
    /// What to do, in Markdown, without the title.
    pub text: String,
    pub suite: Suite,
    folder: PathBuf,
}

impl Task {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let id = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let suite = Suite::read(&file_in(folder, suite::FILE))?;
        let text = input::read_text(&file_in(folder, TEXT_FILE), MIB)
            .with_context(|| format!("the task `{id}` needs a text"))?;
        let text = input::with_line_feeds(text.trim());
        let (title, text) = match text.strip_prefix("# ") {
            Some(titled) => titled.split_once('\n').unwrap_or((titled, "")),
            None => (id.as_str(), text.as_str()),
        };
        let (title, text) = (title.trim().to_owned(), text.trim().to_owned());
        Ok(Self { id, title, text, suite, folder: folder.to_owned() })
    }

    pub fn tests_on(&self, server: ServerSource) -> TestSetup {
        TestSetup { file: self.tests_file(), server, options: RunOptions::default() }
    }

    pub fn tests_file(&self) -> PathBuf {
        file_in(&self.folder, suite::FILE)
    }

    /// The file of the model answer, if the teacher has written one.
    pub(super) fn answer_file(&self) -> Option<PathBuf> {
        Some(file_in(&self.folder, ANSWER_FILE)).filter(|path| path.exists())
    }
}

/// The score of a run that has just ended.
pub fn score(result: &SuiteResult) -> TaskScore {
    let now = Some(now_ms());
    TaskScore { points: result.points(), out_of: result.out_of(), ran_ms: now, started_ms: now }
}

/// The folders of the course's tasks. A folder with no file of tests is something else.
pub(super) fn folders_in(course: &Path) -> Vec<PathBuf> {
    let mut folders = children(&file_in(course, FOLDER));
    folders.retain(|folder| file_in(folder, suite::FILE).exists());
    folders.sort();
    folders
}

/// The entry of `folder` that has this name, in any letter case.
fn file_in(folder: &Path, name: &str) -> PathBuf {
    let has_name =
        |path: &PathBuf| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
    children(folder).into_iter().find(has_name).unwrap_or_else(|| folder.join(name))
}
