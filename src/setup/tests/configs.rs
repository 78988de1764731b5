use std::path::Path;

use serde_json::{Value, json};

use crate::setup::find::Found;
use crate::setup::folders::{UserFolders, real_path};
use crate::setup::inventory::Setup;
use crate::setup::reader::Reader;

const DESKTOP: &str = "claude_desktop_config.json";

pub fn read(files: &[(&str, &str)]) -> Setup {
    let mut reader = Reader::default();
    for (name, text) in files {
        reader.read(Path::new(name), text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    }
    reader.finish()
}

pub fn with_entry(entry: &str) -> String {
    format!(r#"{{"mcpServers": {{"a": {entry}}}}}"#)
}

#[test]
fn one_name_in_two_hosts_is_two_servers_unless_the_command_or_url_is_the_same() {
    let one = with_entry(r#"{"command": "one"}"#);
    let two = with_entry(r#"{"command": "two"}"#);
    let remote = with_entry(r#"{"url": "https://example.com/mcp"}"#);
    let targets = |files: &[(&str, &str)]| -> Vec<String> {
        read(files).servers.into_iter().map(|server| server.target).collect()
    };
    assert_eq!(targets(&[(".mcp.json", &one), (DESKTOP, &two)]), ["one", "two"]);
    assert_eq!(targets(&[(DESKTOP, &two), (".mcp.json", &one)]), ["two", "one"]);
    assert_eq!(
        targets(&[(".mcp.json", &one), (".cursor/mcp.json", &remote), (DESKTOP, &one)]),
        ["one", "https://example.com/mcp"]
    );
    assert_eq!(targets(&[("list.txt", "a: one - ✔ Connected"), (DESKTOP, &two)]), ["one", "two"]);
    assert_eq!(targets(&[(".mcp.json", &one), (DESKTOP, &one)]), ["one"]);
    assert_eq!(targets(&[(DESKTOP, &one), (DESKTOP, &two)]), ["two"]);
}

#[test]
fn a_healthy_config_of_each_host_is_read_without_a_warning() {
    for (file, host, text) in [
        (
            ".mcp.json",
            "Claude Code",
            r#"{"mcpServers": {"a": {"command": "x", "args": ["y"], "env": {"K": "${K:-1}"}}}}"#,
        ),
        (
            DESKTOP,
            "Claude Desktop",
            r#"{"preferences": {}, "mcpServers": {"a": {"command": "x", "args": ["y"]}}}"#,
        ),
        (
            ".vscode/mcp.json",
            "VS Code",
            "// Note: /etc/hosts\n{\"servers\": {\"a\": {\"command\": \"x\", \"args\": [\"y\"], \
             \"env\": {\"K\": \"${input:k}\"}},}}",
        ),
        (".cursor/mcp.json", "Cursor", r#"{"mcpServers": {"a": {"command": "x y"}}}"#),
        (
            ".codeium/windsurf/mcp_config.json",
            "Windsurf",
            r#"{"mcpServers": {"a": {"command": "x", "args": ["y"]}}}"#,
        ),
        (
            ".gemini/settings.json",
            "Gemini CLI",
            r#"{/* c */ "mcp": {"allowed": ["a"]}, "mcpServers": {"a": {"command": "x", "args": ["y"]}}}"#,
        ),
        (
            ".codex/config.toml",
            "Codex",
            "[mcp_servers.a]\ncommand = 'x'\nargs = ['y']\nenv_vars = ['K']",
        ),
        ("-", "Codex", "Mine:\n```toml\n[mcp_servers.a]\ncommand = 'x'\nargs = ['y']\n```\nThanks"),
        (
            "zed/settings.json",
            "Zed",
            r#"{"context_servers": {"a": {"command": {"path": "x", "args": ["y"]}}, "b": {"settings": {}}}}"#,
        ),
        (
            "opencode.json",
            "OpenCode",
            r#"{"mcp": {"a": {"type": "local", "command": ["x", "y"], "environment": {"K": "{env:K}"}}}}"#,
        ),
    ] {
        let setup = read(&[(file, text)]);
        assert_eq!(setup.warnings, [""; 0], "{file}");
        assert_eq!((setup.host, setup.servers[0].target.as_str()), (Some(host), "x y"), "{file}");
    }
}

#[test]
fn what_a_host_will_not_forgive_in_a_file_is_named() {
    let one = with_entry(r#"{"command": "x"}"#);
    for (file, text, complaint) in [
        (".vscode/mcp.json", one.as_str(), "the key is \"servers\""),
        (".mcp.json", &one.replace("mcpServers", "servers"), "the key is \"mcpServers\""),
        (DESKTOP, &one.replace("mcpServers", "mcpServer"), "the key is \"mcpServers\""),
        (DESKTOP, r#"{"a": {"command": "x"}}"#, "not inside \"mcpServers\""),
        (DESKTOP, &format!("{one}\n{one}"), "a second object"),
        (DESKTOP, &format!("// mine\n{one}"), "not valid JSON"),
        (
            ".vscode/mcp.json",
            r#"{"servers": {"a": {"command": "x" "args": []}}}"#,
            "not valid JSON",
        ),
        (".codex/config.toml", "[mcp.servers.a]\ncommand = 'x'", "[mcp_servers.NAME]"),
        (".codex/config.toml", "[mcp_servers.a]\ncommand = 'x'\ndisabled = true", "no such key"),
        (
            ".codex/config.toml",
            "[mcp_servers.a]\nurl = 'http://a'\nbearer_token_env_var = 'a.b'",
            "the name of",
        ),
        (".claude/mcp.json", &one, "does not read"),
        ("opencode.json", r#"{"mcp": {"a": {"type": "local", "command": "x"}}}"#, "one array"),
    ] {
        let warnings = read(&[(file, text)]).warnings;
        assert!(warnings.concat().contains(complaint), "{text}: {warnings:?}");
    }
}

#[test]
fn what_a_host_will_not_forgive_in_an_entry_is_named() {
    for (file, entry, complaint) in [
        (DESKTOP, r#"{"url": "https://a.example/mcp"}"#, "mcp-remote"),
        (DESKTOP, r#"{"command": "node", "args": ["build/index.js"]}"#, "absolute path"),
        (DESKTOP, r#"{"command": "uv", "args": ["run", "a.py"]}"#, "absolute path"),
        (DESKTOP, r#"{"command": "x", "cwd": "/srv"}"#, "\"cwd\""),
        (DESKTOP, r#"{"command": "x", "env": {"K": "${K}"}}"#, "`${K}`"),
        (".mcp.json", r#"{"comand": "x"}"#, "the key is \"command\""),
        (".mcp.json", r#"{"command": "x", "environment": {}}"#, "the key is \"env\""),
        (".mcp.json", r#"{"command": "x", "env": {"PORT": 1}}"#, "without quotes"),
        (".mcp.json", r#"{"command": "x", "disabled": true}"#, "no such key"),
        (".mcp.json", r#"{"command": "x", "args": ["${workspaceFolder}"]}"#, "does not fill in"),
        (".mcp.json", r#"{"type": "streamableHttp", "url": "https://a.example"}"#, "does not know"),
        ("-", r#"{"command": "docker", "args": ["run", "-i", "x"], "env": {"K": "1"}}"#, "`-e K`"),
        ("-", r#"{"url": "localhost:8008/mcp"}"#, "scheme"),
        (".gemini/settings.json", r#"{"httpUrl ": "http://a"}"#, "\"httpUrl \""),
        ("-", r#"{"command": "npx -y x"}"#, "`args`"),
        ("-", r#"{"command": "npx", "args": true}"#, "not an array"),
    ] {
        let warnings = read(&[(file, &with_entry(entry))]).warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(complaint), "{entry}: {warnings:?}");
    }
}

#[test]
fn broken_toml_is_refused_without_being_quoted() {
    let text = "[mcp_servers.a]\ncommand = hunter two";
    let error = Reader::default().read(Path::new("-"), text).unwrap_err().to_string();
    assert!(error.contains("line 2") && !error.contains("hunter"), "{error}");
}

#[test]
fn the_lists_and_a_managed_config_decide_what_may_start() {
    let servers = json!({ "mcpServers": {
        "local": { "command": "x", "args": ["y"] },
        "remote": { "type": "http", "url": "https://a.example/mcp" },
    } });
    let may_start = |file: &str, rules: Value| {
        let setup = read(&[(".claude.json", &servers.to_string()), (file, &rules.to_string())]);
        [setup.servers[0].launch.is_ok(), setup.servers[1].launch.is_ok()]
    };
    let denied = |entry| may_start("settings.json", json!({ "deniedMcpServers": [entry] }));
    let allowed = |list| may_start("settings.json", json!({ "allowedMcpServers": list }));
    assert_eq!(denied(json!({ "serverCommand": ["x", "y"] })), [false, true]);
    assert_eq!(denied(json!({ "serverCommand": ["x"] })), [true, true]);
    assert_eq!(denied(json!({ "serverUrl": "https://*.example" })), [true, false]);
    assert_eq!(allowed(json!([])), [false, false]);
    let names_and_a_command =
        json!([{ "serverName": "local" }, { "serverName": "remote" }, { "serverCommand": ["z"] }]);
    assert_eq!(allowed(names_and_a_command), [false, true]);
    assert_eq!(may_start("managed-mcp.json", json!({ "mcpServers": {} })), [false, false]);
    let lock = json!({ "strictPluginOnlyCustomization": ["mcp"] });
    assert_eq!(may_start("managed-settings.json", lock), [false, false]);
}

#[test]
fn a_subfolder_has_its_repositorys_servers_and_the_users_approvals() {
    let folder = tempfile::tempdir().unwrap();
    let home = real_path(folder.path());
    let write = |name: &str, text: String| {
        std::fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
        std::fs::write(home.join(name), text).unwrap();
    };
    let servers = |command: &str, names: &[&str]| {
        let entries = names.iter().map(|name| (*name, json!({ "command": command })));
        json!({ "mcpServers": Value::from_iter(entries) })
    };
    write("shop/.git/HEAD", String::new());
    write("shop/.mcp.json", servers("root", &["both", "waiting"]).to_string());
    write("shop/src/.mcp.json", servers("near", &["both"]).to_string());
    let projects = json!({ home.join("shop").to_str().unwrap(): servers("local", &["mine"]) });
    write(".claude.json", json!({ "projects": projects }).to_string());
    write(".claude/settings.json", json!({ "enabledMcpjsonServers": ["both"] }).to_string());
    let startable = || {
        let mut reader = Reader::for_project(home.join("shop/src"), false);
        let user = UserFolders { home: Some(home.clone()), ..UserFolders::default() };
        reader.read_found(&Found::search(&home.join("shop/src"), user));
        let servers = reader.finish().servers.into_iter();
        Vec::from_iter(servers.filter(|one| one.launch.is_ok()).map(|one| one.target))
    };
    assert_eq!(startable(), ["near", "local"]);
    write("shop/.claude/settings.json", r#"{"deniedMcpServers": ["#.to_owned());
    assert_eq!(startable(), [""; 0]);
}
