//! Finds a command's own file on the disk, and the project around it.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::system::process::CommandLine;
use crate::mcp::trace::{program_name, script_in};

/// A folder with one of these is the top of a project.
const PROJECT_FILES: [&str; 14] = [
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "package.json",
    "deno.json",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "composer.json",
    ".venv",
    ".git",
];
/// Programs that only start a server. Their own folder and their own link say nothing about it.
const LAUNCHERS: [&str; 10] =
    ["npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "tsx", "ts-node", "uvx", "pipx"];
const ENVIRONMENT_FOLDERS: [&str; 5] = [".venv", "venv", "env", ".env", ".conda"];
/// Where a virtual environment keeps its programs.
pub const ENVIRONMENT_BIN: &str = if cfg!(windows) { "Scripts" } else { "bin" };
/// A file such as `bin/Debug/net8.0/linux-x64/publish/notes` lies this deep in its project.
pub const MAX_DEPTH: usize = 6;
const MAX_ENTRIES: usize = 1000;
const MAX_SCRIPT_BYTES: u64 = 256 * 1024;

pub fn is_launcher(program: &str) -> bool {
    LAUNCHERS.contains(&program_name(program).as_str())
}

pub fn is_python(program: &str) -> bool {
    ["python", "pythonw", "py"].contains(&program_name(program).as_str())
}

/// The position and the path of the server's own file: its script, or else its program.
pub fn own_file(command: &CommandLine, folder: &Path) -> Option<(usize, PathBuf)> {
    let words = &command.words;
    let at = match script_in(words.iter().map(String::as_str)) {
        Some(script) => words.iter().position(|word| word == script)?,
        // A script that a package has installed, as for Node, often has no ending.
        None if words.get(1).is_some_and(|word| is_file_with_no_ending(&folder.join(word))) => 1,
        None if command.program().contains(std::path::is_separator) => 0,
        None => return None,
    };
    let path: PathBuf = folder.join(&words[at]).components().collect();
    path.is_file().then_some((at, path))
}

fn is_file_with_no_ending(path: &Path) -> bool {
    path.extension().is_none() && path.is_file()
}

/// The folders from that of the server's file up to the top of its project, or only the first if
/// it is in no project.
pub fn own_folders(command: &CommandLine, folder: &Path) -> Vec<PathBuf> {
    let Some((at, file)) = own_file(command, folder) else { return Vec::new() };
    if at == 0 && is_launcher(command.program()) {
        return Vec::new();
    }
    // The Python of a virtual environment is a link that leads out of its project.
    let is_interpreter = at == 0 && is_python(command.program());
    let file = if is_interpreter { file } else { resolved(&file).unwrap_or(file) };
    let mut folders = Vec::new();
    for parent in file.ancestors().skip(1).take(MAX_DEPTH) {
        let is_home = Some(parent) == std::env::home_dir().as_deref();
        if parent.parent().is_none()
            || parent == std::env::temp_dir()
            || is_home && !folders.is_empty()
        {
            break;
        }
        folders.push(parent.to_owned());
        if is_project(parent) || is_home {
            return folders;
        }
    }
    // A program in a folder such as `/usr/bin` has no folder of its own.
    folders.truncate(1);
    let is_installed = at == 0 && folders.first().is_some_and(|own| own.ends_with("bin"));
    if is_installed && !script_text(&file).starts_with("#!") {
        folders.clear();
    }
    folders
}

fn is_project(folder: &Path) -> bool {
    let is_dotnet_project = |path: &PathBuf| {
        path.extension().is_some_and(|ending| ending == "csproj" || ending == "fsproj")
    };
    PROJECT_FILES.iter().any(|name| folder.join(name).exists())
        || environment_in(folder).is_some()
        || paths_in(folder).iter().any(is_dotnet_project)
}

/// What `folder` holds, in order. It is empty if the folder cannot be read.
pub fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES);
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The folder with the programs of the virtual environment in `project`.
pub fn environment_in(project: &Path) -> Option<PathBuf> {
    let mut folders = Vec::from(ENVIRONMENT_FOLDERS.map(|name| project.join(name)));
    folders.extend(paths_in(project).into_iter().filter(|path| path.join("pyvenv.cfg").is_file()));
    let python = format!("python{}", std::env::consts::EXE_SUFFIX);
    let mut programs = folders.iter().map(|folder| folder.join(ENVIRONMENT_BIN));
    programs.find(|folder| folder.join(&python).is_file())
}

/// The real path of a file, if a link leads to it.
pub fn resolved(file: &Path) -> Option<PathBuf> {
    if !file.ancestors().any(Path::is_symlink) {
        return None;
    }
    let real = file.canonicalize().ok()?;
    // Windows gives a form of path that many programs do not take.
    Some(real.to_str()?.trim_start_matches(r"\\?\").into())
}

/// The start of a file, as text. It is empty if the file cannot be read.
pub fn script_text(path: &Path) -> String {
    let mut start = Vec::new();
    let _ = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_SCRIPT_BYTES).read_to_end(&mut start));
    String::from_utf8_lossy(&start).into_owned()
}
