//! `mcplings exercise`, `check`, `progress` and `validate`.

use std::io::Read;

use serde_json::Value;

use crate::support::{Home, as_saved, fixture};

fn pass(home: &Home, id: &str) {
    home.write(id, home.ok(&["exercise", id, "--solution"]));
    assert!(home.ok(&["check", id, id]).contains("Passed."));
}

fn exported(home: &Home) -> Value {
    serde_json::from_str(&home.ok(&["progress", "export"])).unwrap()
}

#[test]
fn sample_answers_are_graded_rightly_however_they_were_saved() {
    let home = Home::new();
    for exercise in fixture("answers").read_dir().unwrap().map(Result::unwrap) {
        for answer in exercise.path().read_dir().unwrap().map(Result::unwrap) {
            let status = i32::from(answer.file_name().to_str().unwrap().starts_with("wrong-"));
            let feedback =
                as_saved(&std::fs::read_to_string(answer.path()).unwrap()).map(|saved| {
                    home.write("answer.json", saved);
                    home.exits(
                        status,
                        &["check", exercise.file_name().to_str().unwrap(), "answer.json"],
                    )
                });
            assert!(
                !feedback[0].is_empty() && feedback.iter().all(|text| *text == feedback[0]),
                "{answer:?}"
            );
        }
    }
}

#[test]
fn an_unknown_exercise_or_file_is_not_a_wrong_answer() {
    let home = Home::new();
    assert!(home.exits(2, &["check", "email-shema", "x"]).contains("did you mean `email-schema`?"));
    assert!(home.exits(2, &["check", "email-schema", "x"]).contains("cannot read x"));
}

#[test]
fn a_starter_never_overwrites_work() {
    let home = Home::new();
    home.write("answer.json", "mine");
    home.exits(2, &["exercise", "email-schema", "--starter", "-o", "answer.json"]);
    assert_eq!(home.read("answer.json"), "mine");
}

#[test]
fn watching_ends_when_the_answer_is_right() {
    let home = Home::new();
    home.write("a.json", "{}");
    let mut command = home.command();
    let mut watcher = command
        .args(["check", "respond-count", "a.json", "--watch"])
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let mut output = watcher.stdout.take().unwrap();
    // Once there is output, the wrong answer has been read.
    let mut printed = vec![0];
    output.read_exact(&mut printed).unwrap();
    home.write("a.json", home.ok(&["exercise", "respond-count", "--solution"]));
    output.read_to_end(&mut printed).unwrap();
    assert!(String::from_utf8(printed).unwrap().contains("Passed."));
    assert!(watcher.wait().unwrap().success());
}

#[test]
fn copies_that_run_at_once_lose_nothing() {
    let home = Home::new();
    let ids = [
        "email-schema",
        "respond-count",
        "pick-primitives",
        "name-patterns",
        "audit-server",
        "trace-count-lines",
    ];
    std::thread::scope(|scope| {
        for id in ids {
            scope.spawn(|| pass(&home, id));
        }
    });
    let progress = exported(&home);
    assert!(ids.iter().all(|id| progress["exercises"][id]["done"] == true));
}

#[test]
fn version_1_progress_opens_whole_and_merges() {
    let home = Home::new();
    let file = fixture("v1/progress.json");
    pass(&home, "respond-count");
    home.ok(&["progress", "import", file.to_str().unwrap()]);
    let mut merged = exported(&home);
    assert_eq!(
        merged["exercises"].as_object_mut().unwrap().remove("respond-count").unwrap()["done"],
        true
    );
    assert_eq!(merged, serde_json::from_slice::<Value>(&std::fs::read(file).unwrap()).unwrap());
}

#[test]
fn a_reset_can_be_undone() {
    let home = Home::new();
    pass(&home, "respond-count");
    let before = exported(&home);
    assert!(home.exits(2, &["progress", "reset", "respond-cont"]).contains("did you mean"));
    home.ok(&["progress", "reset"]);
    assert_ne!(exported(&home), before);
    home.ok(&["progress", "import", "data/progress-before-reset.json"]);
    assert_eq!(exported(&home), before);
}

