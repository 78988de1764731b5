//! Masks the secrets in JSON that a user is typing, by the name of their field alone.

use std::borrow::Cow;

use super::secrets::{cover, is_name_char, names_a_secret};

/// `json` with `***` for each string whose name may mean a secret. It may be only half typed.
pub fn mask_named_strings(json: &str) -> Cow<'_, str> {
    let mut spans = Vec::new();
    let mut searched_to = 0;
    for (colon, _) in json.match_indices(':') {
        let named = json[..colon].trim_end().trim_end_matches('"');
        let name = &named[named.trim_end_matches(is_name_char).len()..];
        if colon >= searched_to
            && let Some(value) = json[colon + 1..].trim_start().strip_prefix('"')
            && names_a_secret(name)
        {
            let start = json.len() - value.len();
            searched_to = start + string_length(value);
            if searched_to > start {
                spans.push(start..searched_to);
            }
        }
    }
    cover(json, spans)
}

/// The bytes up to the closing quote, or else to the end of the line.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate() {
        if byte == b'\n' || byte == b'"' && !is_escaped {
            return at;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}
