//! Keeps progress on disk without ever losing any.
//!
//! Each change takes a lock, reads the file afresh, and renames a new one into its place. So two
//! copies of the program lose nothing of each other's, and a crash leaves either the old file or
//! the new. A change that cannot be saved stays in memory, and is saved with the next that can.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::{Progress, TooNew};
use crate::base::input::{self, MIB, WrongEncoding};
use crate::base::output::{self, FileKind, OutputFile};
use crate::base::system::locks::{FileLock, Shared};
use crate::base::system::own_command;

const FILE: &str = "progress.json";
/// The newest backup is `BACKUP.json`, and the earlier ones are `BACKUP-1.json` and so on.
const BACKUP: &str = "progress-before-reset";
/// The limit is low because a file of tiny records takes 100 times its size in memory. A whole
/// course needs only some kilobytes.
pub const MAX_BYTES: usize = 8 * MIB;

pub struct Store {
    folder: PathBuf,
    progress: Progress,
    /// What the file held when it was last read. This is set only while `progress` has unsaved changes.
    last_saved: Option<Progress>,
    file: ProgressFile,
    /// Whether the user has been told that saving fails, and no save has worked since.
    is_failing: bool,
    warnings: Vec<String>,
}

/// Tells whether another copy of the program has saved progress. A clone can be given to a thread.
#[derive(Clone)]
pub struct ProgressFile {
    pub path: PathBuf,
    /// The file's time and size when this copy of the program last read or wrote it. This is locked
    /// during a write.
    known: Shared<Option<(SystemTime, u64)>>,
}

impl ProgressFile {
    pub fn has_changed(&self) -> bool {
        let known = self.known.lock();
        *known != self.stamp()
    }

    fn stamp(&self) -> Option<(SystemTime, u64)> {
        let metadata = self.path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    fn mark_as_read(&self) {
        *self.known.lock() = self.stamp();
    }

    fn write(&self, progress: &Progress) -> Result<()> {
        let mut known = self.known.lock();
        write(progress, &self.path)?;
        *known = self.stamp();
        Ok(())
    }
}

/// What a reset did. Each case has the path of the newest backup.
#[must_use]
pub enum ResetOutcome {
    Forgot(PathBuf),
    NothingToForget(PathBuf),
}

impl Store {
    /// Opens the store. This never fails: the course works without a file, and a warning says why
    /// there is none.
    pub fn open(folder: PathBuf) -> Self {
        let mut store = Self {
            file: ProgressFile { path: folder.join(FILE), known: Shared::default() },
            folder,
            progress: Progress::default(),
            last_saved: None,
            is_failing: false,
            warnings: Vec::new(),
        };
        match store.read() {
            Ok(progress) => store.progress = progress,
            Err(error) => store.warn_of(&error),
        }
        store
    }

