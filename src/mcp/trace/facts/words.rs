//! Finds the mistakes that show in the way a command is cut into words.

use std::path::Path;

/// The endings of files that a runtime is given to run.
const SCRIPT_EXTENSIONS: [&str; 13] =
    ["py", "js", "mjs", "cjs", "ts", "mts", "tsx", "jar", "dll", "rb", "php", "sh", "go"];
/// Programs whose first plain argument is the name of a package, which never has a space.
const PACKAGE_RUNNERS: [&str; 4] = ["npx", "uvx", "bunx", "pnpx"];
/// Other programs that start a server.
const RUNTIMES: [&str; 15] = [
    "node", "python", "py", "uv", "pipx", "poetry", "npm", "pnpm", "yarn", "bun", "deno", "docker",
    "podman", "java", "dotnet",
];
const SUBCOMMANDS: [&str; 6] = ["run", "exec", "dlx", "x", "tool", "compose"];
/// Programs that hand their arguments to a shell, which splits them again.
const SHELL_STARTERS: [&str; 6] = ["ssh", "plink", "wsl", "cmd", "powershell", "pwsh"];
const UNIX_SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];
/// Options that take no value, so that the next word stands by itself.
const SWITCHES: [&str; 9] = ["-y", "--yes", "-u", "-m", "-jar", "-i", "--rm", "-q", "--"];
/// An option with one of these in its name takes several words as its one value.
const SIGNS_OF_A_LIST: [&str; 8] =
    ["arg", "opt", "flag", "param", "cmd", "command", "stdio", "split"];

/// The first argument of a command that looks like a file of code.
pub fn script_in<'a>(words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    words.skip(1).find(|word| is_script(word))
}

