//! JSON Schema, in which a tool describes its arguments and its structured result
//! (basic/index#json-schema-usage).
//!
//! Only this file knows the library. It is built so that no `$ref` can reach a file or the network.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;

use jsonschema::meta::{self, MetaValidator};
use jsonschema::{Draft, ValidationError, Validator};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{Revision, items};

/// How many of a value's problems are reported.
const MAX_PROBLEMS: usize = 5;
/// The most bytes that are kept of the path to a part of a schema.
const MAX_PATH_BYTES: usize = 500;
/// These two limit the memory that compiled schemas take while nobody uses them.
const MAX_CACHED: usize = 100;
const MAX_CACHED_BYTES: usize = 2000;

/// The keywords that hold schemas by name.
const NAMED_PARTS: [&str; 5] =
    ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
/// The keywords that hold one schema, or an array of them.
const UNNAMED_PARTS: [&str; 15] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "oneOf",
    "anyOf",
    "allOf",
    "not",
    "if",
    "then",
    "else",
];

thread_local! {
    /// Checks a schema of the default dialect. In a web page, the library would compile it again for each schema.
    static DEFAULT_META_SCHEMA: MetaValidator<'static> =
        meta::validator_for(&json!({})).expect("the default dialect is built in");

    /// Compiled schemas, by their text. In a web page, compiling even a small one takes most of a frame.
    static CACHE: RefCell<BTreeMap<String, Schema>> = const { RefCell::new(BTreeMap::new()) };
}

/// A schema that is ready to check values.
#[derive(Clone)]
pub struct Schema(Arc<Validator>);

impl Schema {
    /// A schema without `$schema` is read as 2020-12, where `format` and `default` check nothing.
    pub fn compile(schema: &Value) -> Result<Self, String> {
        let text = schema.to_string();
        if let Some(cached) = CACHE.with_borrow(|cache| cache.get(&text).cloned()) {
            return Ok(cached);
        }
        let validator = jsonschema::validator_for(schema).map_err(|error| with_path(&error))?;
        let compiled = Self(Arc::new(validator));
        CACHE.with_borrow_mut(|cache| {
            if cache.len() < MAX_CACHED && text.len() <= MAX_CACHED_BYTES {
                cache.insert(text, compiled.clone());
            }
        });
        Ok(compiled)
    }

    /// Fails with the first few ways in which `value` breaks the schema.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        self.check_except(value, |_| false)
    }

    /// Like [`Self::check`], for a value of which some parts are unknown. Those parts are never
    /// reported as wrong.
    pub fn check_except(
        &self,
        value: &Value,
        has_unknown: impl Fn(&Value) -> bool,
    ) -> Result<(), String> {
        let is_partly_unknown = has_unknown(value);
        let is_certain = |error: &ValidationError<'_>| {
            let path = error.evaluation_path().as_str();
            // An unknown part may have decided which branch of an `if` applies.
            if is_partly_unknown && (path.contains("/then/") || path.contains("/else/")) {
                return false;
            }
            error.kind().keyword() == "required" || !has_unknown(error.instance())
        };
        let mut problems = Vec::new();
        for error in self.0.iter_errors(value).filter(is_certain).take(MAX_PROBLEMS) {
            problems.push(with_path(&error));
        }
        if problems.is_empty() { Ok(()) } else { Err(problems.join("; ")) }
    }
}

/// Compiles the meta-schema ahead of time, so that the first check of a schema does not wait for
/// it.
pub fn prepare_checks() {
    let _ = check_valid(&json!({ "type": "object" }));
}

/// Whether a tool's `inputSchema` is there, describes an object, and is valid JSON Schema.
pub fn check_input_schema(schema: Option<&Value>) -> Result<(), String> {
    let schema = schema.ok_or("it has no inputSchema")?;
    if schema["type"] != "object" {
        return Err(format!("its inputSchema needs \"type\": \"object\", but is {schema}"));
    }
    check_valid(schema)
}

/// Whether a tool's `outputSchema` is valid JSON Schema, of a kind that the revision allows
/// (server/tools#output-schema).
pub fn check_output_schema(schema: &Value, revision: Revision) -> Result<(), String> {
    if !schema.is_object() {
        return Err(format!("its outputSchema must be an object, but is {schema}"));
    }
    if !revision.has().any_schema && schema["type"] != "object" {
        return Err(format!("its outputSchema needs \"type\": \"object\", but is {schema}"));
    }
    check_valid(schema)
}

/// A schema must be valid in the dialect that it names (basic/index#schema-validation).
fn check_valid(schema: &Value) -> Result<(), String> {
    // A schema in a dialect that we do not know may well be valid.
    if has_unknown_dialect(schema) {
        return Ok(());
    }
    let checked = if Draft::default().detect(schema) == Draft::default() {
        DEFAULT_META_SCHEMA.with(|meta_schema| meta_schema.validate(schema))
    } else {
        meta::validate(schema)
    };
    checked.map_err(|error| with_path(&error))?;
    for target in references(schema) {
        if target.starts_with("#/")
            && schema.pointer(&percent_decode_str(&target[1..]).decode_utf8_lossy()).is_none()
        {
            return Err(format!("the $ref \"{target}\" points at nothing"));
        }
    }
    Ok(())
}