    /// Reads the progress in `folder`. A file that cannot be read gives an error, and is left in place.
    pub fn saved_in(folder: &Path) -> Result<Progress> {
        let path = folder.join(FILE);
        let Some(text) = text_of(&path)? else { return Ok(Progress::default()) };
        Progress::parse(&text).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn get(&self) -> &Progress {
        &self.progress
    }

    pub fn file(&self) -> ProgressFile {
        self.file.clone()
    }

    /// Takes in what another copy of the program has saved. It reads nothing if the file is as it was.
    pub fn refresh(&mut self) {
        if self.file.has_changed() {
            self.file.mark_as_read();
            self.change(|_| {});
        }
    }

    /// Makes a change, and saves it if that is possible.
    pub fn change(&mut self, change: impl Fn(&mut Progress)) {
        if let Err(error) = self.save(&change) {
            self.warn_of(&error);
            if self.last_saved.is_none() {
                self.last_saved = Some(self.progress.clone());
            }
            change(&mut self.progress);
        }
    }

    /// Makes a change and saves it. If it cannot be saved, nothing is changed.
    pub fn save(&mut self, change: &impl Fn(&mut Progress)) -> Result<()> {
        let _lock = self.lock()?;
        let before = self.read()?;
        let mut after = before.clone();
        if let Some(last_saved) = &self.last_saved {
            after.apply_unsaved(last_saved, &self.progress);
        }
        change(&mut after);
        if after != before {
            self.file.write(&after)?;
        }
        self.progress = after;
        self.last_saved = None;
        self.is_failing = false;
        Ok(())
    }

    /// Saves the answer to one question. `seen` is the draft that its editor last loaded or saved.
    pub fn save_draft(&mut self, exercise: &str, key: &str, seen: Option<&str>, text: &str) {
        let had_rival = Cell::new(false);
        self.change(|progress| {
            let record = progress.exercises.entry(exercise.to_owned()).or_default();
            had_rival.set(record.has_conflicting_draft(key, seen, text));
            record.put_draft(key, seen, text);
        });
        if had_rival.get() {
            let place = if crate::base::system::IS_WEB_PAGE {
                "it is in the file that Download progress gives, under Menu"
            } else {
                &format!("{} shows it", own_command::with("progress export"))
            };
            let warning = "another window has saved a different draft. It is kept too";
            self.warnings.push(format!("{warning}: {place}"));
        }
    }

    /// Adds the progress from another machine. A warning names the drafts and the code that were set aside.
    pub fn import(&mut self, other: &Progress) -> Result<()> {
        let with_rivals = RefCell::new(BTreeSet::new());
        let with_rival_code = RefCell::new(BTreeSet::new());
        let without_code = Progress { code: BTreeMap::new(), ..other.clone() };
        self.save(&|progress| {
            with_rivals.replace(progress.import(without_code.clone()));
            with_rival_code.replace(progress.import_code(&other.code));
        })?;
        let projects = Vec::from_iter(with_rival_code.into_inner());
        if !projects.is_empty() {
            self.warnings.push(format!(
                "the file has different code for {}. Both are kept: the web page's editor has the \
                 code that was here, and its Download has the other too",
                projects.join(", ")
            ));
        }
        let ids = Vec::from_iter(with_rivals.into_inner());
        if !ids.is_empty() {
            self.warnings.push(format!(
                "the file has a different draft for {}. Both are kept: an export shows them",
                ids.join(", ")
            ));
        }
        Ok(())
    }

    /// Keeps a backup, and then forgets what `forget` removes. No earlier backup is lost.
    pub fn reset(&mut self, forget: impl Fn(&mut Progress)) -> Result<ResetOutcome> {
        let _lock = self.lock()?;
        let before = self.read()?;
        let mut after = before.clone();
        forget(&mut after);
        let backup = self.folder.join(format!("{BACKUP}.json"));
        if after == before {
            if !backup.exists() {
                write(&before, &backup)?;
            }
            return Ok(ResetOutcome::NothingToForget(backup));
        }
        if backup.exists() {
            output::set_aside(&backup, BACKUP)
                .with_context(|| format!("cannot set {} aside", backup.display()))?;
        }
        write(&before, &backup)?;
        self.file.write(&after)?;
        self.progress = after;
        self.last_saved = None;
        Ok(ResetOutcome::Forgot(backup))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns the warnings for the user. Each is returned only once.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Waits for the lock, which is held until the returned value is dropped.
    fn lock(&self) -> Result<FileLock> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| FileLock::acquire(&self.folder.join("progress.lock")))
            .with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    fn warn_of(&mut self, error: &anyhow::Error) {
        if !self.is_failing {
            self.warnings.push(format!("progress is not being saved: {error:#}"));
        }
        self.is_failing = true;
    }

    /// Reads the file. A damaged file is moved aside, and counts as empty.
    fn read(&mut self) -> Result<Progress> {
        self.file.mark_as_read();
        let path = self.file.path.clone();
        let parsed = match text_of(&path) {
            Ok(Some(text)) => Progress::parse(&text),
            Ok(None) => return Ok(Progress::default()),
            Err(error) => Err(error.downcast::<WrongEncoding>()?.into()),
        };
        match parsed {
            Err(damage) if !damage.is::<TooNew>() => {
                let aside = output::set_aside(&path, "progress-damaged").with_context(|| {
                    format!("{} is damaged, and cannot be set aside", path.display())
                })?;
                self.warnings.push(format!(
                    "your progress file was damaged ({damage}), and is now {}",
                    aside.display()
                ));
                if self.progress != Progress::default() {
                    self.last_saved = Some(Progress::default());
                }
                Ok(Progress::default())
            }
            read => read.with_context(|| format!("{} is left as it is", path.display())),
        }
    }
}

impl Drop for Store {
    /// Tries once more to save. A failure is ignored, since the user has been told that saving fails.
    fn drop(&mut self) {
        if self.last_saved.is_some() {
            let _ = self.save(&|_| {});
        }
    }
}

/// Returns `None` only if the file is known not to exist.
fn text_of(path: &Path) -> Result<Option<String>> {
    if let Ok(false) = path.try_exists() {
        return Ok(None);
    }
    input::read_text(path, MAX_BYTES).map(Some)
}

fn write(progress: &Progress, path: &Path) -> Result<()> {
    let json = serde_json::to_vec_pretty(progress)?;
    ensure!(
        json.len() <= MAX_BYTES,
        "{} would grow past the limit of {} MiB, so it is left as it is",
        path.display(),
        MAX_BYTES / MIB
    );
    OutputFile::new(path, FileKind::Stored).write(&json)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pass(store: &mut Store, id: &str) {
        store.change(|progress| progress.exercises.entry(id.to_owned()).or_default().done = true);
    }

    #[test]
    fn saving_goes_on_after_a_failure_and_makes_up_for_it() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(FILE);
        let away = folder.path().join("away");
        let mut store = Store::open(folder.path().to_owned());
        store.save_draft("a", "1", None, "old");
        fs::rename(&file, &away).unwrap();
        fs::create_dir(&file).unwrap();
        pass(&mut store, "a");
        store.save_draft("a", "1", Some("old"), "new");
        assert_eq!(store.take_warnings().len(), 1);
        fs::remove_dir(&file).unwrap();
        fs::rename(&away, &file).unwrap();
        pass(&mut store, "b");
        let saved = Store::saved_in(folder.path()).unwrap();
        assert!(saved.has_passed("a") && saved.has_passed("b"));
        assert_eq!(Vec::from_iter(saved.exercise("a").drafts.into_values()), ["new"]);
    }

