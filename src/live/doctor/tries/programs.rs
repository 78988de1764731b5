//! Finds a program where its installer puts it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::change::{Change, Evidence};
use crate::base::system::process::{CommandLine, on_path};
use crate::diagnosis::causes::CureKind;
use crate::live::doctor::layout::{environment_in, own_folders};
use crate::mcp::trace::program_stem;

/// Where installers put programs. Each begins with a variable, with `~` or at the root, and a `*`
/// stands for the folders of all versions.
const INSTALL_FOLDERS: [&str; 37] = [
    "~/.local/bin",
    "~/.cargo/bin",
    "~/go/bin",
    "~/.bun/bin",
    "~/.deno/bin",
    "~/.dotnet",
    "~/.dotnet/tools",
    "~/.volta/bin",
    "~/.npm-global/bin",
    "~/.nvm/versions/node/*/bin",
    "~/.local/share/fnm/node-versions/*/installation/bin",
    "~/Library/Application Support/fnm/node-versions/*/installation/bin",
    "~/.local/share/mise/installs/*/*/bin",
    "~/.asdf/installs/*/*/bin",
    "~/.local/share/pnpm",
    "~/Library/pnpm",
    "~/Library/Python/*/bin",
    "~/.pyenv/versions/*/bin",
    "~/miniconda3/bin",
    "~/anaconda3/bin",
    "~/.sdkman/candidates/*/*/bin",
    "~/.docker/bin",
    "~/scoop/shims",
    "JAVA_HOME/bin",
    "APPDATA/npm",
    "APPDATA/Python/*/Scripts",
    "LOCALAPPDATA/Programs/Python/*",
    "LOCALAPPDATA/Programs/Python/*/Scripts",
    "LOCALAPPDATA/Microsoft/WinGet/Links",
    "PROGRAMFILES/nodejs",
    "PROGRAMFILES/dotnet",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/usr/local/bin",
    "/usr/local/go/bin",
    "/usr/local/share/dotnet",
    "/usr/lib/jvm/*/bin",
];
/// An error with one of these in it may name a program that the server does not find.
const MISSES_PROGRAM: [&str; 6] =
    ["not found", "no such file", "enoent", "not recognized", "not installed", "path"];
const MAX_COPIES: usize = 2;

pub fn changes(evidence: &Evidence<'_>) -> Vec<Change> {
    let mut changes = other_copies(evidence);
    changes.extend(longer_path(evidence));
    changes
}

/// The programs of this name on the user's own `PATH`, and then where installers put them.
pub fn installed_copies(name: &str) -> Vec<PathBuf> {
    let mut copies = Vec::from_iter(on_path(name));
    for pattern in INSTALL_FOLDERS {
        for folder in folders_matching(pattern) {
            copies.extend(program_in(&folder, name));
        }
    }
    copies
}

fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    which::which_in(name, Some(folder), folder).ok()
}

/// The folders that a pattern of [`INSTALL_FOLDERS`] stands for, with the newest version first.
fn folders_matching(pattern: &str) -> Vec<PathBuf> {
    let mut parts = pattern.split('/');
    let mut folders = Vec::from_iter(match parts.next() {
        Some("~") => std::env::home_dir(),
        Some("") | None => Some(PathBuf::from("/")),
        Some(variable) => std::env::var_os(variable).map(PathBuf::from),
    });
    for part in parts {
        if part != "*" {
            folders.iter_mut().for_each(|folder| folder.push(part));
            continue;
        }
        let entries = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten();
        folders = entries.flatten().map(|entry| entry.path()).collect();
        folders.sort_by_key(|folder| std::cmp::Reverse(version_of(folder)));
    }
    folders
}

fn version_of(folder: &Path) -> Vec<u32> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

