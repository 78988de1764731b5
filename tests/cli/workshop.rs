use serde_json::Value;

use crate::support::{BINARY, Home};

fn statuses(json: &str) -> Vec<String> {
    let json: Value = serde_json::from_str(json).unwrap();
    let stages = json["stages"].as_array().unwrap().iter();
    stages
        .map(|stage| {
            format!("{} {}", stage["id"].as_str().unwrap(), stage["status"].as_str().unwrap())
        })
        .collect()
}

#[test]
fn a_server_in_any_language_is_checked_up_to_its_first_failure_and_progress_is_kept() {
    let home = Home::new();
    let json =
        home.exits(1, &["workshop", "check", "--format", "json", "--", BINARY, "serve", "memory"]);
    let statuses = statuses(&json);
    assert_eq!(
        statuses[..5],
        [
            "hello passed",
            "notifications passed",
            "requests passed",
            "list-tools failed",
            "call-tools skipped"
        ]
    );
    assert_eq!(statuses.last().unwrap(), "shutdown skipped");
    assert!(json.contains("`add_note` is not in the list of tools"));

    let progress: Value = serde_json::from_str(&home.ok(&["progress", "export"])).unwrap();
    assert_eq!(progress["workshop"]["requests"]["done"], true);
    assert_eq!(progress["workshop"]["list-tools"]["done"], false);
    assert_eq!(progress["workshop"]["list-tools"]["effort"]["misses"], 1);
    assert_eq!(progress["workshop"].get("call-tools"), None);
}

/// Makes the project `notes`, whose server passes `hello` and needs no Python.
fn make_project(home: &Home) -> String {
    home.ok(&["workshop", "new", "notes"]);
    let manifest = home.read("notes/workshop.toml");
    let mut lines: Vec<&str> = manifest.lines().collect();
    lines.retain(|line| !line.starts_with("command"));
    let command = format!("command = ['{BINARY}', 'serve', 'memory']");
    home.write("notes/workshop.toml", format!("{}\n{command}\n", lines.join("\n")));
    home.path().join("notes").display().to_string()
}

fn gets_progress(home: &Home, folder: &str) -> bool {
    home.ok(&["workshop", "check", "--stage", "hello", folder]);
    let progress: Value = serde_json::from_str(&home.ok(&["progress", "export"])).unwrap();
    progress["workshop"]["hello"]["done"] == true
}

#[test]
fn a_project_counts_for_its_maker_and_for_others_only_once_they_change_its_code() {
    let (student, teacher) = (Home::new(), Home::new());
    let folder = make_project(&student);
    assert!(gets_progress(&student, &folder));
    assert!(!gets_progress(&teacher, &folder));
    student.write("notes/server.log", "started");
    assert!(!gets_progress(&teacher, &folder));
    student.write("notes/server.py", "# mine now");
    assert!(gets_progress(&teacher, &folder));
}

#[test]
fn a_project_of_the_first_release_counts_for_whoever_checks_it() {
    let home = Home::new();
    home.write(
        "old/workshop.toml",
        format!("version = 1\ncommand = ['{BINARY}', 'serve', 'memory']"),
    );
    assert!(gets_progress(&home, "old"));
}

#[test]
fn connect_refuses_an_entry_that_starts_another_projects_server() {
    let home = Home::new();
    let original = std::path::Path::new(&make_project(&home)).join("server.py");
    home.write("copy/workshop.toml", home.read("notes/workshop.toml"));
    home.write("copy/server.py", "");
    let entry = serde_json::json!({ "command": BINARY, "args": [original] });
    home.write("copy/.mcp.json", format!(r#"{{"mcpServers": {{"notes": {entry}}}}}"#));
    let out =
        home.exits(1, &["workshop", "check", "--format", "json", "--stage", "connect", "copy"]);
    assert!(out.contains("which is not this project's"), "{out}");
}

#[test]
fn a_new_project_overwrites_nothing() {
    let home = Home::new();
    home.write("mine/server.py", "precious");
    assert!(home.exits(2, &["workshop", "new", "mine"]).contains("exists already"));
    assert_eq!(home.read("mine/server.py"), "precious");
    assert!(!home.path().join("mine/workshop.toml").exists());
    assert!(
        home.ok(&["workshop", "new", "mine", "--language", "JS"])
            .contains("mcplings workshop mine")
    );
}

#[test]
fn with_no_runtime_it_says_what_to_install() {
    let home = Home::new();
    let run = |args: &[&str]| {
        let output = home.command().env("PATH", home.path()).args(args).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let (status, out) = run(&["workshop", "new", "notes"]);
    assert!(status == 0 && out.contains("Python is not installed"), "{out}");
    let (status, out) = run(&["workshop", "check", "notes"]);
    assert!(status == 1 && out.contains("Python is not installed"), "{out}");
}

#[test]
fn a_manifest_opens_as_the_first_release_wrote_it_and_however_it_is_saved() {
    let home = Home::new();
    let text =
        std::fs::read_to_string(crate::support::fixture("workshop-v1/workshop.toml")).unwrap();
    let text =
        text.replace("\"python3\", \"server.py\"", &format!("'{BINARY}', 'serve', 'memory'"));
    for saved in crate::support::as_saved(&text) {
        home.write("workshop.toml", saved);
        assert!(home.ok(&["workshop", "check", "--stage", "Hello"]).contains("✔ hello"));
    }
    home.write("workshop.toml", "version = 3");
    assert!(home.exits(2, &["workshop", "check"]).contains("newer mcplings"));
}

#[test]
fn connect_starts_the_entry_from_another_folder() {
    let home = Home::new();
    home.write(
        ".mcp.json",
        r#"{"mcpServers": {"notes": {"command": "./server", "env": {"NOTES_DIR": "notes"}}}}"#,
    );
    let check = ["workshop", "check", "--stage", "connect", "--", "unused"];
    assert!(home.exits(1, &check).contains("not an absolute path"));
    home.write(".mcp.json", r#"{"mcpServers": {"notes": {"command": "./server"}}}"#);
    assert!(home.exits(1, &check).contains("A host does not find"));
}

#[cfg(unix)]
#[test]
fn nothing_that_the_server_started_outlives_the_check() {
    let home = Home::new();
    let script = format!("sleep 600 & echo $! > helper; exec '{BINARY}' serve memory");
    home.ok(&["workshop", "check", "--stage", "hello", "--", "sh", "-c", &script]);
    crate::support::wait_until(|| !crate::support::is_running(home.read("helper").trim()));
}
