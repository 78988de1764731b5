//! Starts a server as its project expects: from its folder, with its Python, or by its real path.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::change::{Change, Evidence};
use super::words::{option_and_value, with_values_replaced};
use crate::base::system::process::CommandLine;
use crate::diagnosis::causes::CureKind;
use crate::live::doctor::layout::{
    ENVIRONMENT_BIN, MAX_DEPTH, environment_in, is_launcher, is_python, own_file, own_folders,
    resolved, script_text,
};
use crate::mcp::trace::program_stem;

/// Parts of the words with which an error speaks of a file, a setting or a module that it lacks.
const SIGNS_OF_A_LACK: [&str; 22] = [
    "found",
    "find",
    "such",
    "exist",
    "enoent",
    "missing",
    "open",
    "read",
    "load",
    "denied",
    "director",
    "module",
    "import",
    "package",
    "env",
    "config",
    "setting",
    "variable",
    "required",
    "key",
    "token",
    "credential",
];

pub fn changes(evidence: &Evidence<'_>) -> Vec<Change> {
    let mut changes = Vec::from_iter(full_path(evidence));
    changes.extend(own_environment(evidence));
    // No other folder helps a program that is not found.
    if evidence.command.find_program().is_some() {
        changes.extend(as_module(evidence));
        changes.extend(own_folder(evidence));
        changes.extend(real_path(evidence));
    }
    changes
}

/// The folders in which a file or module that the command names may really be.
fn places_to_look(evidence: &Evidence<'_>) -> Vec<PathBuf> {
    let command = evidence.command;
    let mut places = evidence.known_folders.to_vec();
    places.extend(own_folders(command, &evidence.folder));
    places.extend(own_folders(&evidence.with_words(command.words[..1].to_vec()), &evidence.folder));
    for word in command.words.iter().skip(1).chain(command.env.get("PYTHONPATH")) {
        let path = Path::new(option_and_value(word).1);
        if path.is_absolute() && path.is_dir() {
            places.push(path.to_owned());
        }
    }
    places.extend(std::env::current_dir());
    places
}

/// The words with the full path of each file that they name in `place`, and not in `unless_in`.
fn with_full_paths(
    words: &[String],
    place: &Path,
    unless_in: &Path,
) -> Option<(Vec<String>, String)> {
    with_values_replaced(words, |value| {
        let path = place.join(value);
        // A bare word may be a subcommand or a module, even if a folder has the same name.
        let is_path = value.contains(['.', '/', '\\']) && Path::new(value).is_relative();
        let is_only_there = is_path && path.exists() && !unless_in.join(value).exists();
        is_only_there.then(|| path.components().collect())
    })
}

fn full_path(evidence: &Evidence<'_>) -> Option<Change> {
    // With this option, uv reads its paths from another folder.
    if evidence.command.words.iter().any(|word| word.starts_with("--directory")) {
        return None;
    }
    let (words, path) = places_to_look(evidence)
        .iter()
        .find_map(|place| with_full_paths(&evidence.command.words, place, &evidence.folder))?;
    // No other path helps a program that is still not found.
    evidence.with_words(words.clone()).find_program()?;
    Some(Change::of_command(CureKind::FullPath, path, evidence.with_words(words)))
}

/// The command, started in `folder`, with its paths still leading to the same files.
fn started_in(evidence: &Evidence<'_>, folder: &Path) -> CommandLine {
    let mut command = evidence.command.clone();
    if let Some((words, _)) = with_full_paths(&command.words, &evidence.folder, folder) {
        command.words = words;
    }
    // The other folder may have a file of the same name, which is not the one that the user named.
    if let Some((at, file)) = own_file(evidence.command, &evidence.folder) {
        command.words[at] = file.display().to_string();
    }
    command.folder = Some(folder.to_owned());
    command
}

/// The folders that hold the module which the command runs with `-m`.
fn module_folders(evidence: &Evidence<'_>) -> Vec<PathBuf> {
    let Some(pair) = evidence.command.words.windows(2).find(|pair| pair[0] == "-m") else {
        return Vec::new();
    };
    let module = pair[1].replace('.', "/");
    let mut places = vec![evidence.folder.clone()];
    places.extend(places_to_look(evidence));
    let mut folders: Vec<PathBuf> =
        places.iter().flat_map(|place| [place.clone(), place.join("src")]).collect();
    folders.retain(|folder| {
        folder.join(format!("{module}.py")).is_file()
            || folder.join(&module).join("__main__.py").is_file()
    });
    folders
}

/// Go, Node and Python can be given a folder to run, in place of a file.
fn folder_that_is_run(evidence: &Evidence<'_>) -> Option<PathBuf> {
    let program = evidence.command.program();
    let at = match program_stem(program).as_str() {
        "go" => 2,
        "node" => 1,
        _ if is_python(program) => 1,
        _ => return None,
    };
    let folder = Path::new(evidence.command.words.get(at)?);
    (folder.is_absolute() && folder.is_dir()).then(|| folder.to_owned())
}