    #[test]
    fn a_refresh_shows_what_another_copy_has_passed() {
        let folder = tempfile::tempdir().unwrap();
        let mut open = Store::open(folder.path().to_owned());
        pass(&mut Store::open(folder.path().to_owned()), "a");
        open.refresh();
        assert!(open.get().has_passed("a"));
    }

    #[test]
    fn an_import_keeps_each_rival_draft_once() {
        let folders = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
        let [mut here, mut laptop] = folders.each_ref().map(|at| Store::open(at.path().into()));
        here.save_draft("a", "1", None, "short");
        laptop.save_draft("a", "1", None, "first try");
        laptop.save_draft("a", "1", None, "an hour of typing");
        for _ in 0..2 {
            here.import(laptop.get()).unwrap();
        }
        let drafts = Vec::from_iter(here.get().exercise("a").drafts.into_values());
        assert_eq!(drafts, ["short", "an hour of typing", "first try"]);
        assert_eq!(here.take_warnings().len(), 1);
    }

    #[test]
    fn code_outlasts_an_import_and_later_saves() {
        let folder = tempfile::tempdir().unwrap();
        let with_code = |code: &str| {
            let code = BTreeMap::from([("notes".to_owned(), code.to_owned())]);
            Progress { code, ..Progress::default() }
        };
        let mut store = Store::open(folder.path().to_owned());
        for code in ["own", "other", "other", "own"] {
            store.import(&with_code(code)).unwrap();
        }
        let warnings = store.take_warnings();
        assert!(matches!(&warnings[..], [only] if only.contains("different code for notes")));
        pass(&mut Store::open(folder.path().to_owned()), "a");
        let saved = Store::saved_in(folder.path()).unwrap();
        assert_eq!(saved.code["notes"], "own");
        assert_eq!(Vec::from_iter(saved.code_set_aside("notes")), ["other"]);
        assert!(Progress::default().lacks_work_of(&with_code("own")));
    }

    #[test]
    fn a_file_that_is_no_text_is_set_aside_and_saving_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(FILE), b"\xe9\xe9").unwrap();
        pass(&mut Store::open(folder.path().to_owned()), "a");
        assert!(Store::saved_in(folder.path()).unwrap().has_passed("a"));
        assert_eq!(fs::read(folder.path().join("progress-damaged-1.json")).unwrap(), b"\xe9\xe9");
    }

    #[test]
    fn a_change_that_could_not_be_read_back_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(folder.path().to_owned());
        pass(&mut store, "a");
        assert!(store.save(&|progress| progress.current = Some("x".repeat(MAX_BYTES))).is_err());
        assert!(Store::saved_in(folder.path()).unwrap().has_passed("a"));
    }
}
