//! Reads JSON strictly, as a server would, and explains what is wrong with it.

use serde_json::Value;

/// `first_line` is the line of the file on which `text` starts.
pub fn parse(text: &str, first_line: usize) -> Result<Value, String> {
    // Code fences and shell prompts get copied along with an answer. Their lines are emptied and
    // not removed, so that the line numbers stay right.
    let lines: Vec<&str> = text
        .lines()
        .map(|line| if is_fence(line) || is_shell_prompt(line) { "" } else { line })
        .collect();
    let text = lines.join("\n");
    if text.trim().is_empty() {
        return Err("The answer is empty.".to_owned());
    }
    let error = match serde_json::from_str(&text) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let earlier_lines = lines.iter().take(error.line().saturating_sub(1));
    let line_start: usize = earlier_lines.map(|line| line.len() + 1).sum();
    let stopped_at = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let (at, cause) = cause(&text, stopped_at, &error);
    let before = &text[..at];
    let line = first_line + before.matches('\n').count();
    let column = 1 + before.rsplit('\n').next().unwrap_or_default().chars().count();
    Err(format!("This is not valid JSON at line {line}, column {column}: {cause}."))
}

fn is_fence(line: &str) -> bool {
    line.trim().starts_with("```")
}

/// Whether the line has a prompt's last sign, with nothing before it that looks like JSON.
fn is_shell_prompt(line: &str) -> bool {
    let line = format!("{} ", line.trim());
    for sign in ["$ ", "% ", "> ", "❯ ", "# "] {
        let Some((before, _)) = line.split_once(sign) else { continue };
        let looks_like_json = before.contains(['"', '{', '[', '\'', '“', ',']);
        // `#` ends the prompt of `root@host`, but on its own it starts a comment.
        let is_comment = before.starts_with("//") || (sign == "# " && !before.contains('@'));
        if !looks_like_json && !is_comment {
            return true;
        }
    }
    false
}

/// The position of the mistake, which may lie before where the parser stopped, and what it is.
///
/// serde_json does not give its syntax errors a type, so they are told apart by its messages.
fn cause(text: &str, at: usize, error: &serde_json::Error) -> (usize, String) {
    let message = error.to_string();
    let rest = &text[at..];
    let previous = text[..at].trim_end().len();
    let plain = match rest.chars().next() {
        _ if message.starts_with("trailing comma") => {
            return (
                previous.saturating_sub(1),
                "a trailing comma. JSON allows none after the last item".to_owned(),
            );
        }
        _ if message.starts_with("recursion limit") => "it is nested deeper than the limit of 128",
        _ if error.is_eof() => "it ends too early. A closing brace, bracket or quote is missing",
        _ if message.starts_with("control character") => {
            "a string runs past the end of its line. Close it with a straight \", and write a line break as \\n"
        }
        _ if message.starts_with("invalid escape") => {
            "a lone backslash. Inside a string, write it twice"
        }
        Some('“' | '”' | '‘' | '’' | '„') => {
            "curly quotes. JSON takes only the straight \""
        }
        Some('\'') => "single quotes. JSON strings stand in double quotes",
        Some('/' | '#') => "a comment. JSON has none",
        Some(c) if c.is_whitespace() || c == '\u{200b}' || c == '\u{feff}' => {
            "an invisible character, such as a no-break space. Type a plain space"
        }
        _ if ["True", "False", "None", "TRUE", "FALSE", "NULL"]
            .iter()
            .any(|word| rest.starts_with(word)) =>
        {
            "JSON writes true, false and null, in lower case"
        }
        _ if message.starts_with("trailing characters") => {
            "more follows the end of the answer. Is there one brace too many, or one missing at \
             the start?"
        }
        _ if message.starts_with("key must be a string") => "a key must stand in double quotes",
        Some('"' | '{' | '[') if message.starts_with("expected `,`") => {
            return (previous, "a comma is missing".to_owned());
        }
        _ if message.starts_with("expected value") || message.starts_with("expected ident") => {
            "a value belongs here. Text must stand in double quotes"
        }
        _ => return (at, message.split(" at line").next().unwrap_or_default().to_owned()),
    };
    (at, plain.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_json_gets_line_column_and_cause() {
        for (text, wanted) in [
            ("{\n \"a\": [1,\n ]}", "line 2, column 9: a trailing comma"),
            ("{\"é\": “b”}", "line 1, column 7: curly quotes"),
            ("{\n  // why\n}", "line 2, column 3: a comment"),
            ("# why\n{}", "line 1, column 1: a comment"),
            ("{'a': 1}", "column 2: single quotes"),
            ("{\"a\": True}", "column 7: JSON writes true"),
            ("{\"a\": 1\n \"b\": 2}", "line 1, column 8: a comma is missing"),
            ("{\u{a0}\"a\": 1}", "column 2: an invisible character"),
            ("{\"a\": {", "ends too early"),
            (&"[".repeat(200_000), "limit of 128"),
        ] {
            let message = parse(text, 1).unwrap_err();
            assert!(message.contains(wanted), "{message}");
        }
    }

    #[test]
    fn a_fence_or_a_prompt_is_no_mistake() {
        for text in [
            "```json\n{\"a\": \"$ > \"}\n```",
            "me@box:~$ cat a.json\n{\"a\": \"$ > \"}\nme@box:~$",
            "PS C:\\> type a.json\n\n{\n\"a\": \"$ > \"}",
        ] {
            assert_eq!(parse(text, 1).unwrap()["a"], "$ > ");
        }
    }
}
