//! Secrets that are announced by what comes before them.

use std::ops::Range;

use super::names::{Sensitivity, is_listed, is_name_char, sensitivity, sensitivity_of_flag};
use super::shapes::{could_be_credential, is_opaque, secret_part};
use super::{TextKind, pieces};

const SCHEMES: &str = "bearer basic token apikey bot";
const PLAIN_HEADERS: &str = "accept content-type user-agent origin host mcp-protocol-version";
/// What follows `Bearer` when a server asks for a token.
const CHALLENGE_PARAMETERS: [&str; 5] =
    ["realm=", "error=", "error_description=", "scope=", "resource_metadata="];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Values after `NAME=` and `NAME:`.
pub fn after_signs(text: &str, kind: TextKind, spans: &mut Vec<Range<usize>>) {
    let mut searched_to = 0;
    for (at, _) in text.match_indices(['=', ':']) {
        if at >= searched_to
            && let Some(value) = assigned(text, at, kind)
        {
            searched_to = value.end;
            spans.push(secret_part(text, value));
        }
    }
}

/// The secret value, if any, after the `=` or `:` at offset `at`.
fn assigned(text: &str, at: usize, kind: TextKind) -> Option<Range<usize>> {
    let is_equals = text[at..].starts_with('=');
    let left = &text[..at];
    let right = &text[at + 1..];
    let named = left.trim_end_matches([' ', '"', '\'', '\\']);
    let before = named.trim_end_matches(is_name_char);
    let name = &named[before.len()..];
    let is_header =
        !is_equals && is_header_flag(before) && !right.starts_with(|c: char| c.is_ascii_digit());
    let sensitivity = if is_header && !is_listed(PLAIN_HEADERS, name) {
        Sensitivity::Secret
    } else {
        sensitivity(name)
    };
    if sensitivity == Sensitivity::Open
        || right.starts_with([':', '='])
        || right.starts_with("//")
        || name == "PWD"
    {
        return None;
    }
    // In a URL, this is a host and its port, or a login that `urls` deals with.
    if before.ends_with("//") {
        return None;
    }
    // In `${TOKEN:-default}`, only the default is a secret.
    if before.ends_with("${") {
        let length = right.strip_prefix('-')?.find(['}', ' ']).unwrap_or(right.len() - 1);
        return Some(at + 2..at + 2 + length);
    }
    let is_spaced = left.ends_with(' ');
    if is_equals && !is_spaced && right.starts_with(' ') {
        return None;
    }
    let start = text.len() - right.trim_start_matches(' ').len();
    let is_field = left[named.len()..].contains(QUOTES);
    let is_quoted = text[start..].trim_start_matches('\\').starts_with(QUOTES);
    let is_setting = match (is_equals, sensitivity) {
        (_, Sensitivity::Doubtful)
            if kind == TextKind::Content && !before.ends_with(['?', '&']) =>
        {
            false
        }
        _ if is_quoted => true,
        (true, _) => !is_spaced,
        // A colon after one plain word is usually prose: "invalid token: expired".
        (false, _) if before.ends_with(['/', ':']) => false,
        (false, Sensitivity::Secret) if kind == TextKind::Content => {
            is_listed("authorization cookie x-api-key", name)
        }
        (false, Sensitivity::Secret) => !is_listed("token credential credentials", name),
        (false, _) => {
            is_header
                || ["API ", "api "].iter().any(|word| before.ends_with(word))
                || name.contains(['-', '_'])
        }
    };
    if !is_setting && !could_be_credential(peek_word(&text[start..])) {
        return None;
    }
    let stops: &[char] = match before.chars().next_back() {
        _ if is_field && text[start..].starts_with(['{', '[']) => return None,
        _ if is_field => &[',', '}'],
        Some('?' | '&' | '#') => &['&', '#', '"'],
        Some(';') => &[';'],
        _ => &[],
    };
    let mut value = value_at(text, start, stops);
    // A header such as `Cookie: a=b; c=d` goes on after each semicolon.
    while !is_equals && text[value.clone()].ends_with(';') && text[value.end..].starts_with(' ') {
        value.end = value_at(text, value.end + 1, stops).end;
    }
    Some(value)
}

/// Whether `text` ends in the flag that introduces an HTTP header.
fn is_header_flag(text: &str) -> bool {
    let text = text.trim_end_matches([' ', '=', '"', '\'']);
    text == "-H" || [" -H", "--header", "--headers"].iter().any(|flag| text.ends_with(flag))
}

/// Values after a flag, after `Bearer`, and after a word such as "key" in a sentence.
pub fn after_words(text: &str, kind: TextKind, spans: &mut Vec<Range<usize>>) {
    // The two words before the current one.
    let mut earlier = "";
    let mut previous = "";
    let mut searched_to = 0;
    let mut has_login = false;
    let mut is_container = false;
    for (at, word) in pieces(text, char::is_whitespace) {
        is_container |=
            word == "run" && is_listed("docker podman nerdctl container compose", previous);
        // After a user's name, `-p` is the password, as with mysql. Otherwise it is more likely a
        // port or a package.
        has_login |= kind == TextKind::Setting
            && (earlier == "-u" && previous.chars().all(char::is_alphabetic)
                || previous == "sshpass");
        if let Some(attached) = word.strip_prefix("-p")
            && has_login
            && !attached.is_empty()
            && !is_port_mapping(attached)
        {
            spans.push(secret_part(text, value_at(text, at + word.len() - attached.len(), &[])));
        }
        if at >= searched_to && !previous.is_empty() {
            let value = if matches!(previous, "-u" | "--user") {
                password_of_login(text, at, word)
            } else if has_login && previous == "-p" {
                let is_password = !word.starts_with('-') && !is_port_mapping(word);
                if is_password { Some(value_at(text, at, &[])) } else { None }
            } else if is_container && previous == "-t" && !is_opaque(word) {
                // Docker's `-t` takes no value, so this is the image.
                None
            } else if is_announced(earlier, previous, word, kind) {
                Some(value_at(text, at, &[]))
            } else {
                None
            };
            if let Some(value) = value {
                searched_to = value.end;
                spans.push(secret_part(text, value));
            }
        }
        earlier = previous;
        previous = word.trim_matches(QUOTES);
    }
}

