//! Fills the user's own command, paths and names into a cause's texts.

use std::collections::BTreeMap;

use super::Observed;
use crate::base::words::shorten;
use crate::mcp::trace::script_in;

/// A longer value would bury the sentence that it stands in.
const MAX_VALUE_CHARS: usize = 160;

/// The value of each blank that does not come from a regex.
pub fn values(observed: &Observed) -> BTreeMap<String, String> {
    let command = &observed.command;
    let mut values = BTreeMap::from([("command".to_owned(), command.clone())]);
    values.insert("program".to_owned(), command.split(' ').next().unwrap_or_default().to_owned());
    if let Some(script) = script_in(command.split(' ')) {
        values.insert("script".to_owned(), script.to_owned());
    }
    if let Ok(url) = url::Url::parse(command)
        && url.has_host()
    {
        values.insert("origin".to_owned(), url.origin().ascii_serialization());
    }
    if let Some(status) = observed.status {
        values.insert("status".to_owned(), status.to_string());
    }
    // `doctor` knows the command's words, so its facts are right even for a path with a space.
    values.extend(observed.facts.iter().map(|(name, value)| (name.clone(), value.clone())));
    values.retain(|_, value| !value.is_empty());
    values
}

/// Replaces each `{{name}}` or `{{name|words}}`. With no value and no words, the name stays.
pub fn fill(text: &str, values: &BTreeMap<String, String>) -> String {
    let mut pieces = text.split("{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (blank, after) = piece.split_once("}}").unwrap_or((piece, ""));
        let (name, words) =
            blank.split_once('|').map_or((blank, None), |(name, words)| (name, Some(words)));
        match (values.get(name), words) {
            (Some(value), _) => filled += &as_one_phrase(value),
            (None, Some(words)) => filled += words,
            (None, None) => filled += &format!("‹{name}›"),
        }
        filled += after;
    }
    filled
}

/// Makes a value safe to put between backticks, where a backtick of its own would end the code.
fn as_one_phrase(value: &str) -> String {
    let value = crate::base::redact::one_line(value).replace('`', "'");
    shorten(&value, MAX_VALUE_CHARS)
}
