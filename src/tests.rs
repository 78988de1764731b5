//! Rules about the source itself, which the compiler does not check.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::Regex;

/// The path below `src` and the text of each source file, without its tests.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut to_visit = vec![root.clone()];
    let mut sources = Vec::new();
    while let Some(path) = to_visit.pop() {
        if path.file_stem().is_some_and(|name| {
            ["tests", "fuzz", "conformance"].iter().any(|it| name.to_str().unwrap().ends_with(it))
        }) {
            continue;
        }
        if path.is_dir() {
            to_visit.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text =
                crate::base::input::with_line_feeds(&std::fs::read_to_string(&path).unwrap());
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
            sources.push((path.strip_prefix(&root).unwrap().with_extension(""), code));
        }
    }
    assert!(!sources.is_empty());
    sources
}

#[test]
fn a_folder_imports_only_from_rows_below_its_own() {
    let mut row_of = BTreeMap::new();
    let table = include_str!("lib.rs").lines().filter_map(|line| line.strip_prefix("//! | `"));
    for (row, line) in table.enumerate() {
        for module in line.split('|').next().unwrap().split('`').step_by(2) {
            row_of.insert(module, row);
        }
    }
    let import = Regex::new(r"crate::(\w+)").unwrap();
    for (path, text) in sources() {
        let module = path.iter().next().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        for found in import.captures_iter(&text) {
            let other = &found[1];
            assert!(other == module || row_of[other] > row_of[module], "{path:?} imports {other}");
        }
    }
}

#[test]
fn only_one_place_knows_the_system_and_one_the_terminal_library() {
    let system =
        Regex::new(r"std::thread|process::Command\b|tokio::(net|process)|\bMutex\b|reqwest|axum")
            .unwrap();
    for (path, text) in sources() {
        assert!(path.starts_with("base/system") || !system.is_match(&text), "{path:?}");
        assert!(path.starts_with("app/tui/terminal") || !text.contains("crossterm::"), "{path:?}");
    }
}

#[test]
fn only_one_place_writes_files() {
    let write = Regex::new(
        r"(?x)fs::(write|rename|copy|remove_file|hard_link)\b|fs::\{[^}]*\b(write|rename|copy)\b
        |File::(create|options)|OpenOptions|NamedTempFile|\btempfile(_in)?\(",
    )
    .unwrap();
    // Those in `system` open a lock, the null device and the terminal, which hold nothing of the user's.
    let writers = [
        "base/output",
        "base/output/ledger",
        "base/system/locks",
        "base/system/streams",
        "base/system/terminal",
        // This keeps a copy of our own program in the data folder.
        "base/system/own_command/cache",
        // This copies into a temporary folder that it has just made.
        "course/workshop/check/own/package/copy",
    ];
    for (path, text) in sources() {
        let may_write = writers.iter().any(|writer| path == Path::new(writer));
        assert!(may_write || !write.is_match(&text), "{path:?} must write through `output`");
    }
}