#[test]
fn the_undo_command_can_be_copied_from_a_folder_with_a_space() {
    let home = Home::new();
    let folder = home.path().join("Application Support");
    let output =
        home.command().env("MCPLINGS_HOME", &folder).args(["progress", "reset"]).output().unwrap();
    let words =
        shlex::split(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap();
    let copy = folder.join("progress-before-reset.json");
    assert_eq!(words, ["mcplings", "progress", "import", copy.to_str().unwrap()]);
}

#[test]
fn a_damaged_file_is_set_aside_and_a_newer_one_left_alone() {
    let home = Home::new();
    home.write("data/progress.json", "{ half");
    assert!(home.run(&["progress"], "").2.contains("damaged"));
    assert_eq!(home.read("data/progress-damaged-1.json"), "{ half");

    let newer = r#"{"format": "mcplings-progress", "version": 2}"#;
    home.write("data/progress.json", newer);
    pass(&home, "respond-count");
    assert!(home.exits(2, &["progress", "reset"]).contains("needs a newer mcplings"));
    assert_eq!(home.read("data/progress.json"), newer);
}

#[test]
fn a_folder_that_cannot_be_written_gives_a_warning_and_a_working_course() {
    let home = Home::new();
    home.write("data", "a file where the folder belongs");
    let (status, out, err) = home.run(
        &["check", "respond-count", "-"],
        home.ok(&["exercise", "respond-count", "--solution"]),
    );
    assert!(
        status == 0 && out.contains("Passed.") && err.contains("progress is not being saved"),
        "{out}{err}"
    );
}

#[test]
fn validate_finds_what_is_wrong_in_a_course() {
    let home = Home::new();
    let lesson = "+++\nversion = 1\ntitle = 'Mine'\n+++\n\n[Go](play:simple-reqest)\n\n\
                  ```json tools/call\n{\"content\": 1}\n```\n\n```json bad\n{\n```\n";
    home.write("mine/lessons/mine.md", lesson);
    let exercise = "version = 1\ntitle = ''\nlesson = 'mine'\ntask = ''\nexplanation = ''\n\
                    starter = '{}'\nsolution = '{}'\nresponse.method = 'tools/call'";
    home.write("mine/exercises/easy.toml", exercise);
    insta::assert_snapshot!(
        home.exits(1, &["validate", "mine"]).replace(std::path::MAIN_SEPARATOR, "/")
    );
}

#[test]
fn a_link_to_a_file_that_cannot_be_parsed_is_no_second_problem() {
    let home = Home::new();
    home.write("mine/exercises/broken.toml", "version = ");
    let lesson = "+++\nversion = 1\ntitle = 'Mine'\n+++\n\n[Go](exercise:broken)\n";
    home.write("mine/lessons/mine.md", lesson);
    assert!(home.exits(1, &["validate", "mine"]).contains("checked: 1 problem"));
}

#[test]
fn a_link_to_a_fork_is_validated_and_printed_as_a_command() {
    let home = Home::new();
    let lesson = "+++\nversion = 1\ntitle = 'Mine'\n+++\n\n\
                  [Good](<play:readme-to-issue?3:http 2:refuse>)\n\n[Bad](play:readme-to-issue?1:late)\n";
    home.write("mine/lessons/mine.md", lesson);
    let problems = home.exits(1, &["validate", "mine"]);
    assert!(
        problems.contains("mine.md:8") && problems.contains("checked: 1 problem"),
        "{problems}"
    );
    let text = home.ok(&["--course", "mine", "lesson", "mine"]);
    assert!(text.contains("play readme-to-issue --what-if 3:http --what-if 2:refuse"), "{text}");
}

#[test]
fn a_lesson_is_printed_in_a_pipe_with_a_command_for_each_button() {
    let home = Home::new();
    let (status, text, _) = home.run(&["lesson", "Debugging"], "");
    assert!(status == 0 && text.contains("Which side is at fault?"), "{text}");
    assert!(text.contains("mcplings exercise lab-failed") && !text.contains("+++"), "{text}");
    let (status, _, err) = home.run(&["lesson", "debuging"], "");
    assert!(status == 2 && err.contains("debugging"), "{err}");
}

#[test]
fn a_seed_draws_one_lab_and_only_its_solution_names_the_cause() {
    let home = Home::new();
    let (status, handout, _) = home.run(&["lab", "--seed", "42"], "");
    assert_eq!((status, &handout), (0, &home.run(&["lab", "--seed", "42"], "").1));
    let (_, json, _) = home.run(&["lab", "--seed", "42", "--solution", "--format", "json"], "");
    let solution: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(solution["symptom"].is_string() && solution["layer"].is_string(), "{json}");
    assert!(handout.contains("Wire") && !handout.contains(solution["cause"].as_str().unwrap()));
}

#[test]
fn the_fields_that_were_added_to_version_1_are_kept() {
    let home = Home::new();
    let progress = crate::support::fixture("v1-added-fields/progress.json");
    let text = std::fs::read_to_string(progress).unwrap();
    assert_eq!(home.run(&["progress", "import", "-"], text.clone()).0, 0);
    let as_json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(as_json(&home.ok(&["progress", "export"])), as_json(&text));

    let trace = std::fs::read_to_string(crate::support::fixture("v1-added-fields/trace.jsonl"));
    let (status, flow, _) = home.run(&["play", "-"], trace.unwrap());
    assert!(status == 0 && flow.contains("chmod"), "{flow}");
}
