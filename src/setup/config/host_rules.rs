//! Whether a host other than Claude Code would start a server, by its settings outside the entry.

use std::path::PathBuf;

use serde_json::Value;

use super::layers::{ConfigLayers, Layer};
use super::trust::FolderTrust;
use crate::setup::hosts::HostApp;
use crate::setup::server::{GeminiEnvironment, Launch, ServerStatus, SetupServer};

/// Marks a `server` that was read from the layer `own` with what its host would do with it.
pub fn apply(layers: &ConfigLayers, own: &Layer, server: &mut SetupServer) {
    let host = layers.host;
    if matches!(host, HostApp::Codex | HostApp::GeminiCli | HostApp::OpenCode) {
        server.origin.host_folder = Some(layers.folder.clone());
    }
    if host == HostApp::GeminiCli {
        server.origin.gemini = gemini_environment(layers);
    }
    if server.status == ServerStatus::Disabled {
        return;
    }
    if let Some(why) = why_blocked(layers, server) {
        server.status = ServerStatus::Disabled;
        server.reason = Some(why.to_owned());
        server.launch = Err(why);
    } else if let Some((status, why)) = why_untrusted(layers, own) {
        // A file that the user named may be a copy from another machine, so it gets no status.
        if server.origin.is_found {
            server.status = status;
            server.reason = Some(why.to_owned());
        }
        server.launch = Err(why);
    } else if layers.is_incomplete() {
        server.launch = Err("a file of its host that may change or block it cannot be read");
    } else if server.origin.is_found && own.project.is_some() && host.profile().hides_approvals {
        server.origin.doubt = Some(
            "it came with the project, and mcplings cannot read whether you approved it in the editor",
        );
    }
}

fn why_untrusted(layers: &ConfigLayers, own: &Layer) -> Option<(ServerStatus, &'static str)> {
    if layers.folder_trust == FolderTrust::Refused {
        return Some((ServerStatus::Disabled, "Gemini CLI does not trust this folder"));
    }
    let status = match own.trust {
        FolderTrust::Trusted => return None,
        FolderTrust::Refused => ServerStatus::Disabled,
        FolderTrust::Undecided => ServerStatus::Pending,
    };
    let why = match layers.host {
        HostApp::Codex => "Codex does not trust this project",
        HostApp::OpenCode => "it is blocked by OPENCODE_DISABLE_PROJECT_CONFIG",
        _ => "Gemini CLI does not trust this folder",
    };
    Some((status, why))
}

fn why_blocked(layers: &ConfigLayers, server: &SetupServer) -> Option<&'static str> {
    match layers.host {
        HostApp::GeminiCli => why_gemini_blocks(layers, &server.name),
        HostApp::Codex if !meets_requirements(&layers.server_rules, server) => {
            Some("it is blocked, since requirements.toml does not have its exact command or URL")
        }
        HostApp::VsCode if layers.setting("/chat.mcp.access") == "none" => {
            Some("it is blocked by chat.mcp.access")
        }
        HostApp::Zed if *layers.setting("/disable_ai") == true => {
            Some("it is blocked by disable_ai")
        }
        _ => None,
    }
}

fn why_gemini_blocks(layers: &ConfigLayers, name: &str) -> Option<&'static str> {
    let id = name.trim().to_lowercase();
    let has_name = |list: &Value| strings(list).iter().any(|one| one.trim().to_lowercase() == id);
    for Layer { json, .. } in layers.trusted() {
        let allowed = json["mcp"].get("allowed").unwrap_or(&json["allowMCPServers"]);
        let is_unlisted = !strings(allowed).is_empty() && !has_name(allowed);
        if is_unlisted || has_name(&json["mcp"]["excluded"]) || has_name(&json["excludeMCPServers"])
        {
            return Some("it is blocked by mcp.allowed or mcp.excluded");
        }
    }
    if layers.server_rules[&id]["enabled"] == false {
        return Some("it was switched off with `gemini mcp disable`");
    }
    None
}

/// If an organization lists servers for Codex, both the name and the command or URL must match.
fn meets_requirements(requirements: &Value, server: &SetupServer) -> bool {
    let Some(allowed) = requirements.get("mcp_servers") else { return true };
    let identity = &allowed[&server.name]["identity"];
    match &server.launch {
        Ok(Launch::Command { words, .. }) => {
            words.first().is_some_and(|program| identity["command"] == *program)
        }
        Ok(Launch::Url { url, .. }) => identity["url"] == *url,
        Err(_) => true,
    }
}

fn gemini_environment(layers: &ConfigLayers) -> GeminiEnvironment {
    let redaction = "/security/environmentVariableRedaction";
    let excluded = layers.setting("/advanced/excludedEnvVars");
    let mut environment = GeminiEnvironment {
        will_ask_for_trust: layers.folder_trust == FolderTrust::Undecided,
        env_file: gemini_env_file(layers),
        excluded_from_file: strings(excluded),
        allowed: strings(layers.setting(&format!("{redaction}/allowed"))),
        blocked: strings(layers.setting(&format!("{redaction}/blocked"))),
    };
    if excluded.is_null() {
        environment.excluded_from_file = vec!["DEBUG".to_owned(), "DEBUG_MODE".to_owned()];
    }
    if environment.env_file.as_ref().is_some_and(|path| path.ends_with(".gemini/.env")) {
        environment.excluded_from_file.clear();
    }
    environment
}

/// Gemini CLI loads the nearest `.env`, and only in a folder that it trusts.
fn gemini_env_file(layers: &ConfigLayers) -> Option<PathBuf> {
    if layers.folder_trust != FolderTrust::Trusted {
        return None;
    }
    let home = layers.user.gemini_home();
    let ignores_local = *layers.setting("/advanced/ignoreLocalEnv") == true;
    for folder in layers.folder.ancestors().chain(home.as_deref()) {
        if folder.join(".gemini/.env").is_file() {
            return Some(folder.join(".gemini/.env"));
        }
        if folder.join(".env").is_file() && (!ignores_local || Some(folder) == home.as_deref()) {
            return Some(folder.join(".env"));
        }
    }
    None
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}
