//! What `doctor` tries after a failure. Each server is a shell script that checks how it was
//! started, and then becomes a teaching server.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::doctor::Listening;
use crate::support::{BINARY, Home, is_running, wait_until};

const NEEDS_ENV_FILE: &str = "[ -f .env ] || { echo 'Error: NOTES_KEY is not set' >&2; exit 1; }";

/// Writes a program that runs `checks` and then serves, and gives its full path.
fn server(home: &Home, name: &str, checks: &str) -> String {
    home.write(name, format!("#!/bin/sh\n{checks}\nexec '{BINARY}' serve memory\n"));
    let path = full(home, name);
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn full(home: &Home, name: &str) -> String {
    home.path().canonicalize().unwrap().join(name).display().to_string()
}

#[track_caller]
fn report(home: &Home, status: i32, args: &[&str]) -> Value {
    let out = home.exits(status, &[&["doctor", "--format", "json"], args].concat());
    serde_json::from_str(&out).unwrap()
}

fn tries(report: &Value) -> Vec<String> {
    let tries = report["tries"].as_array().unwrap().iter();
    tries.map(|one| format!("{} {}", one["change"], one["outcome"]).replace('"', "")).collect()
}

#[test]
fn a_cure_leads_the_report_and_once_makes_no_try() {
    let home = Home::new();
    let program = server(&home, "notes/run", NEEDS_ENV_FILE);
    home.write("notes/.env", "");
    let command = ["--", &program, "--token", "hunter2hunter2"];

    let (status, text, checklist) = home.run(&[&["doctor"], &command[..]].concat(), "");
    assert_eq!(status, 1);
    assert!(text.trim_start().starts_with("✔ It works when started in its own folder"), "{text}");
    assert!(
        checklist.contains("its entry, in which a shell") && text.contains("tried too"),
        "{text}"
    );
    assert!(text.contains(".env file") && !text.contains("hunter2"), "{text}");
    assert!(checklist.contains("○ try        in its own folder"), "{checklist}");
    let cure = &report(&home, 1, &command)["cure"];
    assert_eq!(cure["command"], json!([program, "--token", "***"]));
    assert_eq!(cure["cwd"], full(&home, "notes"));

    let once = report(&home, 1, &[&["--once"], &command[..]].concat());
    assert_eq!((&once["cure"], tries(&once)), (&Value::Null, vec![]));
}

#[test]
fn a_fault_behind_the_first_is_cured_too() {
    let home = Home::new();
    let usage = "[ \"$1\" = serve ] || { echo 'usage: run {wipe,serve}'; exit 2; }";
    let program = server(&home, "My notes/run", &format!("{usage}\n{NEEDS_ENV_FILE}"));
    home.write("My notes/.env", "");
    let (start, end) = program.split_once(' ').unwrap();
    let report = report(&home, 1, &["--", start, end]);
    assert_eq!(report["cure"]["command"], json!([program, "serve"]), "{report:#}");
    let causes: Vec<&Value> =
        report["findings"].as_array().unwrap().iter().map(|finding| &finding["cause"]).collect();
    assert_eq!(causes, ["path-split-at-space", "prints-usage", "needs-own-folder"]);
}

#[test]
fn a_python_server_gets_its_own_environment_and_is_run_as_a_module() {
    let home = Home::new();
    let fail = |error: &str| format!("{{ echo \"{error}\" >&2; exit 1; }}");
    let system = server(&home, "bin/python3", &fail("ModuleNotFoundError: No module named 'mcp'"));
    let relative = fail("ImportError: attempted relative import with no known parent package");
    let checks = format!("[ \"$2$PYTHONDONTWRITEBYTECODE\" = notes.main1 ] || {relative}");
    let own = server(&home, "project/.venv/bin/python", &checks);
    home.write("project/notes/__init__.py", "");
    home.write("project/notes/main.py", "");
    let cure = &report(&home, 1, &["--", &system, &full(&home, "project/notes/main.py")])["cure"];
    assert_eq!(cure["command"], json!([own, "-m", "notes.main"]));
    assert_eq!(cure["cwd"], full(&home, "project"));
}

#[test]
fn a_program_is_found_where_its_installer_puts_it_or_behind_a_tilde_or_a_link() {
    let home = Home::new();
    let program = server(&home, ".local/bin/notes-mcp", "[ -L \"$0\" ] && exit");
    std::os::unix::fs::symlink(&program, home.path().join("link")).unwrap();
    for given in ["notes-mcp", "~/.local/bin/notes-mcp", "./link"] {
        let report = report(&home, 1, &["--", given]);
        let cured = report["cure"]["command"][0].as_str().unwrap_or_default();
        assert!(cured.starts_with('/') && cured.ends_with("/.local/bin/notes-mcp"), "{report:#}");
    }
}

#[test]
fn a_try_that_does_not_help_is_listed_and_rules_its_cause_out() {
    let home = Home::new();
    let error = "FileNotFoundError: [Errno 2] No such file or directory: 'data/a.json'";
    let program = server(&home, "notes/run", &format!("echo \"{error}\" >&2; exit 1"));
    let once = report(&home, 1, &["--once", "--", &program]);
    assert_eq!(once["findings"][0]["cause"], "relative-file-not-found");
    let tried = report(&home, 1, &["--", &program]);
    assert_eq!(tries(&tried), ["own-folder same-failure"]);
    assert_eq!(tried["findings"][0]["cause"], "file-not-in-own-folder");
}

#[test]
fn no_try_installs_or_runs_another_word_that_the_server_printed() {
    let home = Home::new();
    let log = format!("echo \"$*\" >>'{}'", full(&home, "log"));
    let usage = "printf 'Commands:\\n  setup  Set up the server\\n  run  Run the jobs\\n'; exit 2";
    let program = server(&home, "notes/run", &format!("{log}\n{usage}"));
    report(&home, 1, &["--", &program]);
    assert_eq!(home.read("log").trim(), "");

    let program = server(&home, "other/start", &format!("{NEEDS_ENV_FILE}\nnpm install"));
    assert_eq!(tries(&report(&home, 1, &["--", &program])), ["own-folder not-tried"]);
}

#[test]
fn a_server_that_was_tried_is_not_left_running() {
    let home = Home::new();
    let checks = format!("{NEEDS_ENV_FILE}\nsleep 600 &\necho $! >pid");
    let program = server(&home, "notes/run", &checks);
    home.write("notes/.env", "");
    report(&home, 1, &["--", &program]);
    wait_until(|| !is_running(home.read("notes/pid").trim()));
}

#[test]
fn a_slow_start_gets_a_longer_wait_and_is_not_called_a_missing_flush() {
    let home = Home::new();
    let program = server(&home, "slow", "echo loading >&2; sleep 2");
    let report = report(&home, 1, &["--timeout", "0.3", "--", &program]);
    assert!(report["cure"]["timeout"].as_u64().is_some_and(|seconds| seconds > 2), "{report:#}");
    assert_eq!(report["findings"][0]["cause"], "needs-longer-wait");
}

#[test]
fn a_failed_call_gets_no_try() {
    let home = Home::new();
    let crashing = ["--call", "list_tables", "--", BINARY, "serve", "database", "--fault", "crash"];
    assert_eq!(tries(&report(&home, 1, &crashing)), [""; 0]);
}

#[test]
fn a_wrong_path_is_cured_on_the_same_origin() {
    let home = Home::new();
    let listening = Listening::start(&home, &[]);
    let wrong = listening.url.replace("/mcp", "/notes");
    assert_eq!(report(&home, 1, &[&wrong])["cure"]["url"], listening.url);
    assert_eq!(report(&home, 1, &["--once", &wrong])["cure"], Value::Null);
}

#[test]
fn the_entry_of_a_cure_works_in_a_host_that_has_no_cwd() {
    let home = Home::new();
    let program = server(&home, "it's mine/run", NEEDS_ENV_FILE);
    home.write("it's mine/.env", "");
    let file = "claude_desktop_config.json";
    home.write(file, json!({ "mcpServers": { "notes": { "command": program } } }).to_string());
    let by_name = ["--server", "notes", "--config", file];
    home.write(file, report(&home, 1, &by_name)["cure"]["entry"].as_str().unwrap());
    report(&home, 0, &by_name);
}

#[test]
fn thorough_notes_what_a_server_needs_from_the_terminal() {
    let home = Home::new();
    let variable = "[ \"$NOTES_TEAM\" ] || { echo 'Error: set NOTES_TEAM' >&2; exit 1; }";
    server(&home, "run", &format!("{NEEDS_ENV_FILE}\n{variable}"));
    home.write(".env", "");
    let mut command = home.command();
    command.env("NOTES_TEAM", "opensesame");
    let output = command.args(["doctor", "--thorough", "--format", "json", "--", "./run"]);
    let output = output.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && !report.to_string().contains("opensesame"), "{report:#}");
    assert_eq!(report["findings"][0]["rule"], "depends-on-terminal");
    assert_eq!(report["cure"]["env"], json!({ "NOTES_TEAM": "***" }), "{report:#}");
    assert_eq!(report["cure"]["cwd"], full(&home, "").trim_end_matches('/'));

    assert!(home.ok(&["doctor", "--", BINARY, "serve", "memory"]).contains("--thorough"));
}