fn other_copies(evidence: &Evidence<'_>) -> Vec<Change> {
    let program = evidence.command.program();
    let name = program_stem(program);
    let has_folder = program.contains(std::path::is_separator);
    let in_use = evidence.command.find_program();
    let kind =
        if in_use.is_some() { CureKind::OtherInstallation } else { CureKind::InstalledProgram };
    let mut copies = Vec::new();
    if in_use.is_none() {
        // A missing path stands for an installed program only if it leads where programs are kept.
        let parent = Path::new(program).parent().unwrap_or(Path::new(""));
        let is_kept_there =
            ["bin", "Scripts", "nodejs", "npm"].iter().any(|name| parent.ends_with(name));
        if has_folder && (!is_kept_there || evidence.folder.join(program).exists()) {
            return Vec::new();
        }
        let projects = own_folders(evidence.command, &evidence.folder);
        for project in projects.iter().chain(evidence.known_folders) {
            copies.extend(program_in(&project.join("node_modules").join(".bin"), &name));
        }
        // A program that the user names in a project is installed in that project's environment.
        let here = environment_in(&evidence.folder).filter(|_| projects.is_empty());
        copies.extend(here.and_then(|folder| program_in(&folder, &name)));
        copies.extend(installed_copies(&name));
    } else if evidence.expected.contains(&CureKind::OtherInstallation) {
        copies = installed_copies(&name);
    } else if !has_folder {
        copies.extend(on_path(&name));
    }

    let mut seen = Vec::from_iter(in_use);
    let mut changes = Vec::new();
    for copy in copies {
        if !seen.iter().any(|other| is_same_program(other, &copy)) && changes.len() < MAX_COPIES {
            changes.push(Change::of_command(kind, copy.display(), evidence.with_word(0, &copy)));
            seen.push(copy);
        }
    }
    changes
}

/// A link in another folder counts as another program, as the Python of a virtual environment does.
fn is_same_program(one: &Path, other: &Path) -> bool {
    let real_folder = |program: &Path| program.parent()?.canonicalize().ok();
    real_folder(one) == real_folder(other)
}

/// Puts the folder of a program that the server needs first on its `PATH`.
fn longer_path(evidence: &Evidence<'_>) -> Option<Change> {
    let command = evidence.command;
    let program = command.find_program()?;
    let found_by_server = |name: &str| evidence.with_words(vec![name.to_owned()]).find_program();
    // A launcher such as `npx` needs the `node` that was installed with it.
    let mut needed = program_in(program.parent()?, "node").filter(|node| {
        *node != program
            && evidence.output.to_lowercase().contains("node")
            && found_by_server("node").is_none_or(|found| !is_same_program(&found, node))
    });
    let error = evidence.error.to_lowercase();
    if MISSES_PROGRAM.iter().any(|words| error.contains(words)) {
        let names = evidence.error.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        for name in names.filter(|name| name.len() > 1).take(40) {
            if needed.is_none() && found_by_server(name).is_none() {
                needed = if evidence.expected.contains(&CureKind::LongerPath) {
                    installed_copies(name).into_iter().next()
                } else {
                    on_path(name)
                };
            }
        }
    }
    let folder = needed?.parent()?.to_owned();
    let path = with_first(&folder, command)?.into_string().ok()?;
    let mut command = command.clone();
    // The longer PATH must not lead to another program than the one that was named.
    command.words[0] = program.display().to_string();
    command.env.insert("PATH".to_owned(), path);
    Some(Change::of_command(CureKind::LongerPath, folder.display(), command))
}

fn with_first(folder: &Path, command: &CommandLine) -> Option<OsString> {
    let path = command.search_path().unwrap_or_default();
    std::env::join_paths([folder.to_owned()].into_iter().chain(std::env::split_paths(&path))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::doctor::layout::is_python;

    #[test]
    fn a_program_is_known_by_its_name_on_any_system() {
        assert_eq!(program_stem(r"C:\Program Files\nodejs\NPX.CMD"), "npx");
        assert!(is_python(r"C:\Python312\python.exe") && is_python("/usr/bin/python3.12"));
        assert!(!is_python("python-notes") && !is_python("notes.py"));
        assert!(version_of(Path::new("v22.1.0")) > version_of(Path::new("v9.11.2")));
    }
}
