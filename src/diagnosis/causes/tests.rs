//! Runs every example and counterexample against the whole catalogue.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::*;

/// `CAUSES_DIR` names another folder, so that entries can be tried without a new build.
pub fn files() -> &'static [Source] {
    let Some(folder) = std::env::var_os("CAUSES_DIR").map(PathBuf::from) else {
        return &SOURCES;
    };
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
    let sources = files.map(|path| {
        Source::new(&path.display().to_string(), &std::fs::read_to_string(&path).unwrap())
    });
    Vec::from_iter(sources).leak()
}

#[test]
fn each_example_gives_its_cause_and_no_counterexample_does() {
    let index: &Index = Box::leak(Box::new(Index::of(files())));
    let mut problems = Vec::new();
    let mut ids = BTreeSet::new();
    for entry in index.all() {
        let id = entry.id.as_str();
        for pattern in entry.when.iter().flat_map(|when| when.patterns()) {
            pattern.compile().unwrap_or_else(|error| panic!("{id}: {error}"));
        }
        if !ids.insert(id) || crate::diagnosis::catalog::ALL.iter().any(|rule| rule.id == id) {
            problems.push(format!("{id}: another cause or a rule has this id"));
        }
        if entry
            .rule
            .as_ref()
            .is_some_and(|id| crate::diagnosis::catalog::ALL.iter().all(|rule| rule.id != id))
        {
            problems.push(format!("{id}: there is no such rule"));
        }
        if !PathBuf::from(format!("{}/lessons/{}.md", env!("CARGO_MANIFEST_DIR"), entry.lesson))
            .exists()
        {
            problems.push(format!("{id}: there is no such lesson"));
        }
        if entry.example.is_empty() {
            problems.push(format!("{id}: it has no example"));
        }
    }
    for entry in index.all() {
        let id = entry.id.as_str();
        for (n, example) in entry.example.iter().enumerate() {
            let problem = match find_in(index, example) {
                None => "matches nothing".to_owned(),
                Some(found) if found.id != id => format!("gives {}", found.id),
                Some(found) => {
                    let said = format!("{} {}", found.summary, found.fix);
                    if !said.contains('‹') && said.chars().count() <= 420 {
                        continue;
                    }
                    format!("is too long, or has an empty blank: {said}")
                }
            };
            problems.push(format!("{id}: example {} {problem}", n + 1));
        }
        for (n, counterexample) in entry.counterexample.iter().enumerate() {
            if find_in(index, counterexample).is_some_and(|found| found.id == id) {
                problems.push(format!("{id}: counterexample {} matches", n + 1));
            }
        }
    }
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn a_command_is_judged_by_its_words_and_a_path_with_spaces_is_fine() {
    for (words, cause) in [
        (&["npx -y @acme/notes"][..], Some("arguments-in-command")),
        (&["/usr/bin/node /srv/a.js"], Some("arguments-in-command")),
        (&["https://example.com/mcp"], Some("url-as-command")),
        (&["npx", "-y @acme/notes"], Some("arguments-joined")),
        (&["docker", "run", "--rm", "acme/notes"], Some("container-without-stdin")),
        (&["python3", "~/notes/server.py"], Some("tilde-not-expanded")),
        (&["C:\\Program Files\\nodejs\\node.exe", "a.js"], None),
        (&["/Users/me/My Tools - old/server"], None),
        (&["sh", "-c", "-x ~/run.sh"], None),
        (&["docker", "run", "--rm", "-i", "acme/notes"], None),
        (&["npx", "-y", "@acme/files", "~/notes", "--title=two words"], None),
    ] {
        let words: Vec<String> = words.iter().map(|word| word.to_string()).collect();
        assert_eq!(of_command(&words).map(|cause| cause.id), cause, "{words:?}");
    }
}
