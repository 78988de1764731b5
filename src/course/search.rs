//! Finds words in the glossary, the lessons and the flows.

use std::sync::LazyLock;

use regex::Regex;

use super::Course;
use super::reference::GLOSSARY;

/// The part of a link that a reader does not see.
static LINK_TARGET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\]\([^)]*\)").expect("the pattern is valid"));

pub struct SearchHit {
    pub title: String,
    /// The paragraph that has the words, in Markdown.
    pub excerpt: String,
    pub place: SearchPlace,
}

pub enum SearchPlace {
    Glossary,
    /// The lesson and the page are positions, counted from 0.
    Lesson {
        lesson: usize,
        page: usize,
    },
    Flow(String),
}

/// Finds the texts that have a word starting with each word of `query`, in any letter case. Matches
/// in a title come first.
pub fn search(course: &Course, query: &str) -> Vec<SearchHit> {
    let query = query.to_lowercase();
    if query.trim().is_empty() {
        return Vec::new();
    }
    let matches = |text: &str| {
        let text = LINK_TARGET.replace_all(text, "");
        query.split_whitespace().all(|word| has_word_starting_with(&text, word))
    };

    let mut hits = Vec::new();
    for entry in GLOSSARY.split("\n\n").filter(|entry| matches(entry)) {
        let title = entry.split("**").nth(1).unwrap_or(entry).to_owned();
        hits.push(SearchHit { title, excerpt: entry.to_owned(), place: SearchPlace::Glossary });
    }
    for (number, lesson) in course.lessons.iter().enumerate() {
        for (page, range) in lesson.pages().into_iter().enumerate() {
            let text = lesson.source.text[range].trim();
            let (heading, body) = text.split_once('\n').unwrap_or((text, ""));
            let title = heading.trim_start_matches(['#', ' ']).to_owned();
            // A lesson's own title leads to its first page.
            if matches(text) || page == 0 && matches(&lesson.about.title) {
                let mut paragraphs = body.trim().split("\n\n");
                let first = paragraphs.clone().next();
                let excerpt = paragraphs.find(|text| matches(text)).or(first).unwrap_or_default();
                let place = SearchPlace::Lesson { lesson: number, page };
                hits.push(SearchHit { title, excerpt: excerpt.to_owned(), place });
            }
        }
    }
    for scenario in course.scenarios() {
        let script = &scenario.script;
        if matches(&format!("{} {} {}", scenario.id, script.title, script.summary)) {
            hits.push(SearchHit {
                title: script.title.clone(),
                excerpt: script.summary.clone(),
                place: SearchPlace::Flow(scenario.id.clone()),
            });
        }
    }
    hits.sort_by_cached_key(|hit| !matches(&hit.title));
    hits
}

/// `start` is in lower case. A capital inside a name starts a word too, as in `isError`.
fn has_word_starting_with(text: &str, start: &str) -> bool {
    let Some(first) = start.bytes().next() else { return true };
    for (at, byte) in text.bytes().enumerate() {
        // One byte rules out most places.
        if byte.is_ascii() && byte.to_ascii_lowercase() != first {
            continue;
        }
        let Some((before, rest)) = text.split_at_checked(at) else { continue };
        let previous = before.chars().next_back().unwrap_or(' ');
        let letter = rest.chars().next().unwrap_or(' ');
        let is_inside_word = previous.is_alphanumeric() && letter.is_alphanumeric();
        let is_inner_capital = previous.is_lowercase() && letter.is_uppercase();
        if !is_inside_word || is_inner_capital {
            let rest = rest.chars().flat_map(char::to_lowercase);
            if rest.take(start.chars().count()).eq(start.chars()) {
                return true;
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::has_word_starting_with;

    #[test]
    fn a_match_starts_where_a_word_does() {
        assert!(!has_word_starting_with("Escaping the folder", "ping"));
        for (text, start) in [
            ("Escaping, then `ping`", "ping"),
            ("Escaping", "escap"),
            ("isError", "error"),
            ("tools/list_changed", "changed"),
            ("tools/list", "/list"),
            ("Über", "üb"),
        ] {
            assert!(has_word_starting_with(text, start), "{start} in {text}");
        }
    }
}
