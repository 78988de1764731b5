//! How the user, or a host, starts this program again.
//!
//! `uvx` and `npx` run it from a cache that may be gone tomorrow, and `cargo run` from a folder that
//! is not on `PATH`. So a command that is meant to be copied takes its first words from here.
//!
//! | How it was started | In a shell | In a host's config |
//! |---|---|---|
//! | Installed on `PATH` | `mcplings` | Its path |
//! | From a cache | `uvx mcplings` or `npx -y mcplings` if published, or else the path of a copy | The path of a copy |
//! | In any other way | Its path | Its path |
//!
//! The copy is in the data folder. It is made when it is first needed.

mod cache;

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::shell::{command_in, shell_word};
pub use cache::outside_cache;

const NAME: &str = "mcplings";

/// The release workflow sets these when it publishes. Until then, the name may be a stranger's.
const IS_ON_PYPI: bool = is_true(option_env!("PUBLISH_TO_PYPI"));
const IS_ON_NPM: bool = is_true(option_env!("PUBLISH_TO_NPM"));

const fn is_true(setting: Option<&str>) -> bool {
    matches!(setting, Some(text) if matches!(text.as_bytes(), b"true"))
}

/// The file that is running. A web page has none, and a unit test's file is not this program.
static RUNNING: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| if cfg!(test) { None } else { env::current_exe().ok() });

static LASTING: LazyLock<PathBuf> = LazyLock::new(|| match &*RUNNING {
    // Where no copy can be made, the file in the cache at least works today.
    Some(file) if cache::holds(file) => cache::keep_copy(file).unwrap_or_else(|_| file.clone()),
    Some(file) => file.clone(),
    None => NAME.into(),
});

static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let Some(file) = &*RUNNING else { return vec![NAME.to_owned()] };
    let words: &[&str] = if is_on_path() {
        &[NAME]
    } else if IS_ON_PYPI && cache::is_of_uvx(file) {
        &["uvx", NAME]
    } else if IS_ON_NPM && cache::is_of_npx(file) {
        &["npx", "-y", NAME]
    } else {
        &[&path()]
    };
    words.iter().map(|word| (*word).to_owned()).collect()
});

/// Whether a new shell finds the name too. A launcher adds its folders for one run only.
fn is_on_path() -> bool {
    let lasts = |file: PathBuf| {
        !cache::holds(&file) && !file.ancestors().any(|it| it.ends_with("node_modules/.bin"))
    };
    which::which_all(NAME).is_ok_and(|mut files| files.any(lasts))
}

/// The program's path, for a host's config. A host that is started from the desktop has a short `PATH`.
pub fn path() -> String {
    LASTING.display().to_string()
}

/// The words that run this program with these arguments.
pub fn words(arguments: &[&str]) -> Vec<String> {
    WORDS.iter().cloned().chain(arguments.iter().map(|word| (*word).to_owned())).collect()
}

/// The command for the user's shell. The arguments must be quoted already.
pub fn with(arguments: &str) -> String {
    format!("{} {arguments}", command_in(None, &BTreeMap::new(), &WORDS))
}

/// A command from our own texts or from a course, as it must be typed here.
pub fn in_command(command: &str) -> String {
    if !command.contains(NAME) || *WORDS == [NAME] {
        return command.to_owned();
    }
    replace_name(command, with("").trim_end(), &shell_word(path()))
}

/// The same for each command between backticks in a text.
pub fn in_prose(text: &str) -> String {
    let mut parts = Vec::new();
    for (n, part) in text.split('`').enumerate() {
        let is_code = n % 2 == 1;
        parts.push(if is_code { in_command(part) } else { part.to_owned() });
    }
    parts.join("`")
}

/// Where the name is an argument, another program will start it, so it becomes `as_server`.
fn replace_name(command: &str, in_shell: &str, as_server: &str) -> String {
    let words: Vec<&str> = command.split(' ').collect();
    let mut replaced = Vec::new();
    let mut is_first = true;
    let mut is_comment = false;
    for (n, &word) in words.iter().enumerate() {
        is_comment |= word.starts_with('#');
        replaced.push(match word {
            NAME if is_comment => word,
            NAME if is_first => in_shell,
            NAME if matches!(words.get(n + 1), Some(&("serve" | "record"))) => as_server,
            _ => word,
        });
        if !word.is_empty() {
            is_first = matches!(word, "|" | "&&" | "$") || word.ends_with(';');
        }
    }
    replaced.join(" ")
}

/// Our `PATH`, for a child. `uvx` puts its cache first, and the Python in there would hide the
/// user's own. So the cache goes last, behind the lasting copy of this program.
pub fn search_path() -> Option<OsString> {
    let inherited = env::var_os("PATH")?;
    if !RUNNING.as_deref().is_some_and(cache::holds) {
        return Some(inherited);
    }
    let (cached, mut folders): (Vec<_>, Vec<_>) =
        env::split_paths(&inherited).partition(|folder| cache::holds(folder));
    folders.extend(LASTING.parent().map(Path::to_owned));
    folders.extend(cached);
    Some(env::join_paths(folders).unwrap_or(inherited))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_word_that_starts_the_program_is_replaced() {
        for (command, wanted) in [
            ("mcplings doctor -- mcplings serve memory", "uvx m doctor -- /m serve memory"),
            ("claude mcp list |  mcplings diagram", "claude mcp list |  uvx m diagram"),
            ("claude mcp add a -- mcplings record -- b", "claude mcp add a -- /m record -- b"),
            ("  mcplings   # then; mcplings serve", "  uvx m   # then; mcplings serve"),
            (
                "cd mcplings && mcplings test mcplings.toml",
                "cd mcplings && uvx m test mcplings.toml",
            ),
            ("uv tool install mcplings", "uv tool install mcplings"),
        ] {
            assert_eq!(replace_name(command, "uvx m", "/m"), wanted);
        }
    }
}
