//! The two stages that only read the list of tools.

use serde_json::Value;

use crate::course::checker::description::is_vague;
use crate::course::workshop::check::conversation::Conversation;
use crate::course::workshop::check::failure::{Checked, LastExchange, StageFailure, sample};
use crate::diagnosis::descriptions::{self, SeenDescriptions};
use crate::mcp::protocol::{Method, Primitive};

/// The tool that each starter has.
pub const SAMPLE_NAME: &str = "say_hello";
const SAMPLE_DESCRIPTION: &str = "Greet one person by name.";

pub fn name_of(tool: &Value) -> &str {
    tool["name"].as_str().unwrap_or_default()
}

/// The sample is still the sample under another name.
pub fn is_sample(tool: &Value) -> bool {
    name_of(tool) == SAMPLE_NAME || descriptions::of(tool).trim() == SAMPLE_DESCRIPTION
}

/// Launches the server, and gives its tools. It must have one at least.
pub async fn tools(server: &mut Conversation<'_>) -> Checked<Vec<Value>> {
    server.launch();
    server.initialize().await?;
    server.require_capability(Primitive::Tool)?;
    server.notify(Method::Initialized);
    let tools = server.list(Method::ListTools).await?;
    if tools.is_empty() {
        let problem = "Your server starts, but its list of tools is empty. Register each tool \
            before the line that starts the server.";
        return Err(StageFailure::new(problem));
    }
    Ok(tools)
}

pub async fn own_tools(server: &mut Conversation<'_>) -> Checked {
    let tools = tools(server).await?;
    let Some(tool) = tools.iter().find(|tool| is_sample(tool)) else { return Ok(()) };
    let name = sample(name_of(tool));
    if !tools.iter().all(is_sample) {
        server.remark(format!(
            "`{name}` is still the sample. Remove it and its tests, or a model may choose it."
        ));
        return Ok(());
    }
    server.last = LastExchange::default();
    Err(StageFailure::new(if name == SAMPLE_NAME {
        format!(
            "Your server starts, but its only tool is the sample, `{name}`. Add one of your own."
        )
    } else {
        format!("`{name}` still has the description of the sample. Say what your own tool does.")
    }))
}

pub async fn descriptions(server: &mut Conversation<'_>) -> Checked {
    let mut seen = SeenDescriptions::default();
    for tool in tools(server).await? {
        if let Some(problem) = unclear_wording(&tool, &mut seen) {
            // The whole list is long, so only the tool at fault is shown.
            server.last = LastExchange { got: Some(tool.to_string()), ..LastExchange::default() };
            return Err(StageFailure::new(problem));
        }
    }
    Ok(())
}

fn unclear_wording(tool: &Value, seen: &mut SeenDescriptions) -> Option<String> {
    let name = sample(name_of(tool));
    let description = descriptions::of(tool).trim();
    if description.is_empty() {
        return Some(format!(
            "`{name}` has no description. That is what a model chooses a tool by."
        ));
    }
    if descriptions::is_too_short(description) || is_vague(description) {
        return Some(format!(
            "`{name}` is described as \"{}\", which is too little to choose by. Say in a whole \
             sentence what it does, and which data it works on.",
            sample(description)
        ));
    }
    if let Some(twin) = seen.twin_of(tool) {
        return Some(format!(
            "`{}` and `{name}` have the same description, so a model must guess between them. Say \
             how they differ.",
            sample(&twin)
        ));
    }
    let arguments = descriptions::undescribed_arguments(tool);
    if arguments.is_empty() {
        return None;
    }
    Some(format!(
        "`{name}` does not describe {}. A model cannot guess the unit or the form of an argument.",
        quoted(&arguments)
    ))
}

/// Names for a sentence, each as code.
pub fn quoted(names: &[&str]) -> String {
    let names: Vec<String> = names.iter().map(|name| format!("`{}`", sample(name))).collect();
    names.join(", ")
}
