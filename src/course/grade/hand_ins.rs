//! Reads the files of a class, and decides which of them belong to one student.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::platform::Account;
use super::{FileNote, files};
use crate::base::input;
use crate::course::progress::{self, Progress, TaskScore};
use crate::course::student::StudentName;
use crate::course::suite::SuiteResult;

/// File names that the manual suggests for an export. They do not tell whose file it is.
const USUAL_FILE_NAMES: [&str; 4] = ["progress", "hand-in", "handin", "mine"];
const OTHER_ARCHIVES: [&str; 8] = ["7z", "rar", "tar", "gz", "tgz", "bz2", "xz", "zst"];

pub struct HandIn {
    pub file: PathBuf,
    /// The name inside the file, or else a name made from the file's name.
    pub name: StudentName,
    /// The name, with a number after it if several students have it.
    pub label: String,
    pub progress: Progress,
    /// Doubts about whose work this is. Each is the end of a sentence about the student.
    pub remarks: Vec<String>,
    /// The teacher's own runs of the tests on this student's server, by the task's id.
    pub teacher_runs: BTreeMap<String, TeacherRun>,
    account: Option<Account>,
}

#[derive(Clone)]
pub struct TeacherRun {
    pub file: PathBuf,
    pub score: TaskScore,
    /// Why the server did not start, if it never did.
    pub start_error: Option<String>,
}

/// Returns one hand-in for each student, sorted by name, and notes on the files that need one.
pub fn read_all(paths: &[PathBuf]) -> Result<(Vec<HandIn>, Vec<FileNote>)> {
    let mut exports = Vec::new();
    let mut notes = files::read_each(paths, &mut |file, bytes| {
        exports.push((file.to_owned(), parse(file, bytes)?));
        Ok(())
    })?;
    let mut stem_counts: BTreeMap<String, usize> = BTreeMap::new();
    for (file, _) in &exports {
        *stem_counts.entry(stem(file).to_lowercase()).or_default() += 1;
    }

    exports.sort_by_key(|(_, progress)| Reverse((progress.exported_ms, progress.moments().max())));
    let mut by_name: BTreeMap<String, Vec<HandIn>> = BTreeMap::new();
    for (file, progress) in exports {
        let account = Account::of(&file);
        let name = match (&progress.name, &account) {
            (Some(name), _) => name.clone(),
            (None, Some(account)) => account.name.clone().into(),
            (None, None) => name_of(&file, &stem_counts),
        };
        let label = name.as_str().to_owned();
        let hand_in = HandIn {
            file,
            name,
            label,
            progress,
            remarks: Vec::new(),
            teacher_runs: BTreeMap::new(),
            account,
        };
        by_name.entry(hand_in.name.key()).or_default().push(hand_in);
    }

    let mut hand_ins = Vec::new();
    for of_one_name in by_name.into_values() {
        let mut students = one_for_each_student(of_one_name, &mut notes);
        if students.len() > 1 {
            number_equal_names(&mut students);
        }
        hand_ins.extend(students);
    }
    for hand_in in hand_ins.iter().filter(|hand_in| hand_in.progress.name.is_none()) {
        let text = if hand_in.is_older() && !hand_in.progress.exercises.is_empty() {
            "is from an older release, with no name, attempts or answers; its passes count, but \
             cannot be checked"
        } else {
            "was exported without --name, so the name of its file or folder stands for the student's"
        };
        notes.push(FileNote { file: hand_in.file.clone(), text: text.to_owned() });
    }
    Ok((hand_ins, notes))
}

