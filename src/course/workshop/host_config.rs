//! A project's `.mcp.json`, read as strictly as a host reads it.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::Series;
use crate::base::input::{self, MIB};
use crate::base::system::own_command;
use crate::base::system::process::{CommandLine, InheritedEnv, variable_for_child};
use crate::mcp::protocol::shape::describe;

pub const FILE: &str = ".mcp.json";
/// The variable that tells the notes server where to keep its files.
pub const NOTES_DIR: &str = "NOTES_DIR";

/// The one server in the file.
pub struct HostEntry {
    pub name: String,
    pub command: CommandLine,
}

/// Of several entries it takes the one called `wanted`, or else one that names a path in `folder`, or
/// else the first. The error is a sentence that can be shown to the learner.
pub fn read(folder: &Path, wanted: &str) -> Result<HostEntry, String> {
    let path = folder.join(FILE);
    if !path.exists() {
        return Err(format!(
            "There is no `{FILE}` in the project's folder yet. Its name starts with a dot."
        ));
    }
    let text = input::read_text(&path, MIB).map_err(|error| format!("{error:#}."))?;
    let json: Value = serde_json::from_str(&text).map_err(|error| {
        format!(
            "`{FILE}` is not valid JSON ({error}). A host allows no comment and no comma at \
            the end of a list, and a backslash is written `\\\\`."
        )
    })?;
    let Some(servers) = json["mcpServers"].as_object() else {
        return Err(format!(
            "`{FILE}` needs an object called `mcpServers` at its top, with one entry for each server."
        ));
    };
    let is_inside = |word: &String| Path::new(word).starts_with(folder);
    let starts_this_one = |entry| command_of(entry).is_ok_and(|it| it.words.iter().any(is_inside));
    let by_name = servers.iter().find(|(name, _)| *name == wanted);
    let by_path = servers.iter().find(|(_, entry)| starts_this_one(entry));
    let Some((name, entry)) = by_name.or(by_path).or(servers.iter().next()) else {
        return Err(format!("`mcpServers` is empty. Add an entry called `{wanted}`."));
    };
    if !entry.is_object() {
        return Err(format!(
            "Each key in `mcpServers` is the name of a server, with an object for it. `{name}` has {}.",
            describe(entry)
        ));
    }
    Ok(HostEntry { name: name.clone(), command: command_of(entry)? })
}

fn command_of(entry: &Value) -> Result<CommandLine, String> {
    let Some(program) = entry["command"].as_str() else {
        return Err(
            "The entry needs a `command`: one string, with the path of the program to start."
                .to_owned(),
        );
    };
    let mut command = CommandLine {
        words: vec![expand(program)],
        inherits: InheritedEnv::Bare,
        ..CommandLine::default()
    };
    if let Some(args) = entry.get("args") {
        let wrong = "`args` must be an array of strings, one for each word after the command.";
        for argument in args.as_array().ok_or(wrong)? {
            command.words.push(expand(argument.as_str().ok_or(wrong)?));
        }
    }
    if let Some(env) = entry.get("env") {
        let wrong = "`env` must be an object whose values are all strings.";
        for (name, value) in env.as_object().ok_or(wrong)? {
            command.env.insert(name.clone(), expand(value.as_str().ok_or(wrong)?));
        }
    }
    Ok(command)
}

/// Claude Code fills in `${NAME}` and `${NAME:-fallback}`, and leaves what has no value as it is.
fn expand(text: &str) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{(\w+)(?::-([^}]*))?\}").expect("the pattern is valid"));
    let value = |found: &Captures<'_>| match (variable_for_child(&found[1]), found.get(2)) {
        (Some(value), _) => value,
        (None, Some(fallback)) => fallback.as_str().to_owned(),
        (None, None) => found[0].to_owned(),
    };
    VARIABLE.replace_all(text, value).into_owned()
}

/// The text of a `.mcp.json` that starts the command `words` from anywhere, if it works inside
/// `folder`.
pub fn solution(series: Series, name: &str, folder: &Path, words: &[String]) -> String {
    // The project's files may not have been written yet.
    let is_file = |word: &str| !word.starts_with('-') && Path::new(word).extension().is_some();
    let entry = entry_for(series, folder, words, is_file);
    format!("{:#}\n", json!({ "mcpServers": { name: entry } }))
}

/// Like [`solution`], with every field that the learner's own host is given in the workshop. Each
/// call that the model makes needs a yes, because `allow` is empty.
pub fn for_own_host(series: Series, name: &str, folder: &Path, words: &[String]) -> Value {
    let mut entry = entry_for(series, folder, words, |word| folder.join(word).is_file());
    if entry["env"].is_null() {
        entry["env"] = json!({});
    }
    entry["allow"] = json!([]);
    json!({ "mcpServers": { name: entry } })
}

fn entry_for(
    series: Series,
    folder: &Path,
    words: &[String],
    is_file: impl Fn(&str) -> bool,
) -> Value {
    let command = CommandLine { folder: Some(folder.to_owned()), ..CommandLine::new(words) };
    let program = command.find_program().unwrap_or_else(|| folder.join(command.program()));
    let program = own_command::outside_cache(program);
    let mut args = Vec::new();
    for word in words.iter().skip(1) {
        args.push(if is_file(word) {
            folder.join(word).display().to_string()
        } else {
            word.clone()
        });
    }
    let mut entry = json!({ "command": program.display().to_string(), "args": args });
    if series == Series::Notes {
        entry["env"] = json!({ NOTES_DIR: folder.join("notes").display().to_string() });
    }
    entry
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_in_the_file_is_named() {
        let folder = tempfile::tempdir().unwrap();
        assert!(read(folder.path(), "notes").is_err_and(|why| why.contains("There is no")));
        for (text, sentence) in [
            (r#"{"mcpServers": {},}"#, "not valid JSON"),
            (r#"{"servers": {}}"#, "called `mcpServers`"),
            (r#"{"mcpServers": {}}"#, "is empty"),
            (r#"{"mcpServers": {"command": "x"}}"#, "name of a server"),
            (r#"{"mcpServers": {"n": {"command": ["x"]}}}"#, "needs a `command`"),
            (r#"{"mcpServers": {"n": {"command": "x", "args": "y"}}}"#, "`args` must"),
            (r#"{"mcpServers": {"n": {"command": "x", "env": {"A": 1}}}}"#, "`env` must"),
        ] {
            std::fs::write(folder.path().join(FILE), text).unwrap();
            assert!(
                read(folder.path(), "notes").is_err_and(|why| why.contains(sentence)),
                "{text}"
            );
        }
    }

    #[test]
    fn the_entry_called_notes_is_taken_and_its_fallbacks_are_filled_in() {
        let folder = tempfile::tempdir().unwrap();
        let text = r#"{"mcpServers": {"a": {"command": "a"}, "notes": {"command": "b", "args": ["${NO_SUCH:-c}"]}}}"#;
        std::fs::write(folder.path().join(FILE), format!("\u{feff}{text}\r\n")).unwrap();
        assert_eq!(read(folder.path(), "notes").unwrap().command.words, ["b", "c"]);
    }
}
