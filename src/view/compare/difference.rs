//! Finds the headers and fields in which two messages differ.

use serde_json::{Map, Value};
use url::form_urlencoded;

use super::{Comparison, PREFIX, Pair};
use crate::mcp::trace::{EventKind, HttpHead};

/// The name under which the first line of an HTTP request or response is listed with its headers.
pub const HTTP_LINE: &str = "HTTP";

/// A part of a message that the other side lacks, or has with another value.
#[derive(Clone)]
pub struct Field {
    /// The name of a header, or a path as in `params._meta`.
    pub path: String,
    pub value: Value,
    pub is_header: bool,
    /// The other side has it too, with another value.
    pub is_changed: bool,
}

/// The HTTP head and the body of a step, each as an object.
struct Content {
    head: Value,
    body: Value,
}

impl Field {
    /// What two fields have in common if they are the same difference. A field that only one side has
    /// is known by its keys, so that it is the same for every server.
    pub fn key(&self, side: usize) -> String {
        // Ids and headers such as `Authorization` take new values all the time.
        let has_passing_value = self.is_id() || (self.is_header && self.path != HTTP_LINE);
        if self.is_changed && !has_passing_value {
            return format!("{side} {} = {}", self.path, self.value);
        }
        let mut paths = Vec::new();
        add_paths(&self.path, &self.value, &mut paths);
        format!("{side} {}", paths.join(" "))
    }

    pub fn is_id(&self) -> bool {
        !self.is_header && self.path == "id"
    }
}

impl Comparison {
    /// The differing fields of each side. It is `None` unless both are messages or HTTP exchanges.
    pub(super) fn fields(&self, pair: Pair) -> Option<[Vec<Field>; 2]> {
        let contents = [self.content(pair, 0)?, self.content(pair, 1)?];
        let mut sides = [0, 1].map(|side| {
            let mut fields = Vec::new();
            let (ours, theirs) = (&contents[side], &contents[1 - side]);
            find_differences("", &ours.head, Some(&theirs.head), &mut fields);
            for field in &mut fields {
                field.is_header = true;
            }
            find_differences("", &ours.body, Some(&theirs.body), &mut fields);
            fields
        });
        // Ids shift as soon as one side has sent more requests. They matter if a reply fits no request.
        let is_matched = |side: usize| {
            pair.events[side]
                .is_some_and(|at| !self.flows[side].analyses[at].role.method_name().is_empty())
        };
        if is_matched(0) && is_matched(1) && sides.iter().flatten().any(|field| !field.is_id()) {
            for fields in &mut sides {
                fields.retain(|field| !field.is_id());
            }
        }
        Some(sides)
    }

    /// Like [`Self::fields`], without those that an earlier step has shown. A step that only repeats keeps all.
    pub(super) fn new_fields(&self, pair: Pair) -> Option<[Vec<Field>; 2]> {
        let mut sides = self.fields(pair)?;
        if pair.repeats.is_none() && self.is_same_action(pair) {
            for (side, fields) in sides.iter_mut().enumerate() {
                fields.retain(|field| {
                    let first = self.first_shown.get(&field.key(side));
                    first.is_none_or(|n| self.pairs[*n].events == pair.events)
                });
            }
        }
        Some(sides)
    }

    /// Whether both sides have the step, with the same label and the same method.
    pub(super) fn is_same_action(&self, pair: Pair) -> bool {
        let [left, right] = [0, 1].map(|side| self.action(pair, side));
        left.is_some() && left == right
    }

    fn action(&self, pair: Pair, side: usize) -> Option<String> {
        let (flow, at) = (&self.flows[side], pair.events[side]?);
        Some(format!("{} {}", flow.step(at).signed_label(), flow.analyses[at].role.method_name()))
    }

    /// Notes where each difference is first shown, and marks the steps that show no new one.
    pub(super) fn mark_repeats(&mut self) {
        for n in 0..self.pairs.len() {
            if !self.pairs[n].differs {
                continue;
            }
            let mut latest = 0;
            for key in self.difference_keys(self.pairs[n]) {
                latest = latest.max(*self.first_shown.entry(key).or_insert(n));
            }
            if latest < n {
                self.pairs[n].repeats = Some(latest);
            }
        }
    }