/// The password in a `word` of the form `user:password`, which starts at offset `at`.
fn password_of_login(text: &str, at: usize, word: &str) -> Option<Range<usize>> {
    let (user, _) = word.split_once(':')?;
    if could_be_login(word) { Some(value_at(text, at + user.len() + 1, &[])) } else { None }
}

/// Whether `word` maps a port, as `3000:3000` and `127.0.0.1:80:80/tcp` do.
pub fn is_port_mapping(word: &str) -> bool {
    let ports = word.trim_matches(QUOTES).trim_end_matches("/tcp").trim_end_matches("/udp");
    ports.contains(':') && ports.chars().all(|c| c.is_ascii_digit() || ":.-".contains(c))
}

/// Whether `word` is made of lower-case words and numbers joined by hyphens, such as `build-2024`.
fn is_slug(word: &str) -> bool {
    word.contains('-') && !word.contains(char::is_uppercase) && !is_opaque(word)
}

/// Docker's `-u 1000:1000` and `-u node:node`, and Python's `-u C:\server.py` are no logins.
fn could_be_login(word: &str) -> bool {
    !is_listed("node:node root:root app:app nobody:nobody nobody:nogroup www-data:www-data", word)
        && word.contains(char::is_alphabetic)
        && !word.contains(":\\")
        && !word.contains(":/")
}

/// Whether the two words before `word` say that it is a secret.
fn is_announced(earlier: &str, previous: &str, word: &str, kind: TextKind) -> bool {
    if word.starts_with("--") || word.starts_with('-') && word.len() <= 2 {
        return false;
    }
    if previous.starts_with('-') && !previous.contains(['=', ':']) {
        let value = peek_word(word);
        return match sensitivity_of_flag(previous) {
            Sensitivity::Secret => true,
            Sensitivity::Doubtful => kind == TextKind::Setting || could_be_credential(value),
            Sensitivity::Open => {
                let is_short = kind == TextKind::Setting && is_listed("-k -p -t -a", previous);
                is_short
                    && (previous == "-k" || could_be_credential(value) && !is_slug(value))
                    && !value.contains(['/', '.'])
            }
        };
    }
    let name = &previous[previous.trim_end_matches(is_name_char).len()..];
    if name.eq_ignore_ascii_case("bearer") {
        let value = peek_word(word);
        let is_prose = value.len() < 16 && value.chars().skip(1).all(|c| c.is_ascii_lowercase());
        let is_challenge = CHALLENGE_PARAMETERS.iter().any(|name| value.starts_with(name));
        return !is_prose && !is_challenge;
    }
    if is_header_flag(earlier) && name == previous {
        return sensitivity(name) != Sensitivity::Open;
    }
    // Most words of prose end here: a short word with no digit is never taken for a credential.
    if word.len() < 12 && !word.bytes().any(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let value = peek_word(word);
    // In "the key is abc123", the word that names the secret is two back.
    let name = if is_listed("is was", name) || is_listed("provided: given:", previous) {
        earlier
    } else {
        name
    };
    // The name of a variable is followed by the next argument, as in `docker run -e TOKEN image2`.
    let is_noun = !name.contains(['_', '.']) && earlier != "-e";
    let least = if kind == TextKind::Setting { Sensitivity::Doubtful } else { Sensitivity::Secret };
    is_noun
        && could_be_credential(value)
        && !value.contains(['/', '='])
        && sensitivity(name) >= least
}

/// The start of the next word, without quotes and punctuation. At most 64 bytes are read.
fn peek_word(text: &str) -> &str {
    let text = text[..text.floor_char_boundary(64)].trim_start_matches(['"', '\'', '`', '\\']);
    let word =
        text.split(|c: char| c.is_whitespace() || QUOTES.contains(&c)).next().unwrap_or_default();
    word.trim_end_matches([',', '.', ';', ':', ')', '\\'])
}

/// The value that starts at `start`, without its quotes and without a scheme such as `Bearer`.
pub fn value_at(text: &str, start: usize, stops: &[char]) -> Range<usize> {
    let rest = &text[start..];
    let quote = ["\\\"", "\"", "'", "`"]
        .into_iter()
        .find(|quote| rest.starts_with(quote))
        .unwrap_or_default();
    let mut rest = &rest[quote.len()..];
    let scheme = peek_word(rest);
    if let Some(after) = rest.strip_prefix(scheme).filter(|after| after.starts_with(' '))
        && is_listed(SCHEMES, scheme)
    {
        rest = after.trim_start_matches(' ');
    }
    let start = text.len() - rest.len();
    let is_closing = |(at, _): &(usize, &str)| !rest[..*at].ends_with('\\');
    if !quote.is_empty()
        && let Some((length, _)) = rest.match_indices(quote).find(is_closing)
    {
        return start..start + length;
    }
    let word =
        rest.split(|c: char| c.is_whitespace() || stops.contains(&c)).next().unwrap_or_default();
    start..start + word.trim_end_matches(['"', '\'', '`', ',', ')', '\\']).len()
}
