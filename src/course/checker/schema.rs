//! Grades a schema by trying it on sample calls.

use anyhow::{Context, Result};
use serde_json::Value;

use super::Verdict;
use super::description::is_vague;
use crate::course::exercise::{Sample, SchemaTask};
use crate::mcp::protocol::schema::{Schema, check_input_schema};

/// A sample whose JSON has been parsed.
struct SampleCall<'a> {
    arguments: Value,
    why: &'a str,
}

pub fn grade(task: &SchemaTask, answer: &Value) -> Result<Verdict> {
    let good = parse_samples(&task.accept)?;
    let bad = parse_samples(&task.refuse)?;
    match try_samples(answer, task, &good, &bad) {
        Ok(schema) => {
            let remark = format!(
                "It accepts all {} good calls and refuses all {} bad ones.",
                good.len(),
                bad.len()
            );
            Ok(Verdict::right(remark).listing(advice(answer, schema)))
        }
        Err(mistake) => Ok(Verdict::wrong(mistake)),
    }
}

fn parse_samples(samples: &[Sample]) -> Result<Vec<SampleCall<'_>>> {
    let mut calls = Vec::new();
    for sample in samples {
        let arguments = serde_json::from_str(&sample.call)
            .with_context(|| format!("the sample call {} is not JSON", sample.call))?;
        calls.push(SampleCall { arguments, why: &sample.why });
    }
    Ok(calls)
}

/// Gives the schema in the answer, if it treats every call as it should.
fn try_samples<'a>(
    answer: &'a Value,
    task: &SchemaTask,
    good: &[SampleCall<'_>],
    bad: &[SampleCall<'_>],
) -> Result<&'a Value, String> {
    let schema = schema_in(answer, &task.tool)?;
    let compiled = compile(schema)?;
    for SampleCall { arguments, why } in good {
        if let Err(refusal) = compiled.check(arguments) {
            return Err(format!(
                "Your schema refuses a good call, {arguments}, because {refusal}. {why}"
            ));
        }
    }
    for SampleCall { arguments, why } in bad {
        if compiled.check(arguments).is_ok() {
            return Err(format!("Your schema accepts a bad call, {arguments}. {why}"));
        }
    }
    if let Some(sample) = good.first() {
        try_own_values(schema, &compiled, task, &sample.arguments)?;
    }
    if answer.get("inputSchema").is_some() {
        check_description(answer, task)?;
    }
    Ok(schema)
}

fn check_description(tool: &Value, task: &SchemaTask) -> Result<(), String> {
    if tool.get("description").is_none() && task.covers.is_empty() {
        return Ok(());
    }
    let description = tool["description"].as_str().unwrap_or_default().to_lowercase();
    if is_vague(&description) {
        return Err("The schema is right, but a model chooses a tool by its `description`. Say \
                    there what this tool does, in words that would not fit every other tool."
            .to_owned());
    }
    let (named, left_out): (Vec<_>, Vec<_>) =
        task.covers.iter().partition(|thing| description.contains(&thing.to_lowercase()));
    if let (Some(named), Some(left_out)) = (named.first(), left_out.first()) {
        return Err(format!(
            "The schema is right, but the `description` names \"{named}\" and not \"{left_out}\". \
             A model that needs the second would not choose this tool."
        ));
    }
    Ok(())
}

/// No list of samples can foresee the value that a learner adds to an `enum`. So each value that
/// the schema itself mentions is put into a good call, for each argument that has a fixed set.
fn try_own_values(
    schema: &Value,
    compiled: &Schema,
    task: &SchemaTask,
    good_call: &Value,
) -> Result<(), String> {
    let Some(good_call) = good_call.as_object() else { return Ok(()) };
    let mut values = Vec::new();
    collect_values(schema, &mut values);
    for (name, allowed) in &task.only {
        for value in values.iter().filter(|value| !allowed.contains(value)) {
            let mut arguments = good_call.clone();
            arguments.insert(name.clone(), value.clone());
            if compiled.check(&Value::Object(arguments)).is_ok() {
                return Err(format!(
                    "Your schema lets `{name}` be {value}. Its only values are {}.",
                    Value::from(allowed.clone())
                ));
            }
        }
    }
    Ok(())
}

/// Every plain value in `json`, and every word of its strings, since a `pattern` can list values.
fn collect_values(json: &Value, values: &mut Vec<Value>) {
    match json {
        Value::Object(fields) => {
            for field in fields.values() {
                collect_values(field, values);
            }
        }
        Value::Array(items) => {
            for item in items {
                collect_values(item, values);
            }
        }
        Value::String(text) => {
            values.push(json.clone());
            values.extend(text.split(|c: char| !c.is_alphanumeric()).map(Value::from));
        }
        _ => values.push(json.clone()),
    }
}

/// Finds the schema in an answer, which is either a whole tool definition or only its schema.
fn schema_in<'a>(answer: &'a Value, tool: &str) -> Result<&'a Value, String> {
    if answer.get("type").is_some() || answer.get("properties").is_some() {
        return Ok(answer);
    }
    let schema = input_schema(answer)?;
    if answer["name"] != tool {
        return Err(format!("`name` must be \"{tool}\": that is what `tools/call` will ask for."));
    }
    Ok(schema)
}

pub fn input_schema(tool: &Value) -> Result<&Value, String> {
    if let Some(schema) = tool.get("inputSchema") {
        return Ok(schema);
    }
    for key in ["input_schema", "inputschema", "InputSchema", "parameters", "schema"] {
        if tool.get(key).is_some() {
            return Err(format!(
                "On the wire the field is `inputSchema`, not `{key}`. A host would find no schema \
                 here."
            ));
        }
    }
    Err("A tool needs an `inputSchema`, with `\"type\": \"object\"` and its `properties`."
        .to_owned())
}

/// Compiles a schema. The two commonest mistakes get explanations of their own.
pub fn compile(schema: &Value) -> Result<Schema, String> {
    // A schema with no `properties` may have its arguments at the top, by mistake.
    let mut properties =
        schema["properties"].as_object().or(schema.as_object()).into_iter().flatten();
    if let Some((name, _)) = properties.find(|(_, property)| property["required"].is_boolean()) {
        return Err(format!(
            "`required` is not a flag on `{name}`. It is an array of names that stands beside `properties`."
        ));
    }
    if schema["type"] != "object" {
        return Err(
            "The schema needs `\"type\": \"object\"` at its top: a tool's arguments are always one object."
                .to_owned(),
        );
    }
    check_input_schema(Some(schema))
        .and_then(|()| Schema::compile(schema))
        .map_err(|why| format!("This is not a valid JSON Schema: {why}."))
}

/// What would make a working schema more useful to a model, if anything.
fn advice(answer: &Value, schema: &Value) -> Vec<String> {
    let mut advice = Vec::new();
    if answer.get("inputSchema").is_some() && answer.get("description").is_none() {
        advice.push("Advice: give the tool a `description`, since the model chooses by it.".into());
    }
    let mut undescribed = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if property.get("description").is_none() && property.get("format").is_none() {
            undescribed.push(format!("`{name}`"));
        }
    }
    if !undescribed.is_empty() {
        advice.push(format!(
            "Advice: a `description` or `format` on {} would tell the model what to put there.",
            undescribed.join(", ")
        ));
    }
    advice
}
