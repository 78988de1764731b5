//! One entry of the catalogue, and whether it fits what was seen.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::literals::Trigrams;
use super::pattern::LazyPattern;
use super::{CureKind, KnownCause, Layer, Observed, Symptom, names_status, template};
use crate::mcp::trace::{Fact, Facts};

/// The fields are described in `causes/catalogue/README.md`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CauseEntry {
    pub id: String,
    pub rule: Option<String>,
    pub layer: Layer,
    pub lesson: String,
    pub summary: String,
    pub fix: String,
    pinned_fix: Option<String>,
    pub about: String,
    #[serde(default)]
    pub rank: i32,
    #[serde(default)]
    pub cures: Vec<CureKind>,
    #[serde(default)]
    ruled_out_by: Vec<CureKind>,
    pub(super) when: Vec<Conditions>,
    pub example: Vec<Observed>,
    #[serde(default)]
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests run these"))]
    pub counterexample: Vec<Observed>,
}

/// One way to recognise a cause. Every condition that is given must hold.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Conditions {
    symptom: Vec<Symptom>,
    text: Option<LazyPattern>,
    not_text: Option<LazyPattern>,
    command: Option<LazyPattern>,
    not_command: Option<LazyPattern>,
    headers: Option<LazyPattern>,
    #[serde(default)]
    exit: Vec<i32>,
    #[serde(default)]
    status: Vec<u16>,
    #[serde(default)]
    facts: Vec<Fact>,
    #[serde(default)]
    not_facts: Vec<Fact>,
}

/// How closely an entry matches what was seen.
#[derive(Default)]
pub struct Match {
    /// How many conditions hold. More of them make a closer fit.
    pub conditions: usize,
    /// The named groups of its regexes.
    groups: BTreeMap<String, String>,
    line: Option<String>,
}

impl CauseEntry {
    /// The entry's closest match, if any of its sets of conditions holds.
    pub(super) fn matches(&self, observed: &Observed, trigrams: &Trigrams) -> Option<Match> {
        // Among equal matches `max_by_key` takes the last, so the order is reversed to get the
        // first.
        let found = self
            .when
            .iter()
            .rev()
            .filter_map(|when| when.matches(observed, trigrams))
            .max_by_key(|found| found.conditions)?;
        if self.disagrees_with_tries(&observed.facts) { None } else { Some(found) }
    }

    /// Whether a change has helped that would not cure this cause, or one that would has not.
    fn disagrees_with_tries(&self, facts: &Facts) -> bool {
        if let Some(helped) = facts.get(Fact::CuredBy) {
            return !self.cures.iter().any(|kind| kind.id() == helped);
        }
        let Some(no_help) = facts.get(Fact::NoHelp) else { return false };
        no_help.split(' ').any(|id| self.ruled_out_by.iter().any(|kind| kind.id() == id))
    }

    pub(super) fn filled_in(&'static self, observed: &Observed, found: Match) -> KnownCause {
        let mut values = template::values(observed);
        values.extend(found.groups);
        KnownCause {
            id: &self.id,
            rule: self.rule.as_deref(),
            layer: self.layer,
            lesson: &self.lesson,
            summary: template::fill(&self.summary, &values),
            fix: template::fill(&self.fix, &values),
            line: found.line,
            is_general: self.rank < 0,
            pinned_fix: self.pinned_fix.as_ref().map(|fix| template::fill(fix, &values)),
        }
    }

    /// The entry as it comes out for its first example.
    pub fn for_example(&'static self) -> Option<KnownCause> {
        let example = self.example.first()?;
        let example = Observed { text: super::without_colour(&example.text), ..example.clone() };
        Some(self.filled_in(&example, self.matches(&example, &example.trigrams())?))
    }
}

impl Conditions {
    /// If this is false, the conditions do not hold. It compiles none of their regexes.
    pub(super) fn may_hold(&self, observed: &Observed, trigrams: &Trigrams) -> bool {
        let mut needed = [&self.command, &self.headers, &self.text].into_iter().flatten();
        let plain_fields_hold = if observed.symptom == Symptom::Pasted {
            self.could_be_pasted()
        } else {
            self.plain_fields_hold(observed)
        };
        plain_fields_hold && needed.all(|pattern| pattern.may_match(trigrams))
    }

    fn matches(&self, observed: &Observed, trigrams: &Trigrams) -> Option<Match> {
        if !self.may_hold(observed, trigrams) {
            return None;
        }
        let is_pasted = observed.symptom == Symptom::Pasted;
        if is_pasted && !self.status.is_empty() && !names_status(&observed.text, &self.status) {
            return None;
        }
        // A host's log names the command somewhere in its text.
        let command = if is_pasted { &observed.text } else { &observed.command };
        let mut found = Match::default();
        if let Some(pattern) = &self.command {
            pattern.find(command, &mut found.groups)?;
        }
        if let Some(pattern) = &self.headers {
            pattern.find(&observed.headers, &mut found.groups)?;
        }
        if let Some(pattern) = &self.text {
            found.line = Some(pattern.find(&observed.text, &mut found.groups)?.to_owned());
        }
        for (pattern, text) in [(&self.not_command, command), (&self.not_text, &observed.text)] {
            if let Some(pattern) = pattern
                && pattern.may_match(trigrams)
                && pattern.is_match(text)
            {
                return None;
            }
        }
        found.conditions = self.patterns().count() + self.facts.len() + self.not_facts.len();
        found.conditions +=
            usize::from(!self.exit.is_empty()) + usize::from(!self.status.is_empty());
        Some(found)
    }

    /// Whether the conditions hold that need no regex.
    fn plain_fields_hold(&self, observed: &Observed) -> bool {
        self.symptom.contains(&observed.symptom)
            && (self.exit.is_empty() || observed.exit.is_some_and(|exit| self.exit.contains(&exit)))
            && (self.status.is_empty()
                || observed.status.is_some_and(|status| self.status.contains(&status)))
            && self.facts.iter().all(|fact| observed.facts.has(*fact))
            && !self.not_facts.iter().any(|fact| observed.facts.has(*fact))
    }

    /// Whether a pasted text alone could show that these conditions hold.
    fn could_be_pasted(&self) -> bool {
        let needs_more = !self.exit.is_empty() || self.headers.is_some() || !self.facts.is_empty();
        (self.text.is_some() || self.symptom.contains(&Symptom::Pasted)) && !needs_more
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = &LazyPattern> {
        [&self.text, &self.not_text, &self.command, &self.not_command, &self.headers]
            .into_iter()
            .flatten()
    }
}
