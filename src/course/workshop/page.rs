//! A project in a web page: the plain Python track, whose one file is kept with the progress.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{MANIFEST, Series, Track, WorkshopProject};
use crate::base::input::{self, MIB};
use crate::base::output::{self, FileAccess, FileKind, OutputFile};
use crate::course::progress::Progress;
use crate::course::suite;

/// The page forgets this folder when it is closed.
const HOME: &str = "/home/learner";
const NOTES: &str = "notes";

pub struct PageProject {
    pub project: WorkshopProject,
    /// What its code is kept under.
    name: String,
    /// The file of its task's tests, if it is the project of a task.
    tests: Option<PathBuf>,
}

impl PageProject {
    pub fn of_notes() -> Result<Self> {
        Self::open(NOTES.to_owned(), None)
    }

    pub fn of_task(id: &str, tests: &Path) -> Result<Self> {
        Self::open(format!("tasks/{id}"), Some(tests.to_owned()))
    }

    fn open(name: String, tests: Option<PathBuf>) -> Result<Self> {
        let folder = Path::new(HOME).join(&name);
        let project = if folder.exists() {
            WorkshopProject::open(&folder)?
        } else {
            WorkshopProject::create(&folder, track(), None)?
        };
        Ok(Self { project, name, tests })
    }

    pub fn file_name(&self) -> &'static str {
        &track().main
    }

    pub fn code(&self, progress: &Progress) -> String {
        progress.code.get(&self.name).cloned().unwrap_or_else(|| self.starter(progress))
    }

    /// A task starts from the learner's notes server, which speaks the protocol already.
    pub fn starter(&self, progress: &Progress) -> String {
        if self.tests.is_some()
            && let Some(notes) = progress.code.get(NOTES)
        {
            return notes.clone();
        }
        let mut files = track().files(NOTES, None).into_iter();
        files.find(|file| file.name == self.file_name()).map(|file| file.text).unwrap_or_default()
    }

    pub fn keep(&self, code: &str, progress: &mut Progress) {
        progress.code.insert(self.name.clone(), code.to_owned());
    }

    /// Puts the code where a check finds it.
    pub fn write(&self, code: &str) -> Result<()> {
        let path = self.project.folder.join(self.file_name());
        OutputFile::new(&path, FileKind::Stored).write(code.as_bytes())
    }

    /// Writes the project for the installed program, and returns the name of its archive.
    /// The page packs each folder in `downloads` whose name ends in `.zip`.
    pub fn download(&self, progress: &Progress, downloads: &Path) -> Result<String> {
        let name = self.project.folder.file_name().unwrap_or_default().to_string_lossy();
        let archive = format!("{name}.zip");
        let read = |path: &Path| input::read_bytes(path, 16 * MIB);
        let mut files = vec![
            (self.file_name().to_owned(), self.code(progress).into_bytes()),
            (MANIFEST.to_owned(), read(&self.project.folder.join(MANIFEST))?),
        ];
        if let Some(tests) = &self.tests {
            files.push((suite::FILE.to_owned(), read(tests)?));
        }
        for (n, code) in progress.code_set_aside(&self.name).enumerate() {
            files.push((format!("imported-{}.py", n + 1), code.as_bytes().to_vec()));
        }
        for (file, bytes) in files {
            let path = downloads.join(&archive).join(&*name).join(file);
            output::create(&path, &bytes, FileAccess::Usual)?;
        }
        Ok(archive)
    }
}

fn track() -> &'static Track {
    Track::of(Series::Notes)[0]
}
