//! The mistakes in one entry. Each mistake completes the sentence "the entry …".
//!
//! Mistakes that show in the command or the URL alone are in the catalogue of causes.

use std::path::Path;

use serde_json::Value;

use super::document::members;
use super::entry_keys::{key_without_effect, misplaced_setting, wrong_key, wrong_setting_name};
use super::entry_variables::{
    foreign_variable, value_as_variable_name, variable_kept_from_container,
};
use super::launch::{is_entry, stated_transport};
use crate::mcp::trace::program_name;
use crate::setup::hosts::{HostApp, HostEnvironment, HostProfile, OffSwitch, profile_of};
use crate::setup::server::{ConfiguredTransport, Launch};

/// Keys of an entry whose objects may have a `url` or `command` without being a server.
const NESTED_KEYS: [&str; 9] = [
    "env",
    "environment",
    "headers",
    "http_headers",
    "oauth",
    "auth",
    "transport",
    "settings",
    "_meta",
];

pub fn all(json: &Value, launch: &Launch, host: Option<HostApp>) -> Vec<String> {
    let mut mistakes = Vec::new();
    for (key, inner) in members(json) {
        if !NESTED_KEYS.contains(&key.as_str()) && is_entry(inner) {
            let mistake =
                "has another server inside it, which is left out: is a closing brace misplaced?";
            mistakes.push(mistake.to_owned());
            break;
        }
    }
    mistakes.extend(wrong_key(json, host));
    mistakes.extend(wrong_value(json, host));
    mistakes.extend(ignored_off_switch(json, host));
    mistakes.extend(misplaced_setting(json, launch, host));
    mistakes.extend(key_without_effect(json, launch, host));
    mistakes.extend(wrong_setting_name(launch));
    if profile_of(host).types.is_empty() {
        mistakes.extend(doubtful_type(json, launch));
    }
    if let Some(host) = host {
        mistakes.extend(wrong_transport(json, launch, host));
        mistakes.extend(relative_path(launch, host.profile()));
    }
    // The other mistake quotes the variable, which must not happen to a secret.
    let secret = value_as_variable_name(launch);
    mistakes.extend(secret.or_else(|| foreign_variable(launch, host?.profile())));
    mistakes.extend(variable_kept_from_container(launch));
    mistakes
}

/// The mistake for which a known host does not load the entry.
pub fn fatal(json: &Value, launch: &Launch, host: Option<HostApp>) -> Option<String> {
    let known = host?;
    let has_no_url = matches!(launch, Launch::Url { .. })
        && known.profile().url_keys.iter().all(|key| json.get(key).is_none());
    let unread_url = if has_no_url { wrong_key(json, host) } else { None };
    wrong_value(json, host)
        .or(wrong_transport(json, launch, known))
        .or(unread_url)
        .or(value_as_variable_name(launch))
}

fn wrong_value(json: &Value, host: Option<HostApp>) -> Option<String> {
    let profile = profile_of(host);
    let name = profile.name;
    if host == Some(HostApp::OpenCode) {
        if json["command"].is_string() || json.get("args").is_some() {
            return Some(
                "needs the program and its arguments in one array, \"command\"".to_owned(),
            );
        }
    } else if host.is_some() && json["command"].is_array() {
        return Some(format!(
            "has \"command\" as an array, where {name} expects the program, and the rest in \"args\""
        ));
    }
    if json["command"].as_str().is_some_and(|command| command.trim().is_empty())
        && json.get("url").is_none()
    {
        return Some(
            "has an empty \"command\": give the program that starts the server".to_owned(),
        );
    }
    if host == Some(HostApp::Codex) && json["env_vars"].is_object() {
        return Some(
            "has values in \"env_vars\", which is a list of names: put them in \"env\"".to_owned(),
        );
    }
    if json["args"].is_string() {
        return Some(format!("has \"args\" as a string, where {name} expects an array"));
    }
    if !json["args"].is_array() && !json["args"].is_null() {
        return Some(format!("has \"args\" that is not an array, though {name} expects one"));
    }
    for key in [profile.env_key, profile.headers_key] {
        if !json[key].is_object() && !json[key].is_null() {
            return Some(format!("has a \"{key}\" that is not an object of names and values"));
        }
        if profile.wants_strings && members(&json[key]).any(|(_, value)| !value.is_string()) {
            return Some(format!("has a value in \"{key}\" without quotes, which {name} refuses"));
        }
    }
    let mut args = json["args"].as_array().into_iter().flatten();
    if profile.wants_strings && args.any(|arg| !arg.is_string()) {
        return Some(format!("has a value in \"args\" without quotes, which {name} refuses"));
    }
    None
}

