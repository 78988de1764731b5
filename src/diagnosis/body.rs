//! What the body of an HTTP error says, without the JSON or HTML around it.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use serde_json::Value;

/// Where frameworks and gateways put the parts of a message in a JSON body, the most general first.
const MESSAGE_POINTERS: [&str; 12] = [
    "/title",
    "/error",
    "/error/message",
    "/errors/0/message",
    "/message",
    "/errorMessage",
    "/error_description",
    "/detail",
    "/detail/0/msg",
    "/details",
    "/error/data",
    "/data",
];
/// Only this much of a web page is read.
const MAX_PAGE_BYTES: usize = 64 * 1024;

/// The lines of text in a body.
pub fn lines(body: &str) -> Vec<String> {
    if let Some(lines) = page_lines(body) {
        return lines;
    }
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let mut parts = Vec::new();
    for pointer in MESSAGE_POINTERS {
        parts.extend(json.pointer(pointer).and_then(Value::as_str));
    }
    parts.dedup();
    let message = if parts.is_empty() { body } else { &parts.join(": ") };
    message.trim().lines().map(str::to_owned).collect()
}

/// The lines that a web page shows, or only those in `<pre>`, where Express puts its error. It is
/// `None` if the body is no web page, or one without text.
pub fn page_lines(body: &str) -> Option<Vec<String>> {
    if !body.trim_start().starts_with('<') {
        return None;
    }
    let page = &body[..body.floor_char_boundary(MAX_PAGE_BYTES)];
    // The report's checker needs the spans. With another emitter here, the program would hold the tokenizer twice.
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let mut shown = String::new();
    let mut is_hidden = false;
    for token in Tokenizer::new_with_emitter(page, emitter).flatten() {
        match token {
            Token::StartTag(tag) => match tag.name.as_slice() {
                b"script" | b"style" => is_hidden = true,
                b"pre" => shown.clear(),
                b"a" | b"b" | b"code" | b"em" | b"i" | b"span" | b"strong" => {}
                _ => shown.push('\n'),
            },
            Token::EndTag(tag) if tag.name.as_slice() == b"pre" => break,
            Token::EndTag(_) => is_hidden = false,
            Token::String(text) if !is_hidden => shown += &String::from_utf8_lossy(&text),
            _ => {}
        }
    }
    let mut lines = Vec::new();
    for line in shown.lines().filter(|line| !line.trim().is_empty()) {
        lines.push(line.trim_end().replace('\u{a0}', " "));
    }
    // A page's first heading often repeats its title.
    lines.dedup_by(|later, earlier| earlier.contains(later.trim()));
    if lines.is_empty() { None } else { Some(lines) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_is_taken_out_of_json_and_html() {
        let flask = "<!doctype html>\n<title>400 Bad Request</title><style>p {}</style>\n\
            <h1>Bad Request</h1>\n<p>No <b>tenant</b> &amp; no region</p>";
        let express = "<html><title>Error</title><pre>Error: x<br> &nbsp;at a (/a.js:1:2)</pre>";
        for (body, said) in [
            (
                r#"{"error":"invalid_token","error_description":"expired"}"#,
                &["invalid_token: expired"][..],
            ),
            (r#"{"jsonrpc":"2.0","error":{"code":1,"message":"no tenant"}}"#, &["no tenant"]),
            (r#"{"ok":false}"#, &[r#"{"ok":false}"#]),
            ("no tenant\n", &["no tenant"]),
            (flask, &["400 Bad Request", "No tenant & no region"]),
            (express, &["Error: x", "  at a (/a.js:1:2)"]),
        ] {
            assert_eq!(lines(body), said, "{body}");
        }
    }
}