#[test]
fn a_try_that_could_show_nothing_is_not_made() {
    let home = Home::new();
    let real = server(&home, "npm/cli.js", "exit");
    std::os::unix::fs::symlink(real, home.path().join("npx")).unwrap();
    let locked = server(&home, "notes/run", "echo 'Error: database is locked' >&2; exit 1");
    for program in [full(&home, "npx"), locked] {
        assert_eq!(tries(&report(&home, 1, &["--", &program, "notes"])), [""; 0], "{program}");
    }
}

#[test]
fn a_url_given_as_the_command_is_reached_and_its_mistake_is_said_once() {
    let home = Home::new();
    let listening = Listening::start(&home, &[]);
    let entry = json!({ "command": listening.url.replace("/mcp", "/notes") });
    home.write(".mcp.json", json!({ "mcpServers": { "notes": entry } }).to_string());
    let by_name = ["--server", "notes", "--config", ".mcp.json"];
    assert_eq!(report(&home, 1, &by_name)["cure"]["url"], listening.url);
    let (_, text, remarks) = home.run(&[&["doctor", "--once"], &by_name[..]].concat(), "");
    assert_eq!((text + &remarks).matches("A URL is given").count(), 1);
}

#[test]
fn a_call_with_no_reply_is_followed_by_a_ping_and_is_not_repeated() {
    let script = r#"
        reply() { printf '{"jsonrpc":"2.0","id":%s,"result":{%s}}\n' "$1" "$2"; }
        info='"protocolVersion":"2025-11-25","serverInfo":{"name":"a","version":"1"}'
        while read -r line; do
            case $line in
            *'"initialize"'*) reply 1 "$info"',"capabilities":{"tools":{}}';;
            *tools/list*) reply 2 '"tools":[{"name":"go","inputSchema":{"type":"object"}}]';;
            *tools/call*) echo call >>calls;;
            *'"ping"'*) eval "$0";;
            esac
        done"#;
    for (on_ping, cause) in [("reply 4", "tool-slow-or-stuck"), (":", "tool-blocks-server")] {
        let home = Home::new();
        let options = ["--protocol", "2025-11-25", "--timeout", "2", "--call", "go", "--"];
        let report = report(&home, 1, &[&options[..], &["sh", "-c", script, on_ping]].concat());
        assert_eq!(report["findings"][0]["cause"], cause, "{report:#}");
        assert_eq!(home.read("calls"), "call\n");
    }
}
