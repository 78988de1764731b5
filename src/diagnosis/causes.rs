//! Known causes: why a server fails, and what to change.
//!
//! A rule says what went wrong on the wire. The catalogue in `causes/catalogue/` says why, from
//! what was seen: the command, the exit status and the server's output. It is data, and its README
//! says how to add to it.

mod arguments;
mod cures;
mod entry;
mod index;
mod literals;
mod pasted;
mod pattern;
mod statuses;
mod template;

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::base::input::with_line_feeds;
use crate::base::redact::mask_words;
use crate::base::source::Source;
use crate::mcp::trace::{Fact, Facts};
pub use arguments::facts_of_arguments;
pub use cures::{CureKind, cures_of};
pub use entry::CauseEntry;
use index::Index;
use literals::Trigrams;
pub use pasted::Explanation;
#[cfg(test)]
pub use pasted::in_pasted_text;
#[cfg(any(target_os = "wasi", test))]
pub use pasted::masked_end;
pub use statuses::names_status;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/diagnosis/causes/catalogue");

/// Where to make the change. A wrong config entry counts as a fault in the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Host,
    Client,
    Server,
}

impl Layer {
    pub fn name(self) -> &'static str {
        ["host", "client", "server"][self as usize]
    }
}

/// What went wrong, as far as one can say without knowing why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symptom {
    NotStarted,
    Exit,
    Crash,
    Silence,
    StrayOutput,
    Unreachable,
    Http,
    Refused,
    Call,
    Config,
    NothingOffered,
    Cured,
    #[default]
    Pasted,
}

/// All that was seen of one failure. Its secrets must be masked already.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Observed {
    pub symptom: Symptom,
    /// The command with its words joined by spaces, or the URL.
    pub command: String,
    pub exit: Option<i32>,
    pub status: Option<u16>,
    /// The headers, one on each line, as `name: value`.
    pub headers: String,
    /// Whatever the server, the system or the network said.
    pub text: String,
    pub facts: Facts,
    /// For an example in the catalogue: where it comes from.
    #[serde(rename = "source")]
    pub _source: String,
}

impl Observed {
    fn trigrams(&self) -> Trigrams {
        Trigrams::of(&[&self.text, &self.command, &self.headers])
    }
}

/// An entry that matches, with its blanks filled in.
#[derive(Clone, Debug)]
pub struct KnownCause {
    pub id: &'static str,
    /// The rule to report it under, if not the one that fired.
    pub rule: Option<&'static str>,
    pub layer: Layer,
    pub lesson: &'static str,
    pub summary: String,
    pub fix: String,
    /// The line of the text that shows it, if it was known by its text.
    pub line: Option<String>,
    /// Whether its entry is one that many failures match, and so says little about this one.
    pub is_general: bool,
    /// The fix for a project whose packages are pinned, if `fix` would have a version changed.
    pub pinned_fix: Option<String>,
}

impl KnownCause {
    /// Why it happens, and how to be sure.
    pub fn about(&self) -> Option<&'static str> {
        with_id(self.id).map(|entry| entry.about.as_str())
    }

    /// The summary and the fix, as one paragraph.
    pub fn advice(&self) -> String {
        format!("{}. {}", self.summary, self.fix)
    }
}

static SOURCES: LazyLock<Vec<Source>> =
    LazyLock::new(|| Source::bundled("causes", &FILES, "toml").collect());
static INDEX: LazyLock<Index> = LazyLock::new(|| Index::of(&SOURCES));

/// Every entry, in the order of the files' names. This parses the whole catalogue.
pub fn catalogue() -> impl Iterator<Item = &'static CauseEntry> {
    INDEX.all()
}

pub fn with_id(id: &str) -> Option<&'static CauseEntry> {
    INDEX.mentioning(id).find(|entry| entry.id == id)
}

/// The entries that are reported under a rule.
pub fn under_rule(rule: &str) -> impl Iterator<Item = &'static CauseEntry> {
    INDEX.mentioning(rule).filter(move |entry| entry.rule.as_deref() == Some(rule))
}

/// The cause that fits best, if any does.
pub fn find(observed: &Observed) -> Option<KnownCause> {
    find_in(&INDEX, observed)
}

/// The mistake in a command that is sure to make it fail. Nothing is run or looked up.
pub fn of_command(words: &[String]) -> Option<KnownCause> {
    let mut facts = Facts::of_words(words);
    facts.mask(|value| crate::base::redact::mask(value).into_owned());
    find(&Observed {
        symptom: Symptom::Config,
        command: mask_words(words),
        facts,
        ..Observed::default()
    })
}

/// The mistake in a URL that is sure to make it fail. Its secrets must be masked already.
pub fn of_url(url: &str) -> Option<KnownCause> {
    let mut facts = Facts::default();
    let start = url.trim_start().to_lowercase();
    // A variable at the start may hold the scheme.
    let beginnings = ["http://", "https://", "ws://", "wss://", "$", "{", "***"];
    if !beginnings.iter().any(|beginning| start.starts_with(beginning)) {
        facts.add(Fact::UrlWithoutScheme, "");
    }
    find(&Observed {
        symptom: Symptom::Config,
        command: url.to_owned(),
        facts,
        ..Observed::default()
    })
}

fn find_in(index: &'static Index, observed: &Observed) -> Option<KnownCause> {
    let observed = Observed { text: without_colour(&observed.text), ..observed.clone() };
    let trigrams = observed.trigrams();
    let mut best: Option<(&CauseEntry, entry::Match)> = None;
    for entry in index.candidates(&observed, &trigrams) {
        if best.as_ref().is_some_and(|(best, _)| best.rank > entry.rank) {
            continue;
        }
        if let Some(found) = entry.matches(&observed, &trigrams)
            && best.as_ref().is_none_or(|(best, earlier)| {
                (entry.rank, found.conditions) > (best.rank, earlier.conditions)
            })
        {
            best = Some((entry, found));
        }
    }
    let (entry, found) = best?;
    Some(entry.filled_in(&observed, found))
}

/// `text` without a terminal's colour codes, and with plain line feeds.
pub fn without_colour(text: &str) -> String {
    // Compiling the regex would take longer than all else for the usual text, which has no colour.
    if !text.contains('\x1b') {
        return with_line_feeds(text);
    }
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("the pattern is valid"));
    with_line_feeds(&CODE.replace_all(text, ""))
}

#[cfg(test)]
mod tests;