/// Says what a valid schema needs that a client may lack: another dialect, or a document that it
/// must not fetch (basic/index#ref-resolution).
pub fn external_dependency(schema: &Value) -> Option<String> {
    if has_unknown_dialect(schema) {
        return Some(format!("the dialect {}", schema["$schema"]));
    }
    let target = references(schema).into_iter().find(|target| !target.starts_with('#'))?;
    if schema.get("$id").is_some() && Schema::compile(schema).is_ok() {
        return None;
    }
    Some(format!("the $ref \"{target}\""))
}

/// Whether `$schema` names something that is no draft of JSON Schema.
fn has_unknown_dialect(schema: &Value) -> bool {
    Draft::default().detect(schema) == Draft::Unknown
}

/// Every `$ref` in a schema. If the schema has an inner `$id`, which changes what they mean, none
/// is returned.
fn references(schema: &Value) -> Vec<&str> {
    let mut targets = Vec::new();
    for part in parts(schema) {
        if !part.path.is_empty() && part.schema.get("$id").is_some() {
            return Vec::new();
        }
        targets.extend(part.schema["$ref"].as_str());
    }
    targets
}

/// A schema, or one of those inside it.
pub struct SchemaPart<'a> {
    /// What it says.
    pub schema: &'a Value,
    /// The value that it describes, as a JSON pointer, if `properties` alone lead to it.
    pub argument: Option<String>,
    /// The keys that lead to it, each after a dot.
    path: String,
}

impl SchemaPart<'_> {
    /// Where it is, as words in a sentence.
    pub fn place(&self) -> &str {
        self.path.strip_prefix('.').unwrap_or("the top")
    }

    /// Whether its `type` is this one, or a list that has it.
    pub fn has_type(&self, name: &str) -> bool {
        let kind = &self.schema["type"];
        kind == name || items(kind).iter().any(|kind| kind == name)
    }
}

/// A schema and all those inside it, outermost first. Data, such as a `default`, is passed over.
pub fn parts(schema: &Value) -> Vec<SchemaPart<'_>> {
    let mut found = vec![SchemaPart { schema, argument: Some(String::new()), path: String::new() }];
    let mut next = 0;
    while let Some(part) = found.get(next) {
        found.extend(inner_parts(part));
        next += 1;
    }
    found
}

/// The schemas one level down.
fn inner_parts<'a>(outer: &SchemaPart<'a>) -> Vec<SchemaPart<'a>> {
    let mut inner = Vec::new();
    let Some(keywords) = outer.schema.as_object() else { return inner };
    for (keyword, value) in keywords {
        // Paths are only for showing, and a huge key must not be copied into each one below it.
        let stem = &outer.path[..outer.path.floor_char_boundary(MAX_PATH_BYTES)];
        if NAMED_PARTS.contains(&keyword.as_str()) {
            for (name, schema) in value.as_object().into_iter().flatten() {
                let mut argument = None;
                if keyword == "properties"
                    && let Some(pointer) = &outer.argument
                    && pointer.len() < MAX_PATH_BYTES
                {
                    let escaped = name.replace('~', "~0").replace('/', "~1");
                    argument = Some(format!("{pointer}/{escaped}"));
                }
                inner.push(SchemaPart {
                    schema,
                    argument,
                    path: format!("{stem}.{keyword}.{name}"),
                });
            }
        } else if UNNAMED_PARTS.contains(&keyword.as_str()) {
            let schemas = if value.is_array() { items(value) } else { slice::from_ref(value) };
            for schema in schemas.iter().filter(|schema| schema.is_object()) {
                inner.push(SchemaPart {
                    schema,
                    argument: None,
                    path: format!("{stem}.{keyword}"),
                });
            }
        }
    }
    inner
}

/// The library's complaint, after the path of the field that it is about.
fn with_path(error: &ValidationError<'_>) -> String {
    match error.instance_path().as_str().strip_prefix('/') {
        Some(path) => format!("{}: {error}", path.replace('/', ".")),
        None => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_schema_keeps_its_own_rules_in_the_cache_and_past_its_limit() {
        for _ in 0..2 {
            for limit in 0..2 * MAX_CACHED {
                let schema = Schema::compile(&json!({ "maximum": limit })).unwrap();
                assert!(schema.check(&json!(limit)).is_ok());
                assert!(schema.check(&json!(limit + 1)).is_err());
            }
        }
        assert_eq!(CACHE.with_borrow(BTreeMap::len), MAX_CACHED);
    }
}