fn is_script(word: &str) -> bool {
    let extension = Path::new(word).extension().unwrap_or_default();
    !word.starts_with('-')
        && !word.contains("://")
        && SCRIPT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The name of a program without its folder, and without the ending that it has on Windows.
pub fn program_stem(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    match name.rsplit_once('.') {
        Some((stem, ending)) if ["exe", "cmd", "bat"].contains(&&*ending.to_lowercase()) => {
            stem.to_lowercase()
        }
        _ => name.to_owned(),
    }
}

/// Like [`program_stem`], but in lower case and without a version: `python` for `Python3.12`.
pub fn program_name(program: &str) -> String {
    let stem = program_stem(program).to_lowercase();
    stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned()
}

fn is_launcher(name: &str) -> bool {
    PACKAGE_RUNNERS.contains(&name) || RUNTIMES.contains(&name)
}

/// The program in a word such as `npx -y server`. A path with a space in it is not such a word.
pub fn program_before_arguments(word: &str) -> Option<&str> {
    let word = word.trim();
    if let Some(end) = word.to_ascii_lowercase().find(".exe ") {
        return Some(&word[..end + ".exe".len()]);
    }
    let (first, rest) = word.split_once(' ')?;
    let is_bare_name = !first.contains(['/', '\\', '$', '%']);
    let is_in_bin = first.rsplit('/').nth(1) == Some("bin");
    let rest_is_no_path = rest.starts_with('/') || rest.split(' ').any(is_option);
    if is_bare_name || is_in_bin || rest_is_no_path { Some(first) } else { None }
}

/// Whether a piece of a word is such as `-y` or `--root=/srv`, and not a part of a folder's name.
fn is_option(piece: &str) -> bool {
    let name = piece.split('=').next().unwrap_or_default();
    name.starts_with('-')
        && name.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.contains(['/', '\\', '.'])
}

/// The first argument that holds several arguments.
pub fn joined_arguments(words: &[String]) -> Option<&str> {
    let program = program_name(words.first()?);
    let mut is_first_operand = true;
    for pair in words.windows(2) {
        let (previous, word) = (pair[0].as_str(), pair[1].as_str());
        if SHELL_STARTERS.contains(&program_name(previous).as_str()) || takes_a_script(previous) {
            return None;
        }
        let is_value = previous.starts_with('-') && !SWITCHES.contains(&previous);
        let is_list = previous == "-S"
            || is_value && SIGNS_OF_A_LIST.iter().any(|sign| previous.contains(sign));
        let is_joined = if word.starts_with('-') {
            !is_list && is_option_with_value(word)
        } else {
            !is_value && is_command_line(word, &program, is_first_operand)
        };
        if is_joined {
            return Some(word);
        }
        if !word.starts_with('-') && !is_value && !SUBCOMMANDS.contains(&word) {
            is_first_operand = false;
        }
    }
    None
}

/// Whether a word is a shell's `-c`, alone or as in `-lc`.
fn takes_a_script(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.ends_with('c') && !word.contains(' ')
}

/// Whether a word is such as `--port 80`, but not `--name=two words`.
fn is_option_with_value(word: &str) -> bool {
    word.trim_end().split_once(' ').is_some_and(|(option, _)| {
        option.len() > 1 && !option.contains('=') && !option.starts_with("-D")
    })
}

/// Whether a word is such as `run server.py` or `server.js --stdio`. The first operand is the first
/// argument that is no option and no subcommand.
fn is_command_line(word: &str, program: &str, is_first_operand: bool) -> bool {
    let Some((first, rest)) = word.trim().split_once(' ') else { return false };
    if first.starts_with(['{', '[', '"', '\'']) || first.contains('=') {
        return false;
    }
    // A later argument may be a whole command that the server is meant to start.
    if !is_first_operand {
        return first.starts_with('/')
            && !is_launcher(&program_name(first))
            && rest.starts_with("--");
    }
    if !is_launcher(program) && !UNIX_SHELLS.contains(&program) {
        return !is_launcher(&program_name(first)) && rest.starts_with("--");
    }
    let is_path = first.contains(['/', '\\', '$', '%']) && !first.starts_with('@');
    rest.split(' ').any(|piece| is_option(piece) || piece.contains("://"))
        || is_script(first) && (rest.starts_with('/') || !rest.contains(['/', '\\']))
        || SUBCOMMANDS.contains(&first)
        || is_launcher(first)
        || PACKAGE_RUNNERS.contains(&program) && !is_path
}

/// The word that a shell takes as its whole script, in a command such as `sh -c node server.js`.
pub fn script_cut_short(words: &[String]) -> Option<&str> {
    let [shell, option, script, _, ..] = words else { return None };
    let is_cut = UNIX_SHELLS.contains(&program_name(shell).as_str())
        && takes_a_script(option)
        && is_launcher(script.trim_end_matches('3'));
    if is_cut { Some(script) } else { None }
}

/// The program or its script, if it has spaces or quotation marks around it. On Windows, `cmd` may
/// remove the marks, so a path of that system does not count.
pub fn wrapped_word(words: &[String]) -> Option<&str> {
    let program = words.first()?;
    if program.trim() != program {
        return Some(program);
    }
    let count = if is_launcher(&program_name(program)) { 2 } else { 1 };
    let is_quoted = |word: &&String| {
        let inner = word.trim_matches(['"', '\'']);
        inner.len() + 2 == word.len() && inner.starts_with('/')
    };
    words.iter().take(count).find(is_quoted).map(String::as_str)
}

/// Whether a word is a URL, or is one but for its scheme, as `localhost:8000/mcp` is.
pub fn is_address(word: &str) -> bool {
    if ["http://", "https://", "ws://", "wss://"].iter().any(|scheme| word.starts_with(scheme)) {
        return true;
    }
    let (authority, path) = word.split_once('/').unwrap_or((word, ""));
    let has_port = authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let is_domain = authority.trim_matches('.').contains('.') && !authority.starts_with('.');
    !word.contains([' ', '\\', '$', '='])
        && (has_port || is_domain && matches!(path.trim_end_matches('/'), "mcp" | "sse"))
}
