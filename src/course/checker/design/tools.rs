//! Checks that a model could tell the tools of a design apart, and save something with them.

use serde_json::Value;

use crate::course::checker::description::is_vague;
use crate::mcp::protocol::Tool;

/// The shortest verbs, such as `ls` and `rm`, have this many letters.
const MIN_NAME_LETTERS: usize = 2;
/// A description with fewer letters can say no more than a name does.
const MIN_DESCRIPTION_LETTERS: usize = 8;

pub fn mistakes(tools: &[Tool]) -> Vec<String> {
    let mut unnamed = Vec::new();
    let mut undescribed = Vec::new();
    let mut alike = Vec::new();
    for tool in tools {
        let name = format!("`{}`", tool.name);
        if letters(&tool.name) < MIN_NAME_LETTERS {
            unnamed.push(name.clone());
        }
        if letters(&tool.description) < MIN_DESCRIPTION_LETTERS || is_vague(&tool.description) {
            undescribed.push(name);
        } else if tools.iter().filter(|other| other.description == tool.description).count() > 1 {
            alike.push(name);
        }
    }

    let mut mistakes = Vec::new();
    for (names, mistake) in [
        (
            unnamed,
            "the name says nothing about the tool. A model chooses by the name, so name the tool \
             after its job.",
        ),
        (undescribed, "the model needs a `description` that says what the tool does."),
        (alike, "with the same `description`, a model cannot tell these apart."),
    ] {
        if !names.is_empty() {
            mistakes.push(format!("{}: {mistake}", names.join(", ")));
        }
    }
    for tool in tools {
        if let Some(name) = undeclared_argument(tool) {
            mistakes.push(format!(
                "`{}` requires `{name}`, which is not among its `properties`.",
                tool.name
            ));
        }
    }
    if !tools.iter().any(can_save) {
        mistakes.push(
            "No tool that writes takes any text, so there is nothing to save. Give one an \
             argument of type `string`."
                .to_owned(),
        );
    }
    mistakes
}

/// The name and the schema of each argument, or of each field of an object.
pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// Whether the schema allows this type. Its `type` is one name or a list, and without it any type
/// is allowed.
pub fn allows(schema: &Value, wanted: &str) -> bool {
    match &schema["type"] {
        Value::String(name) => name == wanted,
        Value::Array(names) => names.iter().any(|name| name == wanted),
        _ => true,
    }
}

/// Whether the caller chooses the text, and does not pick it from a list.
pub fn is_free_text(schema: &Value) -> bool {
    allows(schema, "string") && schema.get("enum").is_none() && schema.get("const").is_none()
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

fn undeclared_argument(tool: &Tool) -> Option<&str> {
    let required = tool.input_schema["required"].as_array()?;
    let declared = &tool.input_schema["properties"];
    required.iter().filter_map(Value::as_str).find(|name| declared.get(name).is_none())
}

fn can_save(tool: &Tool) -> bool {
    !tool.read_only && holds_text(&tool.input_schema)
}

fn holds_text(schema: &Value) -> bool {
    is_free_text(schema)
        || schema.get("items").is_some_and(holds_text)
        || properties(schema).any(|(_, field)| holds_text(field))
}