/// A key that marks the server as off, and that this host does not read.
pub fn ignored_off_switch(json: &Value, host: Option<HostApp>) -> Option<String> {
    let profile = profile_of(host);
    let is_disabled = json["disabled"] == true;
    let is_not_enabled = json["enabled"] == false;
    let instead = match profile.off_switch {
        OffSwitch::Enabled if is_disabled && !is_not_enabled => "set \"enabled\" to false",
        OffSwitch::Disabled if is_not_enabled && !is_disabled => "set \"disabled\" to true",
        OffSwitch::Elsewhere(instead) if is_disabled || is_not_enabled => instead,
        _ => return None,
    };
    Some(format!("is marked as off, but {} has no such key: {instead}", profile.name))
}

fn wrong_transport(json: &Value, launch: &Launch, host: HostApp) -> Option<String> {
    let HostProfile { name, types, .. } = host.profile();
    let is_remote = matches!(launch, Launch::Url { .. });
    if is_remote && host == HostApp::ClaudeDesktop {
        return Some(
            "has a URL, but Claude Desktop's file takes only commands: \
             add it as a connector in the settings, or start it through mcp-remote"
                .to_owned(),
        );
    }
    if types.is_empty() {
        return None;
    }
    let Some(stated) = json["type"].as_str() else {
        return match host {
            HostApp::OpenCode => {
                Some("has no \"type\": give it \"local\" or \"remote\"".to_owned())
            }
            _ if is_remote => Some(format!("has a \"url\" but no \"type\", so {name} skips it")),
            _ => None,
        };
    };
    if !types.contains(&stated) {
        let types = types.join(", ");
        return Some(format!("has a \"type\" that {name} does not know: it takes {types}"));
    }
    let says_remote =
        stated != "local" && stated_transport(json) != Some(ConfiguredTransport::Stdio);
    missing_for_type(stated, says_remote, launch)
}

/// A `type` that cannot be right, under a host whose list of types is not known.
fn doubtful_type(json: &Value, launch: &Launch) -> Option<String> {
    let written = json["type"].as_str().filter(|written| written.len() <= 32)?;
    let Some(stated) = ConfiguredTransport::named(written) else {
        let is_near = |known: &&str| strsim::damerau_levenshtein(written, known) <= 1;
        let meant = ["stdio", "http", "sse", "streamable-http"].into_iter().find(is_near)?;
        return Some(format!(
            "has the \"type\" \"{written}\", which is misspelt: write \"{meant}\""
        ));
    };
    missing_for_type(written, stated != ConfiguredTransport::Stdio, launch)
}

fn missing_for_type(stated: &str, says_remote: bool, launch: &Launch) -> Option<String> {
    if says_remote == matches!(launch, Launch::Url { .. }) {
        return None;
    }
    let needed = if says_remote { "url" } else { "command" };
    Some(format!("has the \"type\" {stated}, which needs a \"{needed}\""))
}

/// A relative path to the program or script, for a host that starts servers in no project folder.
fn relative_path(launch: &Launch, profile: &HostProfile) -> Option<String> {
    let Launch::Command { words, .. } = launch else { return None };
    if profile.environment != HostEnvironment::Desktop {
        return None;
    }
    let program = words.first()?;
    let name = program_name(program);
    let is_uv_run = name == "uv" && words.get(1).is_some_and(|word| word == "run");
    let script = words.get(if is_uv_run { 2 } else { 1 }).map_or("", String::as_str);
    let is_interpreter = is_uv_run || name == "node" || name == "python";
    let is_script = Path::new(script)
        .extension()
        .is_some_and(|extension| ["js", "mjs", "cjs", "ts", "py"].iter().any(|e| extension == *e));
    let is_relative = !script.starts_with(['/', '\\', '~', '$', '%', '-']) && !script.contains(':');
    if program.starts_with('.') || is_interpreter && is_script && is_relative {
        let name = profile.name;
        return Some(format!(
            "has a relative path, but {name} does not start it in your folder: write the absolute path"
        ));
    }
    None
}
