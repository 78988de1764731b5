//! The notes server's own tools and lists, as the stages use them.

use serde_json::{Value, json};

use super::conversation::Conversation;
use super::data::Note;
use super::failure::{Checked, StageFailure, sample};
use crate::diagnosis::catalog::ENDLESS_PAGINATION;
use crate::mcp::protocol::lifecycle::declares;
use crate::mcp::protocol::pagination::{MAX_PAGES, PageParams};
use crate::mcp::protocol::tools::CallToolParams;
use crate::mcp::protocol::{self, Method, Primitive, Response, readable, to_json};

pub const ADD: &str = "add_note";
pub const READ: &str = "read_note";
pub const SEARCH: &str = "search_notes";
pub const DELETE: &str = "delete_note";

/// A refusal is a JSON-RPC error, or a result with `isError`.
pub fn is_refusal(response: &Response) -> bool {
    response.outcome().ok().is_none_or(|result| result["isError"] == true)
}

impl Conversation<'_> {
    /// The response to a tool call, which may be a refusal.
    pub async fn try_call(&mut self, name: &str, arguments: Value) -> Checked<Response> {
        self.ask(Method::CallTool, to_json(CallToolParams { name, arguments: &arguments })).await
    }

    /// The result of a tool call that must work.
    pub async fn call(&mut self, name: &str, arguments: Value) -> Checked<Value> {
        let params = to_json(CallToolParams { name, arguments: &arguments });
        let result = self.result_of(Method::CallTool, params).await?;
        if result["isError"] == true {
            let problem = format!(
                "`{name}` reports a failure for a call that should work: {}",
                sample(&readable(&result))
            );
            return Err(StageFailure::new(problem).expecting("a result without \"isError\":true"));
        }
        Ok(result)
    }

    pub async fn add(&mut self, note: &Note) -> Checked {
        self.call(ADD, json!({ "title": note.title, "text": note.text })).await?;
        Ok(())
    }

    /// Draws a note, and adds it.
    pub async fn add_new(&mut self) -> Checked<Note> {
        let note = self.data.note();
        self.add(&note).await?;
        Ok(note)
    }

    /// Reads `note`, which must come back as it was added. `others` have been added too.
    pub async fn read_back(&mut self, note: &Note, others: &[Note]) -> Checked {
        let text = readable(&self.call(READ, json!({ "title": note.title })).await?);
        let other =
            others.iter().find(|other| other.title != note.title && text.contains(&other.text));
        let problem = match other {
            None if text.contains(&note.text) => return Ok(()),
            None => how_it_differs(&text, &note.text),
            Some(_) if text.contains(&note.text) => {
                "`read_note` gives other notes too. Give only the one that is asked for.".to_owned()
            }
            Some(other) => format!(
                "`read_note` gave the text of `{}`, but `{}` was asked for. Keep each note under its own title.",
                other.title, note.title
            ),
        };
        Err(StageFailure::new(problem)
            .expecting(format!("a text block that holds {}", json!(note.text))))
    }

    /// Whether the server keeps any file in `NOTES_DIR`.
    pub fn has_files(&self) -> bool {
        self.folder.notes().read_dir().is_ok_and(|mut files| files.next().is_some())
    }

    /// Fails unless the server has declared that it has this kind of thing.
    pub fn require_capability(&mut self, primitive: Primitive) -> Checked {
        if declares(&self.capabilities, primitive) {
            return Ok(());
        }
        let name = primitive.capability();
        let problem = match self.capabilities.get(name) {
            Some(value) => format!(
                "The capability `{name}` is `{value}`, but must be an object. An empty one means \"I have some\"."
            ),
            None => format!(
                "The result of `initialize` does not declare `{name}`, so a host would never ask for them."
            ),
        };
        Err(StageFailure::new(problem)
            .expecting(format!("\"capabilities\":{{\"{name}\":{{}}}}, with any others")))
    }

    /// Every item of a list, from all of its pages.
    pub async fn list(&mut self, method: Method) -> Checked<Vec<Value>> {
        let field = method.list_field().unwrap_or_default();
        let mut items = Vec::new();
        let mut params = Value::Null;
        for _ in 0..MAX_PAGES {
            let page = self.result_of(method.clone(), params).await?;
            items.extend_from_slice(protocol::items(&page[field]));
            let Some(cursor) = page["nextCursor"].as_str() else { return Ok(items) };
            params = to_json(PageParams { cursor });
            if items.len() > MAX_PAGES {
                break;
            }
        }
        let seen = format!("`{method}` never reaches its last page.");
        Err(StageFailure::under(&ENDLESS_PAGINATION, seen))
    }
}

/// Why the text that `read_note` gave may lack the text that was `added`.
fn how_it_differs(text: &str, added: &str) -> String {
    let in_ascii: String = added.chars().take_while(char::is_ascii).collect();
    let first_line = added.lines().next().unwrap_or_default();
    let holds_it_as_json = serde_json::from_str::<Value>(text)
        .is_ok_and(|json| json.to_string().contains(json!(added).to_string().trim_matches('"')));
    let sentence = if holds_it_as_json {
        "The note comes back encoded as JSON a second time, with `\\\"` or `\\n` in it. Put the \
         text into the block as it is: the message as a whole is encoded once."
    } else if text.trim().is_empty() {
        "`read_note` gives no text. Keep the note in `add_note`, and give it back here."
    } else if in_ascii != added && text.contains(&in_ascii) {
        "Letters that are not ASCII come back changed. Read and write everything as UTF-8: stdin, \
         stdout and files."
    } else if first_line != added && text.contains(first_line) {
        "The note's line breaks, or the lines after the first, do not come back as they were."
    } else if added.contains('"')
        && added.split(['"', '\\']).next().is_some_and(|start| text.contains(start))
    {
        "The note's quotes or backslashes do not come back as they were."
    } else if added.starts_with(text.trim_end_matches(['.', '…'])) {
        "Only the start of the note comes back."
    } else {
        return format!(
            "`read_note` gives \"{}\", not the text that was added. Keep what `add_note` is \
             given, and look it up by `title`. Notes differ in every check, so a fixed answer \
             cannot pass.",
            sample(text)
        );
    };
    sentence.to_owned()
}