fn own_folder(evidence: &Evidence<'_>) -> Vec<Change> {
    let own = own_folders(evidence.command, &evidence.folder);
    let mut folders = module_folders(evidence);
    folders.extend(own.last().cloned());
    folders.extend(folder_that_is_run(evidence));
    folders.extend(evidence.known_folders.iter().cloned());
    // A folder below the top of the project is worth a try if it holds a script or a needed file.
    for (n, folder) in own.iter().enumerate() {
        let is_environment =
            folder.ends_with(ENVIRONMENT_BIN) && folder.join("../pyvenv.cfg").exists();
        if n == 0 && !is_environment || needed_file(evidence, folder).is_some() {
            folders.push(folder.clone());
        }
    }
    let mut seen = vec![evidence.folder.clone()];
    let mut changes = Vec::new();
    for folder in folders {
        if !seen.contains(&folder) {
            let command = started_in(evidence, &folder);
            let change = Change::of_command(CureKind::OwnFolder, folder.display(), command);
            changes.push(Change { needed_file: needed_file(evidence, &folder), ..change });
            seen.push(folder);
        }
    }
    if !may_depend_on_folder(evidence) {
        changes.retain(|change| change.needed_file.is_some());
    }
    changes.sort_by_key(|change| change.needed_file.is_none());
    changes.truncate(2);
    if let Some(second) = changes.get_mut(1) {
        second.is_alternative = true;
    }
    changes
}

/// A failure with a known cause is put down to the folder only if something points that way.
fn may_depend_on_folder(evidence: &Evidence<'_>) -> bool {
    let error = evidence.error.to_lowercase();
    // A path or an address may have any word in it.
    let mut words = error.split_whitespace().filter(|word| !word.contains(['/', '\\']));
    !evidence.has_known_cause
        || evidence.expected.contains(&CureKind::OwnFolder)
        || !evidence.known_folders.is_empty()
        || words.any(|word| SIGNS_OF_A_LACK.iter().any(|sign| word.contains(sign)))
}

/// The file in `folder` that the error names, or else its `.env`, in words for the cause.
fn needed_file(evidence: &Evidence<'_>, folder: &Path) -> Option<String> {
    let start = evidence.folder.display().to_string();
    for word in evidence.error.split([' ', '\'', '"', '`', ',', '(', ')']) {
        let word = word.trim_end_matches([':', '.']);
        let path =
            word.strip_prefix(&start).map_or(word, |rest| rest.trim_start_matches(['/', '\\']));
        if path.contains(['.', '/', '\\'])
            && Path::new(path).is_relative()
            && folder.join(path).exists()
            && !evidence.folder.join(path).exists()
        {
            return Some(path.to_owned());
        }
    }
    folder.join(".env").is_file().then(|| "its settings, probably its .env file,".to_owned())
}

fn own_environment(evidence: &Evidence<'_>) -> Option<Change> {
    let command = evidence.command;
    let mut projects = own_folders(command, &evidence.folder);
    if own_file(command, &evidence.folder).is_none() {
        projects
            .extend(places_to_look(evidence).iter().flat_map(|place| own_folders(command, place)));
    }
    for folder in module_folders(evidence) {
        let above_src = folder.parent().filter(|_| folder.ends_with("src")).map(Path::to_owned);
        projects.push(above_src.unwrap_or(folder));
    }
    projects.extend(evidence.known_folders.iter().cloned());
    let environment = projects.iter().find_map(|project| environment_in(project))?;
    let in_environment =
        |name: &str| environment.join(format!("{name}{}", std::env::consts::EXE_SUFFIX));

    let mut words = command.words.clone();
    let mut program = in_environment("python");
    if command.program().ends_with(".py") {
        words.insert(0, String::new());
    } else if !is_python(command.program()) {
        program = in_environment(&program_stem(command.program()));
    } else if words.get(1).is_some_and(|word| word.starts_with("-3")) {
        // Only Windows' `py` takes a version as an option.
        words.remove(1);
    }
    let is_in_use = command.find_program().is_some_and(|found| found.starts_with(&environment));
    if is_in_use || !program.is_file() {
        return None;
    }
    words[0] = program.display().to_string();
    Some(Change::of_command(
        CureKind::OwnEnvironment,
        program.display(),
        evidence.with_words(words),
    ))
}

fn as_module(evidence: &Evidence<'_>) -> Option<Change> {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"No module named '?(\w+)|attempted relative import")
            .expect("the pattern is valid")
    });
    let (at, script) = own_file(evidence.command, &evidence.folder)?;
    let missing = MISSING.captures_iter(evidence.output).last()?;
    if script.extension()? != "py"
        || !evidence.command.words[..at].iter().any(|word| is_python(word))
    {
        return None;
    }
    let mut above = script.ancestors().skip(2).take(MAX_DEPTH);
    let top = match missing.get(1) {
        Some(name) => above.find(|folder| {
            folder.join(name.as_str()).is_dir()
                || folder.join(format!("{}.py", name.as_str())).is_file()
        })?,
        None => above.find(|folder| !folder.join("__init__.py").is_file())?,
    };
    let path = script.strip_prefix(top).ok()?.with_extension("");
    let mut parts: Vec<&str> = path.iter().filter_map(|part| part.to_str()).collect();
    parts.retain(|part| *part != "__main__");
    let module = parts.join(".");
    let mut command = started_in(evidence, top);
    command.words.splice(at..=at, ["-m".to_owned(), module.clone()]);
    Some(Change::of_command(CureKind::AsModule, module, command))
}

fn real_path(evidence: &Evidence<'_>) -> Option<Change> {
    let (at, file) = match own_file(evidence.command, &evidence.folder) {
        Some(own) => own,
        None => (0, evidence.command.find_program()?),
    };
    // The real path of a Python would leave its virtual environment.
    let program = evidence.command.program();
    if at == 0 && (is_python(program) || is_launcher(program)) {
        return None;
    }
    let real = resolved(&file)?;
    // Only a script looks at the path that it was started by.
    if at == 0 && !script_text(&real).starts_with("#!") {
        return None;
    }
    Some(Change::of_command(CureKind::RealPath, real.display(), evidence.with_word(at, &real)))
}
