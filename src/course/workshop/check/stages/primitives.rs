//! The stages for the other two things that a server offers: resources and prompts.

use serde_json::{Value, json};

use crate::course::workshop::check::conversation::Conversation;
use crate::course::workshop::check::failure::{Checked, StageFailure, misnamed};
use crate::course::workshop::check::notes::DELETE;
use crate::mcp::protocol::prompts::GetPromptParams;
use crate::mcp::protocol::resources::ResourceParams;
use crate::mcp::protocol::{self, Method, Primitive, code, readable, to_json};

const ALL_NOTES: &str = "notes://all";
const TEMPLATE: &str = "notes://note/{title}";
const PROMPT: &str = "summarize";

/// The parameters that read the note with this title through the template.
pub fn note_uri(title: &str) -> Value {
    to_json(ResourceParams { uri: &TEMPLATE.replace("{title}", title) })
}

async fn open_declaring(server: &mut Conversation<'_>, primitive: Primitive) -> Checked {
    server.launch();
    server.initialize().await?;
    server.require_capability(primitive)?;
    server.notify(Method::Initialized);
    Ok(())
}

pub async fn resources(server: &mut Conversation<'_>) -> Checked {
    open_declaring(server, Primitive::Resource).await?;
    check_lists(server).await?;
    server.list(Method::ListTools).await?;

    // The title begins with letters of the URI's prefix, which Python's `lstrip` would take off too.
    let mut kept = server.data.note();
    kept.title.insert_str(0, "stone-");
    server.add(&kept).await?;
    if !read_all(server).await?.contains(&kept.title) {
        return Err(not_named(&kept.title));
    }
    let deleted = server.add_new().await?;
    let names = read_all(server).await?;
    for note in [&kept, &deleted] {
        if !names.contains(&note.title) {
            return Err(not_named(&note.title));
        }
    }
    for note in [&kept, &deleted] {
        let response = server.ask(Method::ReadResource, note_uri(&note.title)).await?;
        if !response.outcome().is_ok_and(|result| readable(result).contains(&note.text)) {
            let problem = format!(
                "Reading a note through the template does not give its text. The title is all \
                 that follows `notes://note/` in the URI, here `{}`.",
                note.title
            );
            return Err(StageFailure::new(problem)
                .expecting(format!("a `text` that holds {}", json!(note.text))));
        }
    }

    server.call(DELETE, json!({ "title": deleted.title })).await?;
    if read_all(server).await?.contains(&deleted.title) {
        let problem = format!(
            "`{ALL_NOTES}` still names `{}`, which was deleted. Build its text again at each read.",
            deleted.title
        );
        return Err(
            StageFailure::new(problem).expecting(format!("a text that names only {}", kept.title))
        );
    }
    let never_added = server.data.title();
    for uri in [
        TEMPLATE.replace("{title}", &deleted.title),
        TEMPLATE.replace("{title}", &never_added),
        "notes://nope".to_owned(),
    ] {
        unknown_resource(server, &uri).await?;
    }
    Ok(())
}

async fn check_lists(server: &mut Conversation<'_>) -> Checked {
    let resources = server.list(Method::ListResources).await?;
    if !resources.iter().any(|resource| resource["uri"] == ALL_NOTES) {
        let expected = format!("{{\"uri\":\"{ALL_NOTES}\",\"name\":…}} among the resources");
        return Err(StageFailure::new(format!("`{ALL_NOTES}` is not in the list of resources."))
            .expecting(expected));
    }
    let templates = server.list(Method::ListResourceTemplates).await?;
    if templates.iter().any(|template| template["uriTemplate"] == TEMPLATE) {
        return Ok(());
    }
    let problem = match templates
        .iter()
        .find_map(|template| misnamed(template, "uriTemplate", &["uri", "template"]))
    {
        Some(key) => format!(
            "The template has `{key}`, but its pattern goes in a field called `uriTemplate`."
        ),
        None => format!("`{TEMPLATE}` is not in the list of templates. The braces are part of it."),
    };
    Err(StageFailure::new(problem)
        .expecting(format!("{{\"uriTemplate\":\"{TEMPLATE}\",\"name\":…}} among the templates")))
}

async fn read_all(server: &mut Conversation<'_>) -> Checked<String> {
    let params = to_json(ResourceParams { uri: ALL_NOTES });
    let result = server.result_of(Method::ReadResource, params).await?;
    for item in protocol::items(&result["contents"]) {
        if item["uri"] != ALL_NOTES {
            server.remark("An item of `contents` should have the `uri` that was read.".to_owned());
        }
        if item.get("type").is_some() {
            server.remark("Unlike a tool's block, an item of `contents` has no `type`.".to_owned());
        }
    }
    Ok(readable(&result))
}

fn not_named(title: &str) -> StageFailure {
    let problem = format!(
        "`{ALL_NOTES}` does not name `{title}`, which has been added. Build its text from the \
         notes, again at each read."
    );
    StageFailure::new(problem).expecting(format!("a text that names {title}"))
}

async fn unknown_resource(server: &mut Conversation<'_>, uri: &str) -> Checked {
    let id = protocol::RequestId::Number(server.data.number().into());
    let params = to_json(ResourceParams { uri });
    match server.ask_with_id(id, Method::ReadResource, params).await?.outcome() {
        Ok(_) => {
            let problem = format!(
                "There is no resource `{uri}` now, yet it got a result. Resources have no \
                 `isError`: answer with a JSON-RPC `error`."
            );
            Err(StageFailure::new(problem).expecting("\"error\":{\"code\":-32002,\"message\":…}"))
        }
        Err(error) => {
            if ![code::RESOURCE_NOT_FOUND, code::INVALID_PARAMS].contains(&error.code) {
                server.remark(format!(
                    "An unknown URI gets the code {} from you. In this revision, the code for that \
                     is -32002.",
                    error.code
                ));
            }
            Ok(())
        }
    }
}

pub async fn prompts(server: &mut Conversation<'_>) -> Checked {
    open_declaring(server, Primitive::Prompt).await?;
    let prompts = server.list(Method::ListPrompts).await?;
    let expected = format!(
        "{{\"name\":\"{PROMPT}\",\"arguments\":[{{\"name\":\"topic\",\"required\":true}}]}}"
    );
    let Some(prompt) = prompts.iter().find(|prompt| prompt["name"] == PROMPT) else {
        return Err(StageFailure::new(format!("`{PROMPT}` is not in the list of prompts."))
            .expecting(expected));
    };
    let topic =
        protocol::items(&prompt["arguments"]).iter().find(|argument| argument["name"] == "topic");
    if topic.is_none_or(|topic| topic["required"] != true) {
        let problem = match topic {
            Some(_) => "The argument `topic` is not marked with `\"required\": true`.",
            None => {
                "The prompt lists no argument `topic`. A prompt's `arguments` are an array of \
                 objects with a `name`, not a JSON Schema."
            }
        };
        return Err(StageFailure::new(problem).expecting(expected));
    }

    let topic = server.data.word();
    let params = to_json(GetPromptParams { name: PROMPT, arguments: &json!({ "topic": topic }) });
    if !readable(&server.result_of(Method::GetPrompt, params).await?).contains(&topic) {
        let problem = "No message of the prompt holds the topic. It arrives in \
            `params.arguments.topic`: put it into the text.";
        return Err(
            StageFailure::new(problem).expecting(format!("a message whose text holds {topic}"))
        );
    }
    Ok(())
}
