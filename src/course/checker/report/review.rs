//! What a reader of a report wants to know beside its verdict: the blanks that are left, what is
//! still unknown, and whether its requests really happened.

use std::collections::BTreeSet;

use serde::Serialize;

use super::outline::{Outline, PICTURE, Passage, Section};
use super::{asks, is_blank, is_unanswered, server_names, words};
use crate::base::redact::one_line;
use crate::view::diagram::document::COLUMNS;
use crate::view::report::{BLANK, QUESTIONS, RECORDING, ReportSection, SCENARIO};

/// An answer with fewer letters and digits than this cannot give a reason, in any script.
const MIN_ANSWER_LETTERS: usize = 8;

/// Its fields are those of `report` in `check --format json`.
#[derive(Serialize)]
pub struct ReportReview {
    blanks: Vec<LeftBlank>,
    /// The names of the servers whose scope is unknown.
    unknown_scopes: Vec<String>,
    unknown_tools: Vec<String>,
    requests: Vec<ReviewedRequest>,
    /// The questions whose answer is too short to be one, or is the same as another answer.
    pub thin_answers: Vec<String>,
}

#[derive(Serialize)]
struct LeftBlank {
    section: String,
    /// The row or the heading that the blank stands in. It is empty directly below the section's
    /// heading.
    place: String,
    /// Whether the report fails until this blank is filled in.
    required: bool,
}

#[derive(Serialize)]
struct ReviewedRequest {
    section: &'static str,
    basis: RequestSource,
}

/// Where the report says that a request comes from.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum RequestSource {
    Real,
    Simulated,
    ByHand,
}

impl ReportReview {
    pub fn of(text: &str) -> Self {
        Self::of_outline(&Outline::parse(&text.replace('\u{a0}', " ")))
    }

    pub(super) fn of_outline(outline: &Outline) -> Self {
        let sections = outline.sections();
        let mut requests = Vec::new();
        for kind in [ReportSection::TracedRequest, ReportSection::CrossServerRequest] {
            for basis in kind.among(&sections).map(bases).unwrap_or_default() {
                requests.push(ReviewedRequest { section: kind.title(), basis });
            }
        }
        Self {
            blanks: blanks(outline, &sections),
            unknown_scopes: unknown_scopes(&sections),
            unknown_tools: unknown_tools(&sections),
            requests,
            thin_answers: thin_answers(&sections),
        }
    }

    /// Sentences about the weak points that do not make the report fail.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let optional: Vec<_> = self.blanks.iter().filter(|blank| !blank.required).collect();
        for blanks in optional.chunk_by(|blank, next| blank.section == next.section) {
            let mut places: Vec<&str> = blanks.iter().map(|blank| blank.place.as_str()).collect();
            places.retain(|place| !place.is_empty());
            let at = if places.is_empty() {
                String::new()
            } else {
                format!(" at {}", places.join(", "))
            };
            notes.push(format!("Note: \"{}\" still says \"{BLANK})\"{at}.", blanks[0].section));
        }
        if !self.unknown_scopes.is_empty() {
            let names = self.unknown_scopes.join(", ");
            notes
                .push(format!("Note: scope unknown for {names}. The config files show the scope."));
        }
        if !self.unknown_tools.is_empty() {
            let names = self.unknown_tools.join(", ");
            notes.push(format!(
                "Note: tools unknown for {names}. A probe or a recording lists them."
            ));
        }
        for question in &self.thin_answers {
            notes.push(format!("Note: the answer to \"{question}\" is very short, or a repeat."));
        }
        for ReviewedRequest { section, basis } in &self.requests {
            let has_blanks = self.blanks.iter().any(|blank| blank.section == *section);
            let basis = match basis {
                // A section with blanks is reported as unfinished elsewhere, so it needs no note here.
                RequestSource::ByHand if has_blanks => continue,
                RequestSource::Real => "is real: it comes from a recording",
                RequestSource::Simulated => "is simulated: it comes from a scenario",
                RequestSource::ByHand => "is written by hand, not recorded",
            };
            notes.push(format!("Note: \"{section}\" {basis}."));
        }
        notes
    }
}

