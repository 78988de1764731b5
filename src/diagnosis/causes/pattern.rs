//! A regex of the catalogue. To compile one takes far longer than to run it, so that is put off.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::literals::{Required, Trigrams};

/// A regex that is compiled only once a text has the literals that it needs. Most never are.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct LazyPattern {
    source: String,
    required: OnceLock<Required>,
    for_any_text: OnceLock<Regex>,
    /// On ASCII text this gives the same results, and it compiles many times faster. It is `None`
    /// for a pattern that cannot do without Unicode.
    for_ascii: OnceLock<Option<Regex>>,
}

impl From<String> for LazyPattern {
    fn from(source: String) -> Self {
        Self {
            source,
            required: OnceLock::new(),
            for_any_text: OnceLock::new(),
            for_ascii: OnceLock::new(),
        }
    }
}

impl LazyPattern {
    pub fn may_match(&self, trigrams: &Trigrams) -> bool {
        trigrams.may_contain(self.required.get_or_init(|| Required::by_pattern(&self.source)))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex_for(text).is_match(text.as_bytes())
    }

    /// Adds its named groups to `groups`, and gives the line of `text` in which it begins.
    pub fn find<'a>(
        &self,
        text: &'a str,
        groups: &mut BTreeMap<String, String>,
    ) -> Option<&'a str> {
        let regex = self.regex_for(text);
        let captures = regex.captures(text.as_bytes())?;
        for name in regex.capture_names().flatten() {
            if let Some(group) = captures.name(name).filter(|group| !group.is_empty()) {
                groups.insert(name.to_owned(), String::from_utf8_lossy(group.as_bytes()).into());
            }
        }
        let start = text.floor_char_boundary(captures.get_match().start());
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        text[line_start..].lines().next().or(Some(""))
    }

    pub fn compile(&self) -> Result<Regex, regex::Error> {
        self.builder().build()
    }

    fn builder(&self) -> RegexBuilder {
        let mut builder = RegexBuilder::new(&self.source);
        builder.multi_line(true);
        builder
    }

    fn regex_for(&self, text: &str) -> &Regex {
        if text.is_ascii()
            && let Some(regex) =
                self.for_ascii.get_or_init(|| self.builder().unicode(false).build().ok())
        {
            return regex;
        }
        self.for_any_text.get_or_init(|| self.compile().expect("a test compiles every pattern"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whole_in_any_alphabet() {
        for (pattern, text, name) in [
            (r"named (?<name>\w+)", "first\nno module named notes", "notes"),
            (r"named (?<name>\w+)", "first\nno module named café", "café"),
            (r"named [‘']?(?<name>\w+)", "first\nno module named 'notes", "notes"),
        ] {
            let mut groups = BTreeMap::new();
            let line = LazyPattern::from(pattern.to_owned()).find(text, &mut groups);
            assert_eq!(line, text.lines().last());
            assert_eq!(groups["name"], name);
        }
    }
}
