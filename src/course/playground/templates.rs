//! Messages for the learner to start from: valid ones, and broken ones.

use serde_json::{Map, Value, json};

use super::{ListedItem, form};
use crate::mcp::protocol::{Message, Method, Primitive, RequestId, Revision, meta};

pub struct Template {
    pub group: &'static str,
    pub title: String,
    pub about: &'static str,
    pub text: String,
}

impl Template {
    fn new(group: &'static str, title: &str, about: &'static str, message: Value) -> Self {
        Self { group, title: title.to_owned(), about, text: format!("{message:#}") }
    }
}

/// `listed_items` are those of the server that will get the message.
pub fn all(id: i64, listed_items: &[&ListedItem]) -> Vec<Template> {
    let mut templates = handshake(id);
    templates.extend(operations(id, listed_items));
    templates.extend(stateless(id));
    templates.extend(broken(id));
    templates
}

fn handshake(id: i64) -> Vec<Template> {
    let group = "The handshake";
    let params = json!({
        "protocolVersion": Revision::default(),
        "capabilities": {},
        "clientInfo": client_info(),
    });
    vec![
        Template::new(
            group,
            Method::Initialize.name(),
            "Opens the connection. Skip it, to see what a server does then.",
            request(id, Method::Initialize, params),
        ),
        Template::new(
            group,
            Method::Initialized.name(),
            "Ends the handshake. It has no id, so no reply will come.",
            Message::notification(Method::Initialized, ()).json().clone(),
        ),
    ]
}

/// Requests for the server's first tool, resource and prompt. There is always one for a tool.
fn operations(id: i64, listed_items: &[&ListedItem]) -> Vec<Template> {
    let group = "Once it is open";
    let list = request(id, Method::ListTools, Value::Null);
    let mut templates =
        vec![Template::new(group, Method::ListTools.name(), "Asks which tools there are.", list)];
    for (primitive, about) in [
        (Primitive::Tool, "Runs a tool, with nobody to ask for permission."),
        (Primitive::Resource, "Fetches a resource."),
        (Primitive::Prompt, "Fills in a prompt."),
    ] {
        let params = match listed_items.iter().find(|item| item.primitive == primitive) {
            Some(resource) if primitive == Primitive::Resource => {
                json!({ "uri": resource.title() })
            }
            Some(first) => json!({ "name": first.title(), "arguments": example_arguments(first) }),
            None if primitive == Primitive::Tool => json!({ "name": "", "arguments": {} }),
            None => continue,
        };
        let method = primitive.use_method();
        templates.push(Template::new(
            group,
            method.name(),
            about,
            request(id, method.clone(), params),
        ));
    }
    templates
}

fn stateless(id: i64) -> Vec<Template> {
    let group = "The stateless era: no handshake";
    let params = json!({
        "_meta": {
            meta::VERSION: Revision::NEWEST,
            meta::CLIENT_CAPABILITIES: {},
            meta::CLIENT_INFO: client_info(),
        },
    });
    vec![
        Template::new(
            group,
            Method::Discover.name(),
            "Asks which revisions the server speaks.",
            request(id, Method::Discover, params.clone()),
        ),
        Template::new(
            group,
            "tools/list, with _meta",
            "Each request names its revision, so it needs no handshake.",
            request(id, Method::ListTools, params),
        ),
    ]
}

fn broken(id: i64) -> Vec<Template> {
    let group = "Broken on purpose";
    let text =
        format!("{{\n  \"jsonrpc\": \"2.0\",\n  \"id\": {id},\n  \"method\": \"tools/list\",\n}}");
    vec![
        Template::new(
            group,
            "no jsonrpc field",
            "Without it, this is not JSON-RPC.",
            json!({ "id": id, "method": Method::ListTools }),
        ),
        Template::new(
            group,
            "an unknown method",
            "Valid JSON-RPC, with a method that does not exist.",
            request(id, Method::from("tools/dance"), Value::Null),
        ),
        Template { group, title: "not JSON".to_owned(), about: "One comma too many.", text },
    ]
}

fn request(id: i64, method: Method, params: Value) -> Value {
    Message::request(RequestId::Number(id), method, params).json().clone()
}

fn client_info() -> Value {
    json!({ "name": "me", "version": "1" })
}

/// An example value for each required argument.
fn example_arguments(item: &ListedItem) -> Map<String, Value> {
    let mut arguments = Map::new();
    for field in form::fields(item) {
        if field.is_required {
            arguments.insert(field.name.clone(), field.example());
        }
    }
    arguments
}
