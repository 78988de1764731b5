//! Parses no more of the catalogue than a question needs.
//!
//! To parse all of it takes longer than the rest of most commands. So the text is cut into entries.
//! The conditions of an entry are parsed first, and the rest only if those may hold.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::entry::{CauseEntry, Conditions};
use super::literals::Trigrams;
use super::{Observed, Symptom};
use crate::base::source::Source;
use crate::base::system::Shared;
use crate::mcp::protocol::{as_text, to_json};

const ENTRY_START: &str = "[[cause]]\n";
const CONDITIONS_STARTS: [&str; 2] = ["\nwhen = ", "\n[[cause.when]]"];
const EXAMPLES_STARTS: [&str; 2] = ["\nexample = ", "\n[[cause.example]]"];

pub struct Index {
    /// In the order of their files' names.
    entries: Vec<LazyEntry>,
    /// For each symptom, the positions of the entries that name it. A setup asks once for each server.
    by_symptom: Shared<BTreeMap<Symptom, Vec<usize>>>,
}

struct LazyEntry {
    /// Its lines after [`ENTRY_START`].
    text: &'static str,
    conditions: OnceLock<Vec<Conditions>>,
    whole: OnceLock<Box<CauseEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CauseFile<T> {
    pub cause: Vec<T>,
}

#[derive(Deserialize)]
struct OnlyConditions {
    when: Vec<Conditions>,
}

impl Index {
    pub fn of(files: &'static [Source]) -> Self {
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|file| &file.name);
        let mut entries = Vec::new();
        for file in files {
            for text in file.text.split(ENTRY_START).skip(1) {
                entries.push(LazyEntry {
                    text,
                    conditions: OnceLock::new(),
                    whole: OnceLock::new(),
                });
            }
        }
        Self { entries, by_symptom: Shared::new(BTreeMap::new()) }
    }

    pub fn all(&self) -> impl Iterator<Item = &CauseEntry> {
        self.entries.iter().map(LazyEntry::whole)
    }

    /// The entries whose text has `name` in it. They include all that have it as an id or a rule.
    pub fn mentioning(&self, name: &str) -> impl Iterator<Item = &CauseEntry> {
        self.entries.iter().filter(move |entry| entry.text.contains(name)).map(LazyEntry::whole)
    }

    /// The entries that cannot be ruled out without compiling a regex.
    pub fn candidates(&self, observed: &Observed, trigrams: &Trigrams) -> Vec<&CauseEntry> {
        let mut candidates = Vec::new();
        for position in self.positions_for(observed.symptom) {
            let entry = &self.entries[position];
            if entry.conditions().iter().any(|when| when.may_hold(observed, trigrams)) {
                candidates.push(entry.whole());
            }
        }
        candidates
    }

    fn positions_for(&self, symptom: Symptom) -> Vec<usize> {
        let search = || {
            let name = as_text(&to_json(symptom));
            let mut positions = Vec::new();
            for (position, entry) in self.entries.iter().enumerate() {
                // A pasted text may show any symptom.
                if symptom == Symptom::Pasted || entry.conditions_text().contains(&name) {
                    positions.push(position);
                }
            }
            positions
        };
        self.by_symptom.lock().entry(symptom).or_insert_with(search).clone()
    }
}

impl LazyEntry {
    /// Its lines from the first condition up to the examples that follow.
    fn conditions_text(&self) -> &'static str {
        let find = |text: &str, signs: [&str; 2]| signs.iter().find_map(|sign| text.find(sign));
        let rest = &self.text[find(self.text, CONDITIONS_STARTS).unwrap_or(0)..];
        &rest[..find(rest, EXAMPLES_STARTS).unwrap_or(rest.len())]
    }

    fn conditions(&self) -> &[Conditions] {
        self.conditions.get_or_init(|| parse::<OnlyConditions>(self.conditions_text()).when)
    }

    fn whole(&self) -> &CauseEntry {
        self.whole.get_or_init(|| Box::new(parse(self.text)))
    }
}

fn parse<T: DeserializeOwned>(lines: &str) -> T {
    let mut file: CauseFile<T> =
        toml::from_str(&format!("{ENTRY_START}{lines}")).expect("a test reads the catalogue");
    file.cause.remove(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnosis::causes::tests::files;

    #[test]
    fn the_index_has_every_entry_with_all_of_its_conditions() {
        let mut expected = Vec::new();
        for file in files() {
            let file: CauseFile<CauseEntry> =
                file.parse().unwrap_or_else(|error| panic!("{error}"));
            expected.extend(file.cause.into_iter().map(|entry| (entry.id, entry.when.len())));
        }
        let mut found = Vec::new();
        for entry in Index::of(files()).entries {
            found.push((entry.whole().id.clone(), entry.conditions().len()));
        }
        expected.sort();
        found.sort();
        assert_eq!(found, expected);
    }
}
