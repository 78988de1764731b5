//! The host workshop, on a host that is this test program itself.

mod host;

use serde_json::Value;

use crate::support::{BINARY, Home};

/// This is no test. The check starts it as the learner's program, and only then has it a config.
#[test]
#[ignore = "the other tests start it as a host"]
fn be_a_host() {
    if std::env::var_os(host::MISTAKE).is_some() {
        host::run();
    }
}

/// What `workshop check` prints for the host that makes this mistake, and its exit status.
fn check(home: &Home, mistake: &str, options: &[&str]) -> (i32, String) {
    let mut command = home.command();
    command.env(host::MISTAKE, mistake).args(["workshop", "check", "--host"]).args(options);
    command.arg("--").arg(std::env::current_exe().unwrap());
    command.args(["--exact", "host_workshop::be_a_host", "--ignored", "--nocapture"]);
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_right_host_passes_every_stage_and_is_pointed_at_the_learners_own_server() {
    let home = Home::new();
    home.ok(&["workshop", "new", "notes"]);
    let (status, text) = check(&home, "none", &[]);
    assert_eq!((status, text.matches(" host-").count()), (0, 12), "{text}");
    assert!(!text.contains('•'), "{text}");
    assert!(text.contains("Now give it your own server") && text.contains("mcp-config"), "{text}");
}

#[test]
fn each_mistake_fails_its_stage_with_its_own_sentence() {
    let home = Home::new();
    for (mistake, stage, words) in [
        ("no-args", "host-launch", "without its `args`"),
        ("no-initialized", "host-launch", "no `notifications/initialized`"),
        ("string", "host-call", "as a string"),
        ("next-line", "host-match", "not always the reply"),
        ("full-stderr", "host-match", "its stderr is full"),
        ("one-page", "host-pages", "20 of the 45"),
        ("no-schema", "host-model", "`parameters`"),
        ("no-own-message", "host-loop", "not its own message"),
        ("26-rounds", "host-loop", "more than 25 times"),
        ("first-server", "host-route", "went to"),
        ("no-consent", "host-consent", "without the user's permission"),
        ("no-timeout", "host-survive", "`MCP_TIMEOUT_MS`"),
        ("no-shutdown", "host-shutdown", "left a server running"),
    ] {
        let (status, text) = check(&home, mistake, &["--stage", stage, "--format", "json"]);
        assert!(status == 1 && text.contains(words), "{mistake}: {text}");
    }
}

#[test]
fn what_no_stage_asks_for_gets_only_a_remark() {
    let home = Home::new();
    for (mistake, stage, words) in [
        ("no-catch", "host-errors", "/call nope {}"),
        ("no-catch", "host-model", "HTTP 404"),
        ("no-arguments", "host-consent", "does not show the call's arguments"),
    ] {
        let (status, text) = check(&home, mistake, &["--stage", stage, "--format", "json"]);
        assert!(status == 0 && text.contains(words), "{stage}: {text}");
    }
}

#[test]
fn a_host_project_is_of_its_own_series_and_is_no_server() {
    let home = Home::new();
    home.ok(&["workshop", "new", "mine", "--host", "--language", "javascript"]);
    assert!(home.read("mine/workshop.toml").contains("series = \"host\""));
    assert!(home.exits(2, &["workshop", "check", "--own", "mine"]).contains("other stages"));
    assert!(home.exits(2, &["workshop", "mcp-config", "mine"]).contains("not a server"));
}

#[test]
fn the_config_for_a_host_has_every_field_and_works_from_any_folder() {
    let home = Home::new();
    home.write("shop.toml", "");
    home.ok(&["workshop", "mcp-config", "-o", "servers.json", "--", BINARY, "shop.toml", "a@1.0"]);
    let config: Value = serde_json::from_str(&home.read("servers.json")).unwrap();
    let entry = &config["mcpServers"]["shop"];
    let file = std::path::Path::new(entry["args"][0].as_str().unwrap());
    assert!(file.is_absolute() && file.is_file(), "{entry}");
    assert_eq!(entry["args"][1], "a@1.0");
    assert!(entry["env"].is_object() && entry["allow"].is_array(), "{entry}");
}