fn parse(file: &Path, bytes: &[u8]) -> Result<Progress> {
    let outcome = input::decode(bytes).and_then(|text| Progress::parse(&text));
    if outcome.is_ok() {
        return outcome;
    }
    let extension = file.extension().unwrap_or_default();
    if OTHER_ARCHIVES.iter().any(|other| extension.eq_ignore_ascii_case(other)) {
        bail!("it is an archive, but not a zip; unpack it");
    }
    if input::decode(bytes).is_ok_and(|text| serde_json::from_str::<SuiteResult>(&text).is_ok()) {
        bail!(
            "it is a result of `mcplings test`; if you ran that yourself, name it after --results"
        );
    }
    // An encoding error is reported only for a file that was meant to be an export.
    let is_export = String::from_utf8_lossy(bytes).replace('\0', "").contains(progress::FORMAT);
    if is_export || extension.eq_ignore_ascii_case("json") {
        return outcome;
    }
    bail!("it is not a file from `mcplings progress export`")
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Names a student after the file, or after its folder or archive if other files have the same name.
fn name_of(file: &Path, stem_counts: &BTreeMap<String, usize>) -> StudentName {
    let key = stem(file).to_lowercase();
    let is_own = stem_counts[&key] == 1 && !USUAL_FILE_NAMES.contains(&key.as_str());
    match file.parent().and_then(Path::file_name) {
        Some(folder) if !is_own => folder.to_string_lossy().trim_end_matches(".zip").to_owned(),
        _ => stem(file),
    }
    .into()
}

/// `hand_ins` have one name, and the latest comes first. Two are one student's if they come from
/// one account, or if some work in them was done in the same millisecond.
fn one_for_each_student(hand_ins: Vec<HandIn>, notes: &mut Vec<FileNote>) -> Vec<HandIn> {
    let mut students: Vec<HandIn> = Vec::new();
    let mut by_account: BTreeMap<Account, usize> = BTreeMap::new();
    let mut by_moment: BTreeMap<u64, usize> = BTreeMap::new();
    for hand_in in hand_ins {
        let of_account = hand_in.account.as_ref().and_then(|account| by_account.get(account));
        let of_moment = hand_in.progress.moments().find_map(|moment| by_moment.get(&moment));
        let of_moment = of_moment.filter(|at| !students[**at].has_other_account(&hand_in));
        let at = match of_account.or(of_moment) {
            Some(at) => *at,
            None if students.first().is_some_and(|latest| latest.may_follow(&hand_in)) => {
                students[0].remarks.push(format!(
                    "is also the name in {}, which may be another student's and has no row",
                    hand_in.file.display()
                ));
                0
            }
            None => students.len(),
        };
        by_account.extend(hand_in.account.clone().map(|account| (account, at)));
        by_moment.extend(hand_in.progress.moments().map(|moment| (moment, at)));
        match students.get_mut(at) {
            Some(latest) => notes.push(latest.merge_earlier(hand_in)),
            None => students.push(hand_in),
        }
    }
    students
}

fn number_equal_names(students: &mut [HandIn]) {
    students.sort_by(|one, other| one.file.cmp(&other.file));
    let count = students.len();
    for (number, student) in (1..).zip(students) {
        student.label = format!("{} ({number})", student.name.as_str());
        student.remarks.push(format!(
            "is one of {count} students of this name, and handed in {}",
            student.file.display()
        ));
    }
}

impl HandIn {
    /// Whether the file was written by a release that kept no answers, and counted no attempts.
    pub fn is_older(&self) -> bool {
        self.progress.exported_ms.is_none()
            && self.progress.exercises.values().all(|record| record.work.is_empty())
    }

    fn has_other_account(&self, other: &Self) -> bool {
        match (&self.account, &other.account) {
            (Some(own), Some(other)) => own.differs_from(other),
            _ => false,
        }
    }

    /// Whether this can be a later file of the same student, though no work in the two shows it.
    fn may_follow(&self, earlier: &Self) -> bool {
        if self.has_other_account(earlier) {
            return false;
        }
        if self.progress.name.is_none() || earlier.progress.name.is_none() {
            return self.progress == earlier.progress;
        }
        let has_no_work = earlier.progress.moments().next().is_none();
        let is_beside = self.file.parent() == earlier.file.parent();
        (has_no_work || is_beside) && !self.progress.lacks_pass_of(&earlier.progress)
    }

    /// Adds the passes that only the student's earlier file has, and gives the note on that file.
    fn merge_earlier(&mut self, earlier: Self) -> FileNote {
        if self.progress.lacks_pass_of(&earlier.progress) {
            self.remarks.push(format!(
                "has passes that are only in the earlier file {}, and they count",
                earlier.file.display()
            ));
            self.progress.take_passes_of(earlier.progress);
        }
        let text = format!(
            "is a second file for {}; the latest, {}, is graded",
            self.name.as_str(),
            self.file.display()
        );
        FileNote { file: earlier.file, text }
    }
}
