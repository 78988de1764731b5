//! Entries that are judged by their shape alone.

use serde_json::{Value, json};

use super::configs::{read, with_entry};

fn warnings(file: &str, entry: &Value) -> String {
    read(&[(file, &with_entry(&entry.to_string()))]).warnings.join("\n")
}

fn of_command(words: &[&str]) -> String {
    warnings(".mcp.json", &json!({ "command": words[0], "args": words[1..] }))
}

#[test]
fn a_command_that_is_cut_into_the_wrong_words_is_named() {
    for (words, complaint) in [
        (&["uv", "run server.py"][..], "joined into one"),
        (&["uv", "--directory", "/srv", "run server.py"], "joined into one"),
        (&["npx", "-y", "@acme/files /srv"], "joined into one"),
        (&["npx", "mcp-remote https://a.example/mcp"], "joined into one"),
        (&["node", "/srv/a.js --stdio"], "joined into one"),
        (&["python3", "/srv/a.py stdio"], "joined into one"),
        (&["docker", "run -i --rm acme/notes"], "joined into one"),
        (&["bash", "npx notes"], "joined into one"),
        (&["notes", "serve --stdio"], "joined into one"),
        (&["/usr/bin/python3 server.py"], "arguments inside it"),
        (
            &[r"C:\Program Files\nodejs\node.exe C:\a.js"],
            r"just `C:\Program Files\nodejs\node.exe`",
        ),
        (&["bash", "-c", "npx", "-y", "notes"], "runs only `npx`"),
        (&["stdio", "npx", "notes"], "name of a transport"),
        (&["-y", "notes"], "The option `-y`"),
        (&["--", "npx", "notes"], "The option `--`"),
        (&["localhost:8000/mcp"], "A URL is given"),
        (&["node", "node", "/srv/a.js"], "named twice"),
        (&["npx "], "spaces or quotation marks"),
        (&["node", "\"/srv/My Notes/a.js\""], "spaces or quotation marks"),
        (&["npx", "mcp-remote", "localhost:3000/mcp"], "scheme"),
        (&["claude", "mcp", "add", "notes"], "adds a server"),
        (&["docker", "run", "-i", "-e", "9f8e7d6c5b4a39281706f5e4d3c2b1a0", "x"], "a secret where"),
        (&[""], "empty"),
    ] {
        let said = of_command(words);
        assert!(said.contains(complaint), "{words:?}: {said}");
    }
}

#[test]
fn a_right_command_raises_nothing() {
    for words in [
        &["/Users/me/My Tools/node", "/Users/me/node.js work/My Server - old/a.js"][..],
        &[r"C:\Program Files\nodejs\npx.cmd", "-y", "@acme/files", r"D:\My Files"],
        &["uv", "--directory", "/srv/My Notes", "run", "my server.py"],
        &["npx", "tsx", "/srv/My Notes/a.ts", "Two words"],
        &["sh", "-c", "cd /srv && node a.js --stdio"],
        &["sh", "-c", "exec node \"$0\"", "/srv/a.js"],
        &["cmd", "/c", "npx -y notes"],
        &["powershell", "-Command", "node a.js --stdio"],
        &["wsl.exe", "-d", "Ubuntu", "bash", "-lc", "node /srv/a.js --stdio"],
        &["ssh", "me@box", "/srv/notes --stdio"],
        &["docker", "run", "-i", "-v", "/srv/My Notes:/data", "-e", "A=b c", "acme/notes"],
        &["docker", "exec", "-i", "notes", "sh", "-c", "node a.js --stdio"],
        &["npx", "-y", "supergateway", "--stdio", "npx -y notes --root /srv"],
        &["npx", "mcp-remote", "https://a.example/mcp", "--header", "X-Team: ${TEAM}"],
        &["npx", "browser", "--browser-args", "--no-sandbox --disable-gpu"],
        &["node", "-e", "require('notes') -x"],
        &["${HOME}/My Tools/notes", "{\"a\": \"b --c\"}"],
        &["./notes.d/mcp"],
    ] {
        assert_eq!(of_command(words), "", "{words:?}");
    }
}

#[test]
fn a_wrong_url_key_or_name_is_named_and_no_secret_is_shown() {
    let secret = "9f8e7d6c5b4a39281706f5e4d3c2b1a0";
    let url = "https://a.example/mcp";
    for (entry, complaint) in [
        (json!({ "url": "a.example/mcp" }), "scheme"),
        (json!({ "url": "htps://a.example/mcp" }), "scheme"),
        (json!({ "url": "npx -y notes" }), "as `command`"),
        (json!({ "uri": url }), "the key is \"url\""),
        (json!({ "url": url, "header": {} }), "the key is \"headers\""),
        (json!({ "url": url, "headers": { "Authorisation": secret } }), "\"Authorization\""),
        (json!({ "url": url, "Authorization": secret }), "into \"headers\""),
        (json!({ "url": url, "env": { "TOKEN": secret } }), "does not reach"),
        (json!({ "url": url, "type": "stdio" }), "needs a \"command\""),
        (json!({ "command": "x", "type": "stido" }), "write \"stdio\""),
        (json!({ "command": "x", "API_KEY": secret }), "into \"env\""),
        (json!({ "command": "x", "env": { "A=b": "" } }), "in its name"),
        (json!({ "command": "x", "env": { "K": format!("${{{secret}}}") } }), "name of a variable"),
    ] {
        let said = warnings(".cursor/mcp.json", &entry);
        assert!(said.contains(complaint) && !said.contains(secret), "{entry}: {said}");
    }
    for (keys, complaint) in [
        ("command = 'x'\nenv_vars = ['K=1']", "only the name"),
        ("command = 'x'\nstartup_timeout = 60", "\"startup_timeout_sec\""),
        ("url = 'https://a.example'\nbearer_token = 'x'", "\"bearer_token_env_var\""),
    ] {
        let said = read(&[(".codex/config.toml", &format!("[mcp_servers.a]\n{keys}"))]).warnings;
        assert!(said.concat().contains(complaint), "{keys}: {said:?}");
    }
    assert_eq!(warnings(".cursor/mcp.json", &json!({ "url": "${env:BASE}/mcp" })), "");
}

#[test]
fn a_file_that_its_host_does_not_read_is_named() {
    let entry = json!({ "command": "x" });
    for (file, host) in [
        (".claude/mcp_servers.json", "Claude Code"),
        (".cursor/settings.json", "Cursor"),
        (".gemini/mcp.json", "Gemini CLI"),
        (".codex/config.json", "Codex"),
        (".vscode/.mcp.json", "VS Code"),
        ("claude_desktop_config.json.txt", "Claude Desktop"),
    ] {
        let said = warnings(file, &entry);
        assert!(said.contains(&format!("{host} does not read")) && !said.contains('\n'), "{said}");
    }
    for file in ["mcp.json", "claude/servers.json", ".claude/.claude.json", ".cursor/mcp.json"] {
        assert_eq!(warnings(file, &entry), "", "{file}");
    }
}
