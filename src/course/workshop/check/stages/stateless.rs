//! The optional stage for revision 2026-07-28, in which there is no handshake.

use serde_json::{Value, json};

use super::primitives::note_uri;
use crate::course::workshop::check::conversation::{Conversation, REVISION};
use crate::course::workshop::check::failure::{Checked, StageFailure};
use crate::course::workshop::check::notes::ADD;
use crate::mcp::protocol::lifecycle::declares;
use crate::mcp::protocol::tools::CallToolParams;
use crate::mcp::protocol::{self, Method, Primitive, Revision, code, meta, shape, to_json};

const STATELESS: Revision = Revision::V2026_07_28;

pub async fn stateless(server: &mut Conversation<'_>) -> Checked {
    server.revision = STATELESS;
    server.launch();
    let discovered = complete_result(server, Method::Discover, Value::Null).await?;
    if !protocol::items(&discovered["supportedVersions"]).contains(&to_json(STATELESS)) {
        let problem = format!(
            "`supportedVersions` does not list {STATELESS}, so a client would not speak it."
        );
        return Err(StageFailure::new(problem)
            .expecting(format!("\"supportedVersions\":[\"{STATELESS}\"]")));
    }
    server.close().await?;

    // A client may skip `server/discover`, so the rest goes to a server that has not seen it.
    server.launch();
    complete_result(server, Method::ListTools, Value::Null).await?;
    let note = server.data.note();
    let arguments = json!({ "title": note.title, "text": note.text });
    complete_result(
        server,
        Method::CallTool,
        to_json(CallToolParams { name: ADD, arguments: &arguments }),
    )
    .await?;
    server.read_back(&note, &[]).await?;
    other_primitives(server, &discovered["capabilities"], &note.title).await?;
    server.close().await?;

    server.launch();
    unknown_revision(server, Method::Discover).await?;
    unknown_revision(server, Method::ListTools).await?;
    missing_capabilities(server).await?;
    server.close().await?;

    // A client that begins with the handshake must still be served.
    server.revision = REVISION;
    server.open_for_calls().await?;
    let note = server.add_new().await?;
    server.read_back(&note, &[]).await?;
    // The trace is shown under the revision that the stage is about.
    server.revision = STATELESS;
    Ok(())
}

/// The lists and reads of the resources and prompts, if the server declares them.
async fn other_primitives(
    server: &mut Conversation<'_>,
    capabilities: &Value,
    title: &str,
) -> Checked {
    if declares(capabilities, Primitive::Prompt) {
        complete_result(server, Method::ListPrompts, Value::Null).await?;
    }
    if !declares(capabilities, Primitive::Resource) {
        return Ok(());
    }
    complete_result(server, Method::ListResources, Value::Null).await?;
    complete_result(server, Method::ListResourceTemplates, Value::Null).await?;
    complete_result(server, Method::ReadResource, note_uri(title)).await?;
    let missing = note_uri(&server.data.title());
    let response = server.ask(Method::ReadResource, missing).await?;
    if response.outcome().is_err_and(|error| error.code == code::RESOURCE_NOT_FOUND) {
        server.remark(format!(
            "A missing resource gets -32002 from you. In {STATELESS} that code must not be sent: \
             use -32602."
        ));
    }
    Ok(())
}

async fn missing_capabilities(server: &mut Conversation<'_>) -> Checked {
    let params = json!({ "_meta": { meta::VERSION: STATELESS } });
    if server.ask(Method::ListTools, params).await?.outcome().is_ok() {
        server.remark(format!(
            "A request with no `{}` in its `_meta` gets a result from you. The specification \
             asks for the error -32602.",
            meta::CLIENT_CAPABILITIES
        ));
    }
    Ok(())
}

/// A result with the fields that every stateless one must have.
async fn complete_result(
    server: &mut Conversation<'_>,
    method: Method,
    params: Value,
) -> Checked<Value> {
    let result = server.result_of(method.clone(), params).await?;
    if let Err(flaw) = shape::check_stateless(&method, &result) {
        let cache =
            if method.is_cacheable() { ",\"ttlMs\":0,\"cacheScope\":\"private\"" } else { "" };
        let problem = format!("In the result of `{method}`, {flaw}.");
        return Err(StageFailure::new(problem)
            .expecting(format!("\"resultType\":\"complete\"{cache}, beside the rest")));
    }
    Ok(result)
}

async fn unknown_revision(server: &mut Conversation<'_>, method: Method) -> Checked {
    let future = format!("{}-01-01", server.data.number() + 2000);
    let params = json!({ "_meta": { meta::VERSION: future, meta::CLIENT_CAPABILITIES: {} } });
    let problem = match server.ask(method, params).await?.outcome() {
        Ok(_) => format!(
            "A request in the revision {future}, which your server cannot know, got a result. \
             Without a handshake, a server cannot offer another revision, so refuse the request."
        ),
        Err(error) if error.code != code::UNSUPPORTED_VERSION => format!(
            "An unknown revision got the code {}. Send -32022, so that a client can tell this \
             error from others.",
            error.code
        ),
        Err(error) if !protocol::items(&error.data["supported"]).contains(&to_json(STATELESS)) => {
            "The refusal does not say which revisions would work. List them in \
             `error.data.supported`."
                .to_owned()
        }
        Err(error) if error.data["requested"] != future => {
            "The refusal does not say which revision was asked for. Copy it into \
             `error.data.requested`."
                .to_owned()
        }
        Err(_) => return Ok(()),
    };
    let expected = format!(
        "\"error\":{{\"code\":-32022,\"message\":…,\
         \"data\":{{\"supported\":[\"{STATELESS}\"],\"requested\":\"{future}\"}}}}"
    );
    Err(StageFailure::new(problem).expecting(expected))
}
