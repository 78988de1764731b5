//! Saves a draft without losing one that another copy of the program has saved meanwhile.
//!
//! The text that was typed last is under its question's number, such as `2`. Those that it pushed
//! aside are under `2.1`, `2.2` and so on. Code that an import has set aside is under `notes#1` and so on.

use std::collections::{BTreeMap, BTreeSet};

use super::{Progress, ProgressRecord};

impl ProgressRecord {
    /// Whether another copy of the program has saved a draft since `seen`, which `text` would replace.
    pub(super) fn has_conflicting_draft(&self, key: &str, seen: Option<&str>, text: &str) -> bool {
        self.drafts.get(key).is_some_and(|saved| Some(saved.as_str()) != seen && saved != text)
    }

    /// Saves `text`, which was written starting from the draft `seen`.
    pub(super) fn put_draft(&mut self, key: &str, seen: Option<&str>, text: &str) {
        if self.has_conflicting_draft(key, seen, text) {
            self.set_draft_aside(key, self.drafts[key].clone());
        }
        self.drafts.insert(key.to_owned(), text.to_owned());
    }

    /// Keeps `text` beside the draft of this question, under the first number that is free.
    fn set_draft_aside(&mut self, question: &str, text: String) {
        let mut number = 1;
        while self.drafts.contains_key(&format!("{question}.{number}")) {
            number += 1;
        }
        self.drafts.insert(format!("{question}.{number}"), text);
    }

    /// Whether `text` is this question's draft, or one that was set aside for it.
    fn has_draft(&self, question: &str, text: &str) -> bool {
        let aside = self.drafts.range(format!("{question}.")..format!("{question}/"));
        let mut drafts = self.drafts.get(question).into_iter().chain(aside.map(|(_, text)| text));
        drafts.any(|draft| draft == text)
    }
}

impl Progress {
    /// Adds the progress from another machine. Where both have a draft for one question, the other's
    /// is set aside. Returns the ids of the exercises in which that happened.
    pub fn import(&mut self, mut other: Self) -> BTreeSet<String> {
        let mut with_rivals = BTreeSet::new();
        for (id, record) in &mut other.exercises {
            let own = self.exercises.entry(id.clone()).or_default();
            for (key, text) in std::mem::take(&mut record.drafts) {
                let question = key.split('.').next().unwrap_or_default();
                if own.has_draft(question, &text) {
                    continue;
                }
                if *own.drafts.entry(key.clone()).or_insert_with(|| text.clone()) != text {
                    own.set_draft_aside(question, text);
                    with_rivals.insert(id.clone());
                }
            }
        }
        self.merge(other);
        with_rivals
    }

    /// Sets aside the code that differs from a project's own. Returns the names of those projects.
    pub(super) fn import_code(&mut self, code: &BTreeMap<String, String>) -> BTreeSet<String> {
        let mut with_rivals = BTreeSet::new();
        for (key, text) in code {
            let project = key.split('#').next().unwrap_or_default();
            let own = self.code.entry(project.to_owned()).or_insert_with(|| text.clone());
            if own == text || self.code_set_aside(project).any(|kept| kept == text) {
                continue;
            }
            let mut number = 1;
            while self.code.contains_key(&format!("{project}#{number}")) {
                number += 1;
            }
            self.code.insert(format!("{project}#{number}"), text.clone());
            with_rivals.insert(project.to_owned());
        }
        with_rivals
    }

    pub fn code_set_aside(&self, project: &str) -> impl Iterator<Item = &String> + use<'_> {
        self.code.range(format!("{project}#")..format!("{project}$")).map(|(_, text)| text)
    }

    /// Applies the changes that were made between `seen` and `unsaved`.
    pub(super) fn apply_unsaved(&mut self, seen: &Self, unsaved: &Self) {
        self.merge(unsaved.clone());
        for (project, text) in &unsaved.code {
            if seen.code.get(project) != Some(text) {
                self.code.insert(project.clone(), text.clone());
            }
        }
        for (id, record) in &unsaved.exercises {
            let seen = seen.exercise(id).drafts;
            for (key, text) in &record.drafts {
                let seen = seen.get(key).map(String::as_str);
                if seen != Some(text) {
                    self.exercises.entry(id.clone()).or_default().put_draft(key, seen, text);
                }
            }
        }
    }

    /// Whether `other` has finished something, or begun a draft or some code, that this has not.
    pub fn lacks_work_of(&self, other: &Self) -> bool {
        let parts = [
            (&self.lessons, &other.lessons),
            (&self.exercises, &other.exercises),
            (&self.workshop, &other.workshop),
            (&self.own_labs, &other.own_labs),
        ];
        for (own_records, records) in parts {
            for (id, record) in records {
                let own = own_records.get(id).cloned().unwrap_or_default();
                let lacks_draft = record.drafts.keys().any(|key| !own.drafts.contains_key(key));
                if lacks_draft || (record.done && !own.done) {
                    return true;
                }
            }
        }
        let lacks_code = other.code.keys().any(|project| !self.code.contains_key(project));
        lacks_code || self.lacks_task_score_of(other)
    }
}
