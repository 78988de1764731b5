//! Whether a peer's result or parameters have the fields that their method promises.
//!
//! A derived parser would only say that something is wrong. These checks name the field, by its
//! path, and say what stands there instead, because that sentence is what a learner reads.
//!
//! [`check`] asks only for what a client cannot do without. [`check_types`] goes through the rest.

mod types;

use serde_json::Value;

use super::{Method, Revision, meta};
pub use types::check_types;

/// The first field that is not as it must be.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{path}` {problem}")]
pub struct ShapeError {
    /// Where it is, such as `content[0].type`.
    pub path: String,
    /// What is wrong there, as the rest of a sentence.
    pub problem: String,
}

type ShapeResult<T = ()> = Result<T, ShapeError>;

/// Checks what a client needs in order to use a result.
pub fn check(method: &Method, result: &Value, revision: Revision) -> ShapeResult {
    let result = JsonField::root(result, "");
    // A client reads a missing `resultType` as "complete" (basic/index#resulttype). A result that
    // asks for input has none of the method's own fields.
    let result_type = result.field("resultType");
    if revision.has().result_type
        && result_type.is_present()
        && result_type.one_of(&meta::RESULT_TYPES)? != "complete"
    {
        return check_input_required(method, &result);
    }
    match method {
        Method::Initialize => check_initialize(&result),
        Method::Discover => check_discover(&result),
        Method::CallTool => check_tool_result(&result, revision),
        Method::ReadResource => result.field("contents").each(check_contents),
        Method::GetPrompt => result.field("messages").each(|message| {
            message.field("role").one_of(&["user", "assistant"])?;
            check_block(&message.field("content"), revision)
        }),
        Method::ListResources => {
            result.field("resources").each(|item| item.has_strings(&["uri", "name"]))
        }
        Method::ListResourceTemplates => result
            .field("resourceTemplates")
            .each(|item| item.has_strings(&["uriTemplate", "name"])),
        Method::Complete => {
            result.field("completion").field("values").each(|value| value.string().map(drop))
        }
        Method::GetTask => check_task_fields(&result),
        _ => match method.list_field() {
            Some(field) => result.field(field).each(|item| item.has_strings(&["name"])),
            None => Ok(()),
        },
    }
}

/// Only a call, a read or a get may ask for input, and it must give the client something to come
/// back with (basic/patterns/mrtr#server-requirements-basic-workflow).
fn check_input_required(method: &Method, result: &JsonField<'_>) -> ShapeResult {
    if method.uses().is_none() && !matches!(method, Method::Unknown(_)) {
        let problem = format!("must be \"complete\", since {method} may not ask for input");
        return Err(result.field("resultType").flaw(problem));
    }
    let questions = result.field("inputRequests");
    if !questions.is_present() && !result.field("requestState").is_present() {
        return Err(questions.flaw("is missing, and so is `requestState`".to_owned()));
    }
    result.may_have_strings(&["requestState"])?;
    result.optional("inputRequests", |questions| questions.each_value(check_question))
}

/// A question is one of the three requests that a server could once send by itself.
fn check_question(question: &JsonField<'_>) -> ShapeResult {
    let method = question.field("method");
    let name = method.string()?;
    if !Method::from(name).asks_client() {
        return Err(method.flaw(format!("must be a request to a client, but is \"{name}\"")));
    }
    Ok(())
}

/// Checks what a client needs in order to follow a task.
pub fn check_task(task: &Value) -> ShapeResult {
    check_task_fields(&JsonField::root(task, ""))
}

fn check_task_fields(task: &JsonField<'_>) -> ShapeResult {
    task.has_strings(&["taskId"])?;
    let statuses = ["working", "input_required", "completed", "failed", "cancelled"];
    task.field("status").one_of(&statuses).map(drop)
}

fn check_initialize(result: &JsonField<'_>) -> ShapeResult {
    result.field("protocolVersion").string()?;
    result.field("capabilities").object()?;
    result.field("serverInfo").has_strings(&["name", "version"])
}

fn check_discover(result: &JsonField<'_>) -> ShapeResult {
    result.field("supportedVersions").each(|version| version.string().map(drop))?;
    result.field("capabilities").object()
}

fn check_tool_result(result: &JsonField<'_>, revision: Revision) -> ShapeResult {
    result.field("content").each(|block| check_block(block, revision))?;
    let is_error = result.field("isError");
    if is_error.is_present() {
        is_error.read("true or false", Value::as_bool)?;
    }
    Ok(())
}

/// A content block's `type` says which other fields it needs.
fn check_block(block: &JsonField<'_>, revision: Revision) -> ShapeResult {
    block.object()?;
    match block.field("type").one_of(revision.has().blocks)? {
        "text" => block.has_strings(&["text"]),
        "resource" => check_contents(&block.field("resource")),
        "resource_link" => block.has_strings(&["uri", "name"]),
        _ => block.has_strings(&["data", "mimeType"]),
    }
}

/// A resource's data is either `text` or a `blob`.
fn check_contents(item: &JsonField<'_>) -> ShapeResult {
    let is_blob = item.field("blob").is_present() && item.field("text").string().is_err();
    let data = if is_blob { "blob" } else { "text" };
    item.has_strings(&["uri", data])
}

/// Checks the fields that a stateless server must send, though a client can do without them.
pub fn check_stateless(method: &Method, result: &Value) -> ShapeResult {
    let result = JsonField::root(result, "");
    if result.field("resultType").string()? == "complete" && method.is_cacheable() {
        let duration = |value| whole_number(value).filter(|ms| *ms >= 0.0);
        result.field("ttlMs").read("a whole number of milliseconds", duration)?;
        result.field("cacheScope").one_of(&["public", "private"])?;
    }
    Ok(())
}

