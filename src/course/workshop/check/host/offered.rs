//! The tools that a request offers to the model, and the names that it gives them.

use serde_json::{Value, json};

use super::mistake::{Checked, Mistake};
use super::plan::PlannedTool;
use crate::course::workshop::check::failure::sample;
use crate::mcp::protocol::items;

const MAX_NAME_CHARS: usize = 64;

/// The name under which the host offers this tool. The model knows it by its description.
pub fn name_of(request: &Value, tool: &PlannedTool, all: &[PlannedTool]) -> Checked<String> {
    let offered = &request["tools"];
    let functions = || items(offered).iter().map(|tool| &tool["function"]);
    let is_described = |function: &&Value| {
        function["description"].as_str().is_some_and(|text| text.contains(&tool.description))
    };
    let Some(function) = functions().find(is_described) else {
        return Err(not_offered(request, tool, all));
    };
    let schema = tool.definition().input_schema;
    let parameters = &function["parameters"];
    let keeps_type = |name: &Value| {
        let name = name.as_str().unwrap_or_default();
        parameters["properties"][name]["type"] == schema["properties"][name]["type"]
    };
    let is_kept = |name| keeps_type(name) && items(&parameters["required"]).contains(name);
    if !items(&schema["required"]).iter().all(is_kept) {
        let mistake = Mistake::new(
            "The model did not get a tool's schema, so it cannot know the arguments.",
            "Pass the tool's whole `inputSchema` on, under the name `parameters`.",
        );
        return Err(mistake.got(function).expecting(json!({ "parameters": schema })));
    }
    Ok(function["name"].as_str().unwrap_or_default().to_owned())
}

/// Checks that the real API would take each tool's name.
pub fn check_names(request: &Value) -> Checked {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    for tool in items(&request["tools"]) {
        let name = tool["function"]["name"].as_str().unwrap_or_default();
        if !(1..=MAX_NAME_CHARS).contains(&name.len()) || !name.chars().all(is_allowed) {
            let mistake = Mistake::new(
                format!("The model's API refuses the name `{}`.", sample(name)),
                "A name has 1 to 64 characters: only letters, digits, `_` and `-`. Replace any \
                 other character, even if it is in the server's own name for the tool.",
            );
            return Err(mistake.got(tool));
        }
    }
    Ok(())
}

fn not_offered(request: &Value, tool: &PlannedTool, all: &[PlannedTool]) -> Mistake {
    let offered = items(&request["tools"]);
    let has_twin = all.iter().any(|other| other.name == tool.name && other.server != tool.server);
    let is_described = |item: &Value| {
        let text = item["function"]["description"].as_str().unwrap_or_default();
        all.iter().any(|tool| text.contains(&tool.description))
    };
    if offered.is_empty() {
        let advice = "Put each tool that the servers list into `tools`, in every request.";
        return Mistake::new("The model was given no tools.", advice).got(request);
    }
    if !offered.iter().any(is_described) {
        return Mistake::new(
            "The model did not get the tools' descriptions, and it chooses by those.",
            "Pass each tool's `description` on, beside its `name`.",
        )
        .got(&offered[0]);
    }
    let names: Vec<&Value> = offered.iter().map(|item| &item["function"]["name"]).collect();
    let mistake = if has_twin && offered.len() + 1 == all.len() {
        Mistake::new(
            format!("Two servers have a tool `{}`, and the model got only one.", tool.name),
            "One tool has replaced the other. Give each a name of its own, for example with its \
             server's name in front.",
        )
    } else {
        Mistake::new(
            format!("The model did not get `{}` of the server `{}`.", tool.name, tool.server),
            "Give it every tool of every server that works.",
        )
    };
    mistake.got(json!(names))
}
