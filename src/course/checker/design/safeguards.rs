//! Checks that the state and the safeguards of a design fit its tools.

use std::collections::BTreeSet;

use serde_json::Value;

use super::tools::{allows, is_free_text, properties};
use crate::base::source::expected;
use crate::mcp::protocol::Tool;

#[derive(Default)]
pub struct Review {
    pub mistakes: Vec<String>,
    /// What would improve a design that passes.
    pub advice: Vec<String>,
}

/// Where a server keeps what its tools save.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    None,
    Memory,
    Files,
    Database,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Safeguard {
    ValidateArguments,
    LimitSize,
    ConfirmDestructive,
    StayInFolder,
    BindSqlValues,
    LimitRate,
    ReadOnly,
}

impl Storage {
    const ALL: [Self; 4] = [Self::None, Self::Memory, Self::Files, Self::Database];

    fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Memory => "memory",
            Self::Files => "files",
            Self::Database => "database",
        }
    }
}

impl Safeguard {
    const ALL: [Self; 7] = [
        Self::ValidateArguments,
        Self::LimitSize,
        Self::ConfirmDestructive,
        Self::StayInFolder,
        Self::BindSqlValues,
        Self::LimitRate,
        Self::ReadOnly,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::ValidateArguments => "validate-arguments",
            Self::LimitSize => "limit-size",
            Self::ConfirmDestructive => "confirm-destructive",
            Self::StayInFolder => "stay-in-folder",
            Self::BindSqlValues => "bind-sql-values",
            Self::LimitRate => "limit-rate",
            Self::ReadOnly => "read-only",
        }
    }

    /// Whether this safeguard is useful even in a design that has no risk for it.
    fn is_always_useful(self) -> bool {
        matches!(self, Self::ValidateArguments | Self::LimitSize | Self::LimitRate)
    }
}

/// Reviews the safeguards. An error is a mistake so basic that nothing else can be judged.
pub fn review(tools: &[Tool], answer: &Value) -> Result<Review, String> {
    let storage = keyword(&answer["state"], "state", &Storage::ALL, Storage::name)?;
    let mut chosen = BTreeSet::new();
    for item in answer["safeguards"].as_array().ok_or("`safeguards` must be an array of words.")? {
        chosen.insert(keyword(item, "safeguards", &Safeguard::ALL, Safeguard::name)?);
    }
    let writer = tools.iter().find(|tool| !tool.read_only).ok_or(
        "Every tool is marked read-only, so nothing could ever be saved. One tool must write.",
    )?;
    if matches!(storage, Storage::None | Storage::Memory) {
        return Err(format!(
            "With the state `{}`, what `{}` saves is lost when the process ends. Keep it in \
             `files` or a `database`.",
            storage.name(),
            writer.name
        ));
    }
    // Each safeguard, with the risk in this design that calls for it.
    let risks = [
        (Safeguard::ValidateArguments, Some("a schema enforces nothing by itself".to_owned())),
        (Safeguard::ConfirmDestructive, destruction_risk(tools)),
        (Safeguard::LimitSize, size_risk(tools)),
        (Safeguard::StayInFolder, path_risk(tools, storage)),
        (Safeguard::BindSqlValues, sql_risk(storage)),
    ];
    let mut review = Review::default();
    for (safeguard, risk) in risks {
        let name = safeguard.name();
        let is_chosen = chosen.contains(&safeguard);
        match risk {
            Some(risk) if !is_chosen => {
                review.mistakes.push(format!("The safeguard `{name}` is missing: {risk}."));
            }
            None if is_chosen && !safeguard.is_always_useful() => {
                review.mistakes.push(format!(
                    "`{name}` guards nothing in this design. Choose safeguards for the risks \
                     that it has."
                ));
            }
            _ => {}
        }
    }
    if chosen.contains(&Safeguard::ReadOnly) {
        let name = &writer.name;
        review.mistakes.push(format!("The server cannot be `read-only` while `{name}` writes."));
    }
    if !chosen.contains(&Safeguard::LimitRate) {
        review.advice.push(format!(
            "Add `limit-rate`: a model in a loop can call `{}` for ever. The specification \
             requires a rate limit of every server with tools.",
            writer.name
        ));
    }
    Ok(review)
}

fn destruction_risk(tools: &[Tool]) -> Option<String> {
    let tool = tools.iter().find(|tool| !tool.read_only && tool.destructive != Some(false))?;
    Some(format!("`{}` may destroy data, as it has no `destructiveHint: false`", tool.name))
}

fn size_risk(tools: &[Tool]) -> Option<String> {
    for tool in tools.iter().filter(|tool| !tool.read_only) {
        for (name, schema) in properties(&tool.input_schema) {
            if is_unbounded(schema) {
                return Some(format!("`{name}` of `{}` can be of any length", tool.name));
            }
        }
    }
    None
}

fn path_risk(tools: &[Tool], storage: Storage) -> Option<String> {
    for tool in tools {
        for (name, _) in properties(&tool.input_schema) {
            let lower = name.to_lowercase();
            if lower.contains("path") || lower.starts_with("file") {
                return Some(format!("`{name}` of `{}` could lead anywhere", tool.name));
            }
        }
    }
    match storage {
        Storage::Files => Some("a name such as ../x could lead out of the folder".to_owned()),
        _ => None,
    }
}

fn sql_risk(storage: Storage) -> Option<String> {
    match storage {
        Storage::Database => Some("text pasted into a query can run as SQL".to_owned()),
        _ => None,
    }
}

fn is_unbounded(schema: &Value) -> bool {
    if is_free_text(schema) && schema.get("maxLength").is_none() {
        return true;
    }
    if schema.get("type").is_some()
        && allows(schema, "array")
        && (schema.get("maxItems").is_none() || is_unbounded(&schema["items"]))
    {
        return true;
    }
    properties(schema).any(|(_, field)| is_unbounded(field))
}

/// The one of the `known` items that `value` names.
fn keyword<T: Copy>(
    value: &Value,
    field: &str,
    known: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, String> {
    let text = value.as_str().unwrap_or_default().trim();
    let names: Vec<&str> = known.iter().copied().map(name_of).collect();
    if let Some(position) = names.iter().position(|name| name.eq_ignore_ascii_case(text)) {
        return Ok(known[position]);
    }
    let suggestion = if text.is_empty() {
        format!("expected one of {}", names.join(", "))
    } else {
        expected(text, names)
    };
    Err(format!("`{field}` cannot be {value}; {suggestion}"))
}