/// Checks the parameters that a request or notification must have.
pub fn check_request(method: &Method, params: &Value, revision: Revision) -> ShapeResult {
    let params = JsonField::root(params, "params");
    if revision.has().request_meta && !method.is_notification() {
        params.field("_meta").has_strings(&[meta::VERSION])?;
        params.field("_meta").field(meta::CLIENT_CAPABILITIES).object()?;
    }
    match method {
        Method::Initialize => {
            params.has_strings(&["protocolVersion"])?;
            params.field("capabilities").object()?;
            params.field("clientInfo").has_strings(&["name", "version"])
        }
        Method::CallTool | Method::GetPrompt => params.has_strings(&["name"]),
        Method::ReadResource
        | Method::Subscribe
        | Method::Unsubscribe
        | Method::ResourceUpdated => params.has_strings(&["uri"]),
        _ => Ok(()),
    }
}

/// To JSON Schema, `2.0` is as much an integer as `2`.
fn whole_number(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| number.fract() == 0.0)
}

/// The JSON type of a value, as words in a sentence.
pub fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

/// A field that may be missing, and the path that leads to it.
struct JsonField<'a> {
    value: Option<&'a Value>,
    path: String,
}

impl<'a> JsonField<'a> {
    fn root(value: &'a Value, path: &str) -> Self {
        Self { value: Some(value), path: path.to_owned() }
    }

    fn field(&self, name: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        let value = self.value.and_then(|value| value.get(name));
        Self { value, path: [&self.path, dot, name].concat() }
    }

    fn is_present(&self) -> bool {
        self.value.is_some()
    }

    fn flaw(&self, problem: String) -> ShapeError {
        ShapeError { path: self.path.clone(), problem }
    }

    /// The value as a `T`. `wanted` names that type for the reader.
    fn read<T>(&self, wanted: &str, cast: impl Fn(&'a Value) -> Option<T>) -> ShapeResult<T> {
        let Some(value) = self.value else {
            return Err(self.flaw(format!("is missing; it must be {wanted}")));
        };
        cast(value)
            .ok_or_else(|| self.flaw(format!("must be {wanted}, but is {}", describe(value))))
    }

    fn string(&self) -> ShapeResult<&'a str> {
        self.read("a string", Value::as_str)
    }

    fn object(&self) -> ShapeResult {
        self.read("an object", Value::as_object)?;
        Ok(())
    }

    /// Checks that this is an object, and that each of these fields is a string.
    fn has_strings(&self, names: &[&str]) -> ShapeResult {
        self.object()?;
        for name in names {
            self.field(name).string()?;
        }
        Ok(())
    }

    /// Checks that the field `name` is left out or passes `check`. A field that is `null` does not
    /// count as left out.
    fn optional<T>(&self, name: &str, check: impl Fn(&Self) -> ShapeResult<T>) -> ShapeResult {
        if self.value.is_some_and(|value| value.get(name).is_some()) {
            check(&self.field(name))?;
        }
        Ok(())
    }

    /// Checks that each of these fields is left out or is a string.
    fn may_have_strings(&self, names: &[&str]) -> ShapeResult {
        for name in names {
            self.optional(name, Self::string)?;
        }
        Ok(())
    }

    /// Checks that this is an object, and that each of these fields is left out or is a boolean.
    fn may_have_flags(&self, names: &[&str]) -> ShapeResult {
        self.object()?;
        for name in names {
            self.optional(name, |flag| flag.read("true or false", Value::as_bool))?;
        }
        Ok(())
    }

    /// Checks that this is an object, and that each of its values passes `check`.
    fn each_value(&self, check: impl Fn(&Self) -> ShapeResult) -> ShapeResult {
        for name in self.read("an object", Value::as_object)?.keys() {
            check(&self.field(name))?;
        }
        Ok(())
    }

    fn one_of(&self, choices: &[&str]) -> ShapeResult<&'a str> {
        let text = self.string()?;
        if !choices.contains(&text) {
            return Err(
                self.flaw(format!("must be one of {}, but is \"{text}\"", choices.join(", ")))
            );
        }
        Ok(text)
    }

    /// Checks that this is an array, and that each item passes `check`.
    fn each(&self, check: impl Fn(&Self) -> ShapeResult) -> ShapeResult {
        for (n, item) in self.read("an array", Value::as_array)?.iter().enumerate() {
            check(&Self { value: Some(item), path: format!("{}[{n}]", self.path) })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_flaw_is_named_by_its_path() {
        let flaw =
            |method, result, revision| check(&method, &result, revision).unwrap_err().to_string();
        let default = Revision::default();
        assert_eq!(
            flaw(Method::CallTool, json!({"content": {}}), default),
            "`content` must be an array, but is an object"
        );
        assert_eq!(
            flaw(Method::ReadResource, json!({"contents": [{"uri": "a:b"}]}), default),
            "`contents[0].text` is missing; it must be a string"
        );
        let audio = json!({"content": [{"type": "audio", "data": "", "mimeType": "audio/wav"}]});
        assert_eq!(check(&Method::CallTool, &audio, default), Ok(()));
        assert!(
            flaw(Method::CallTool, audio, Revision::V2024_11_05)
                .starts_with("`content[0].type` must be one of")
        );
    }

    #[test]
    fn empty_content_is_valid() {
        assert_eq!(check(&Method::CallTool, &json!({"content": []}), Revision::default()), Ok(()));
    }
}
