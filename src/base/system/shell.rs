//! Commands as the user's shell takes them: a POSIX shell, or PowerShell on Windows.

use std::collections::BTreeMap;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

/// Ends a line of a command that goes on in the next.
pub const CONTINUATION: char = if cfg!(windows) { '`' } else { '\\' };

/// The home folder, at the start of a word. PowerShell leaves `~` as it is in a program's arguments.
pub const HOME: &str = if cfg!(windows) { "$HOME" } else { "~" };

/// A path or any other text, as one word of a command for the user to copy.
pub fn shell_word(word: impl AsRef<Path>) -> String {
    let word = word.as_ref().to_string_lossy();
    if cfg!(windows) {
        return powershell_word(&word);
    }
    // Only a NUL cannot be quoted, and no file has one in its name.
    shlex::try_quote(&word).unwrap_or_default().into_owned()
}

/// One line that runs `words` in `folder`, with the variables of `env` set.
pub fn command_in(
    folder: Option<&str>,
    env: &BTreeMap<String, String>,
    words: &[String],
) -> String {
    let mut line = String::new();
    if let Some(folder) = folder {
        let then = if cfg!(windows) { ";" } else { " &&" };
        line += &format!("cd {}{then} ", shell_word(folder));
    }
    for (name, value) in env {
        if cfg!(windows) {
            line += &format!("${{env:{name}}} = '{}'; ", value.replace('\'', "''"));
        } else {
            line += &format!("{name}={} ", shell_word(value));
        }
    }
    let words: Vec<String> = words.iter().map(shell_word).collect();
    // Without `&`, PowerShell takes a quoted program for a text.
    if cfg!(windows) && words.first().is_some_and(|program| program.starts_with(['"', '\''])) {
        line += "& ";
    }
    line + &words.join(" ")
}

/// A command on rows of about `room` columns, which a shell takes as one when they are pasted.
pub fn continued_rows(command: &str, room: usize) -> Vec<String> {
    let mut rows = vec![String::new()];
    let mut open_quote = None;
    let ends_word = |letter: char| {
        if open_quote == Some(letter) {
            open_quote = None;
        } else if open_quote.is_none() && ['\'', '"'].contains(&letter) {
            open_quote = Some(letter);
        }
        letter == ' ' && open_quote.is_none()
    };
    for word in command.split_inclusive(ends_word) {
        let row = rows.last_mut().expect("there is a first row");
        if !row.is_empty() && row.width() + word.width() > room {
            row.push(CONTINUATION);
            rows.push(format!("  {word}"));
        } else {
            row.push_str(word);
        }
    }
    rows
}

/// Where it can, this gives a word that cmd.exe reads the same way.
fn powershell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"_-./\:=+".contains(c);
    // PowerShell would cut `-Dlog.level` in two, at the dot.
    let is_cut = word.starts_with('-') && !word.starts_with("--") && word.contains(['.', ':']);
    if !word.is_empty() && word.chars().all(is_plain) && !is_cut {
        return word.to_owned();
    }
    if !word.contains(['$', '`', '"', '“', '”', '„', '%']) && !word.ends_with('\\') {
        return format!("\"{word}\"");
    }
    let mut quoted = String::from("'");
    for c in word.chars() {
        // PowerShell takes each of these for a single quote, and two of them for the character.
        if "'‘’‚‛".contains(c) {
            quoted.push(c);
        }
        quoted.push(c);
    }
    quoted + "'"
}

/// The words of a setting such as `$EDITOR`, which is a program, or a program with arguments.
/// There is at least one.
pub fn words_of_setting(setting: &str) -> Vec<String> {
    // On Windows a backslash is part of a path.
    let escaped = if cfg!(windows) { setting.replace('\\', r"\\") } else { setting.to_owned() };
    let mut words = match shlex::split(&escaped) {
        Some(words) if !words.is_empty() && which::which(setting).is_err() => words,
        _ => vec![setting.to_owned()],
    };
    // Windows finds only `.exe` files by itself, and `code` is `code.cmd` there.
    if cfg!(windows)
        && let Ok(path) = which::which(&words[0])
    {
        words[0] = path.display().to_string();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_takes_each_word_as_it_is() {
        for (word, wanted) in [
            (r"C:\Users\Zoë\notes.py", r"C:\Users\Zoë\notes.py"),
            ("--name=notes", "--name=notes"),
            (r"C:\My Files\it's.md", r#""C:\My Files\it's.md""#),
            ("@scope/server", r#""@scope/server""#),
            ("a;b&c", r#""a;b&c""#),
            ("-Dlog.level=off", r#""-Dlog.level=off""#),
            ("", r#""""#),
            ("$(calc)", "'$(calc)'"),
            ("it's 100%", "'it''s 100%'"),
            ("$x’; calc", "'$x’’; calc'"),
            ("”; calc", "'”; calc'"),
            (r"My Files\", r"'My Files\'"),
        ] {
            assert_eq!(powershell_word(word), wanted);
        }
    }

    #[test]
    fn a_setting_may_have_arguments_and_a_quoted_path() {
        assert_eq!(words_of_setting("no-such-editor --wait"), ["no-such-editor", "--wait"]);
        assert_eq!(words_of_setting(r#""C:\My Tools\ed.exe" -n"#), [r"C:\My Tools\ed.exe", "-n"]);
    }
}
