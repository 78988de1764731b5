//! Commands for the learner to copy, once their server or host works.

use crate::base::input::{self, MIB};
use crate::base::redact::mask_words;
use crate::base::system::own_command;
use crate::base::system::shell::{self, shell_word};
use crate::course::workshop::check::StageResult;
use crate::course::workshop::host_config::{self, HostEntry};
use crate::course::workshop::{ProjectKind, Series, WorkshopProject};
use crate::mcp::trace::Event;
use crate::view::styled::{Line, Tone, paragraph};

/// A small model that can call tools, as Ollama names it, and where Ollama listens.
const LOCAL_MODEL: &str = "llama3.2";
const LOCAL_MODEL_URL: &str = "http://127.0.0.1:11434/v1";
/// The config that the learner writes for their own host.
const SERVERS_FILE: &str = "servers.json";

/// How to use the learner's program, now that it is whole.
pub fn how_to_use(project: &WorkshopProject, columns: usize) -> Vec<Line> {
    if project.series == Series::Host {
        how_to_run_host(project, columns)
    } else {
        how_to_connect(project, columns)
    }
}

/// How to point a host, unchanged, at the learner's own server and at a real model.
fn how_to_run_host(project: &WorkshopProject, columns: usize) -> Vec<Line> {
    let ProjectKind::Build { command, .. } = &project.kind else { return Vec::new() };
    let mut nearby = WorkshopProject::find_around(&project.folder);
    nearby.extend(project.folder.parent().map(WorkshopProject::find_around).unwrap_or_default());
    let mut config = own_command::words(&["workshop", "mcp-config", "-o", SERVERS_FILE]);
    let purpose = match nearby.iter().find(|other| other.server_command().is_some()) {
        Some(server) => {
            config.push(server.folder.display().to_string());
            "Now give it your own server:"
        }
        None => {
            config.extend(["--", &own_command::path(), "serve", "database"].map(String::from));
            "Now give it a server. For one of your own, put its command after `--`:"
        }
    };
    let mut run = vec![
        "env".to_owned(),
        format!("MCP_CONFIG={SERVERS_FILE}"),
        "MCP_TIMEOUT_MS=30000".to_owned(),
        format!("MODEL_URL={LOCAL_MODEL_URL}"),
        format!("MODEL_NAME={LOCAL_MODEL}"),
    ];
    run.extend(command.iter().cloned());
    let folder = vec!["cd".to_owned(), project.folder.display().to_string()];

    let mut lines = paragraph(purpose, Tone::Plain, columns);
    lines.extend(command_rows(&for_a_shell(&folder), columns));
    lines.extend(command_rows(&for_a_shell(&config), columns));
    lines.extend(paragraph(
        "Start it, and type `/tools`. That needs no model:",
        Tone::Plain,
        columns,
    ));
    lines.extend(command_rows(&for_a_shell(&run), columns));
    let about_models = format!(
        "A question needs a real model. With Ollama, run `ollama pull {LOCAL_MODEL}` first. For \
         another, change `MODEL_URL` and `MODEL_NAME`, and set `MODEL_KEY`."
    );
    lines.extend(paragraph(&about_models, Tone::Plain, columns));
    lines
}

/// How to use a server that works from its entry: in a host, in the playground, in a diagram.
fn how_to_connect(project: &WorkshopProject, columns: usize) -> Vec<Line> {
    let Ok(HostEntry { name, command }) = project.host_entry() else {
        return Vec::new();
    };
    let mut add = vec!["claude".to_owned(), "mcp".to_owned(), "add".to_owned(), name];
    for (variable, value) in &command.env {
        add.extend(["-e".to_owned(), format!("{variable}={value}")]);
    }
    add.push("--".to_owned());
    add.extend(command.words.iter().cloned());
    let mut playground = Vec::new();
    if !command.env.is_empty() {
        playground.push("env".to_owned());
        playground.extend(command.env.iter().map(|(name, value)| format!("{name}={value}")));
    }
    playground.extend(own_command::words(&["playground", "--"]));
    playground.extend(command.words);
    let config = project.folder.join(host_config::FILE).display().to_string();
    let diagram = own_command::words(&["diagram", "--probe", &config]);

    let mut lines = Vec::new();
    for (purpose, words) in [
        ("Add it to Claude Code:", add),
        ("Be its model yourself:", playground),
        ("See it in your diagram:", diagram),
    ] {
        lines.push(Line::plain(purpose));
        lines.extend(command_rows(&for_a_shell(&words), columns));
    }
    lines
}

/// How to write the report on a server, with the first call of a stage's run as its traced request.
pub fn how_to_report(project: &WorkshopProject, result: &StageResult, columns: usize) -> Vec<Line> {
    let mut messages = result
        .trace
        .events
        .iter()
        .filter_map(Event::wire)
        .map(|wire| wire.packet().json().into_owned());
    let call = messages.find(|json| json["method"] == "tools/call");
    let (Some(call), Ok(entry)) = (call, project.host_entry()) else { return Vec::new() };
    let tool = call["params"]["name"].as_str().unwrap_or_default();
    let arguments = call["params"]["arguments"].to_string();
    let config = project.folder.join(host_config::FILE).display().to_string();
    let trace = "my-request.jsonl";
    let doctor = [
        "doctor",
        "--server",
        &entry.name,
        "--config",
        &config,
        "--call",
        tool,
        "--args",
        &arguments,
        "--trace",
        trace,
    ];
    let report = ["report", &config, "--flow", trace, "-o", "my-server.md"];

    let mut lines = vec![Line::plain("Trace a real request, and write your report:")];
    lines.extend(command_rows(&for_a_shell(&own_command::words(&doctor)), columns));
    lines.extend(command_rows(&for_a_shell(&own_command::words(&report)), columns));
    lines
}

/// A command on as many rows as it needs, which a shell takes as one when they are pasted.
pub fn command_rows(command: &str, columns: usize) -> Vec<Line> {
    // Each row has an indent, and may end in the shell's line continuation sign.
    let rows = shell::continued_rows(command, columns.saturating_sub(6));
    rows.iter().flat_map(|row| Line::command(row).wrap_code(&[], columns)).collect()
}

/// A command to copy, with its words quoted and its secrets masked.
fn for_a_shell(words: &[String]) -> String {
    let quoted: Vec<String> = words.iter().map(shell_word).collect();
    mask_words(&quoted)
}

/// The text of the project's `.mcp.json`, for its diagram.
pub fn config_text(project: &WorkshopProject) -> anyhow::Result<(std::path::PathBuf, String)> {
    let path = project.folder.join(host_config::FILE);
    let text = input::read_text(&path, MIB)?;
    Ok((path, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_command_is_broken_between_its_words_only() {
        let rows = command_rows("claude mcp add notes -- '/my own/folder/server.py' --quiet", 40);
        let rows: Vec<String> =
            rows.iter().map(|row| row.text().replace(shell::CONTINUATION, "\\")).collect();
        assert_eq!(
            rows,
            ["  claude mcp add notes -- \\", "    '/my own/folder/server.py' \\", "    --quiet"]
        );
    }
}