/// The source of each example in the section. An example begins as in `Scenario: "Its title"`.
fn bases(section: &Section<'_>) -> Vec<RequestSource> {
    let text = section.paragraphs().replace(' ', "");
    let mut found = Vec::new();
    for (word, basis) in [(RECORDING, RequestSource::Real), (SCENARIO, RequestSource::Simulated)] {
        found.extend(text.match_indices(&format!("{word}:\"")).map(|(at, _)| (at, basis)));
    }
    if found.is_empty() {
        return vec![RequestSource::ByHand];
    }
    found.sort_by_key(|(at, _)| *at);
    found.into_iter().map(|(_, basis)| basis).collect()
}

fn thin_answers(sections: &[Section<'_>]) -> Vec<String> {
    let mut earlier_answers = Vec::new();
    let mut thin = Vec::new();
    for question in QUESTIONS {
        let Some(section) = sections.iter().find(|section| asks(section.title, question)) else {
            continue;
        };
        let text = section.text();
        if is_unanswered(section, question) || text.contains(PICTURE) {
            continue;
        }
        // An answer may begin in the heading, after the question.
        let answer = words(&format!("{} {text}", section.title)).replacen(&words(question), "", 1);
        let letters = answer.chars().filter(|c| c.is_alphanumeric());
        let has_variety = letters.clone().collect::<BTreeSet<char>>().len() > 2;
        let is_short = letters.count() < MIN_ANSWER_LETTERS;
        if is_short || !has_variety || earlier_answers.contains(&answer) {
            thin.push(question.to_owned());
        }
        earlier_answers.push(answer);
    }
    thin
}

fn unknown_scopes(sections: &[Section<'_>]) -> Vec<String> {
    let column = COLUMNS.iter().position(|name| *name == "Scope").unwrap_or_default();
    let mut names = Vec::new();
    if let Some(inventory) = ReportSection::Inventory.among(sections) {
        for row in inventory.rows() {
            if row.get(column).is_some_and(|scope| scope.eq_ignore_ascii_case("unknown")) {
                names.push(row[0].clone());
            }
        }
    }
    names
}

fn unknown_tools(sections: &[Section<'_>]) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(servers) = ReportSection::Servers.among(sections) {
        for server in servers.subsections() {
            let text = words(&server.paragraphs());
            let says_so = text.contains(" tools unknown ") || text.contains(" names unknown ");
            if says_so && server.rows().is_empty() {
                names.push(one_line(server.title));
            }
        }
    }
    names
}

fn blanks(outline: &Outline, sections: &[Section<'_>]) -> Vec<LeftBlank> {
    let servers = server_names(sections);
    let mut blanks = Vec::new();
    let mut section = String::new();
    let mut rows_are_required = false;
    for passage in &outline.passages {
        let mut heading = one_line(&passage.title);
        if passage.level <= 2 {
            section = std::mem::take(&mut heading);
            let with_rows = [
                ReportSection::Inventory,
                ReportSection::TracedRequest,
                ReportSection::CrossServerRequest,
            ];
            rows_are_required =
                with_rows.iter().any(|kind| kind.has_title(&section) && kind.is_required(&servers));
        }
        let mut add = |place, required| {
            blanks.push(LeftBlank { section: section.clone(), place, required });
        };
        let lacks_answer = lacks_answer(passage, sections);
        if lacks_answer || has_blank(&passage.paragraphs) {
            add(heading, lacks_answer);
        }
        for row in &passage.rows {
            let required = rows_are_required && row.iter().any(|cell| is_blank(cell));
            if required || row.iter().any(|cell| has_blank(cell)) {
                add(row_name(row), required);
            }
        }
    }
    blanks
}

fn lacks_answer(passage: &Passage, sections: &[Section<'_>]) -> bool {
    let Some(question) = QUESTIONS.iter().find(|question| asks(&passage.title, question)) else {
        return false;
    };
    let answer = sections.iter().find(|section| asks(section.title, question));
    answer.is_some_and(|answer| is_unanswered(answer, question))
}

fn has_blank(text: &str) -> bool {
    text.to_lowercase().contains(BLANK)
}

fn row_name(row: &[String]) -> String {
    let first = one_line(&row[0]);
    if first.parse::<usize>().is_ok() { format!("step {first}") } else { first }
}