    /// One key for each thing that differs in a step. There is at least one.
    fn difference_keys(&self, pair: Pair) -> Vec<String> {
        let mut keys = Vec::new();
        for (side, fields) in self.fields(pair).iter().flatten().enumerate() {
            keys.extend(fields.iter().map(|field| field.key(side)));
        }
        if keys.is_empty() {
            let kinds =
                [0, 1].map(|side| pair.events[side].map(|at| &self.flows[side].event(at).kind));
            return vec![format!("{kinds:?}")];
        }
        if self.is_same_action(pair) {
            return keys;
        }
        vec![format!("{:?} {keys:?}", [self.action(pair, 0), self.action(pair, 1)])]
    }

    fn content(&self, pair: Pair, side: usize) -> Option<Content> {
        match &self.flows[side].event(pair.events[side]?).kind {
            EventKind::Message(wire) => {
                let head = wire.http.as_deref().map(headers).unwrap_or_default();
                Some(Content { head: head.into(), body: shortened(&wire.raw)?.into() })
            }
            EventKind::Exchange(exchange) => {
                let mut http = exchange.http.clone();
                let mut body = Map::new();
                if let Some(url) = &exchange.http.url
                    && let Some((address, query)) = url.split_once('?')
                {
                    http.url = Some(address.to_owned());
                    body = form_fields(query);
                }
                if http.header("content-type").is_some_and(|kind| kind.contains("urlencoded")) {
                    body.extend(form_fields(&exchange.body));
                } else if !exchange.body.is_empty() {
                    body.extend(shortened(&exchange.body)?);
                }
                Some(Content { head: headers(&http).into(), body: body.into() })
            }
            _ => None,
        }
    }
}

/// The fields of a JSON object, with the common prefix of its keys shortened.
fn shortened(json: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(&json.replace(&format!("\"{PREFIX}"), "\"…/")).ok()
}

fn form_fields(encoded: &str) -> Map<String, Value> {
    let fields = form_urlencoded::parse(encoded.as_bytes());
    fields.map(|(name, value)| (name.into_owned(), value.into())).collect()
}

fn headers(http: &HttpHead) -> Map<String, Value> {
    let first_line = match http.status {
        Some(status) => status.to_string(),
        None => [&http.method, &http.url].map(|it| it.as_deref().unwrap_or_default()).join(" "),
    };
    let mut headers = Map::new();
    headers.insert(HTTP_LINE.to_owned(), first_line.into());
    for (name, value) in &http.headers {
        headers.insert(name.clone(), value.as_str().into());
    }
    headers
}

/// Adds the parts of `ours` that `theirs` does not have.
fn find_differences(path: &str, ours: &Value, theirs: Option<&Value>, found: &mut Vec<Field>) {
    match (ours, theirs) {
        _ if Some(ours) == theirs => {}
        (Value::Object(_), Some(theirs @ Value::Object(_)))
        | (Value::Array(_), Some(theirs @ Value::Array(_))) => {
            let other_parts = parts(path, theirs);
            for (path, part) in parts(path, ours) {
                let other = other_parts.iter().find(|(other, _)| *other == path);
                find_differences(&path, part, other.map(|(_, value)| *value), found);
            }
        }
        // A request with no parameters leaves `params` out, so the difference is what it holds.
        (Value::Object(fields), None) if path == "params" && !fields.is_empty() => {
            for (path, part) in parts(path, ours) {
                find_differences(&path, part, None, found);
            }
        }
        _ => found.push(Field {
            path: path.to_owned(),
            value: ours.clone(),
            is_header: false,
            is_changed: theirs.is_some(),
        }),
    }
}

/// An object's fields or an array's items, each with its path.
pub fn parts<'a>(path: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    let dot = if path.is_empty() { "" } else { "." };
    let mut parts = Vec::new();
    for (key, field) in value.as_object().into_iter().flatten() {
        parts.push((format!("{path}{dot}{key}"), field));
    }
    for (n, item) in value.as_array().into_iter().flatten().enumerate() {
        parts.push((format!("{path}[{n}]"), item));
    }
    parts
}

fn add_paths(path: &str, value: &Value, paths: &mut Vec<String>) {
    paths.push(path.to_owned());
    for (path, part) in parts(path, value) {
        add_paths(&path, part, paths);
    }
}
