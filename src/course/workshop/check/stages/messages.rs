//! The first three stages, which are about JSON-RPC.

use std::time::Duration;

use serde_json::{Value, json};

use crate::course::workshop::check::conversation::{Conversation, REVISION};
use crate::course::workshop::check::failure::{self, Checked, Problem, StageFailure};
use crate::diagnosis::catalog::{EXITS_ON_BAD_LINE, UNKNOWN_METHOD_ACCEPTED};
use crate::mcp::protocol::{Message, Method, RequestId, code};

/// If nothing comes for this long after the notifications, the server has rightly not replied.
const SILENCE: Duration = Duration::from_millis(500);

pub async fn hello(server: &mut Conversation<'_>) -> Checked {
    server.launch();
    server.initialize().await?;
    if server.revision != REVISION {
        let remark = format!(
            "You answer with the revision {}. That is allowed, but this client offered {REVISION}, which is newer.",
            server.revision
        );
        server.remarks.push(remark);
    }
    Ok(())
}

pub async fn notifications(server: &mut Conversation<'_>) -> Checked {
    server.open().await?;
    // We wait after each notification, so that a failure shows the one that caused it.
    server.expect_silence(SILENCE / 3).await?;
    let unknown = format!("notifications/{}", server.data.word());
    server.notify(Method::Unknown(unknown.into()));
    server.expect_silence(SILENCE / 3).await?;
    let params = json!({ "requestId": server.data.number() });
    server.send_notification(Message::notification(Method::Cancelled, params));
    server.expect_silence(SILENCE / 3).await
}

pub async fn requests(server: &mut Conversation<'_>) -> Checked {
    server.open().await?;
    let id = RequestId::Number(server.data.number().into());
    ping(server, id).await?;
    let id = RequestId::Number(server.data.number().into());
    unknown_method(server, id).await?;
    let digits = server.data.number().to_string();
    for id in [RequestId::Number(0), RequestId::Text(server.data.word()), RequestId::Text(digits)] {
        ping(server, id).await?;
    }
    let id = RequestId::Text(server.data.word());
    unknown_method(server, id).await?;
    let words = format!("this is not JSON, {}", server.data.word());
    bad_line(server, words).await?;
    bad_line(server, String::new()).await
}

async fn ping(server: &mut Conversation<'_>, id: RequestId) -> Checked {
    let response = server.ask_with_id(id, Method::Ping, Value::Null).await?;
    let result =
        response.into_outcome().map_err(|error| failure::refused(&Method::Ping, &error))?;
    let is_empty = result
        .as_object()
        .is_some_and(|fields| fields.keys().all(|key| key == "_meta" || key == "resultType"));
    if is_empty {
        return Ok(());
    }
    let problem = if result.get("protocolVersion").is_some() {
        "Your server answers `ping` as if it were `initialize`. Choose the reply by the request's `method`."
    } else {
        "`ping` must get an empty result. The reply alone shows that the server is running."
    };
    Err(StageFailure::new(problem).expecting("\"result\":{}"))
}

async fn unknown_method(server: &mut Conversation<'_>, id: RequestId) -> Checked {
    let method = Method::Unknown(format!("notes/{}", server.data.word()).into());
    let problem = match server.ask_with_id(id, method.clone(), Value::Null).await?.outcome() {
        Err(error) => {
            let remark = format!(
                "An unknown method gets the code {} from you. In JSON-RPC, the code for that is \
                 -32601.",
                error.code
            );
            if error.code != code::METHOD_NOT_FOUND {
                server.remark(remark);
            }
            return Ok(());
        }
        Ok(result) if result.get("error").is_some() => Problem::from(
            "The error is inside `result`. Put `error` at the top level of the reply, in place of \
             `result`.",
        ),
        Ok(_) => Problem::under(
            &UNKNOWN_METHOD_ACCEPTED,
            format!("There is no method `{method}`, yet it got a result."),
        ),
    };
    Err(StageFailure::new(problem).expecting("\"error\":{\"code\":-32601,\"message\":…}"))
}

/// Sends a bad line, and then a ping to see whether the server still runs.
async fn bad_line(server: &mut Conversation<'_>, line: String) -> Checked {
    server.send_bad_line(&line);
    let id = RequestId::Number(server.data.number().into());
    let Err(failure) = ping(server, id).await else { return Ok(()) };
    let what = if line.is_empty() { "An empty line" } else { "A line that is not JSON" };
    server.last.sent = Some(if line.is_empty() { "an empty line".to_owned() } else { line });
    if failure.is_exit() {
        return Err(StageFailure::under(&EXITS_ON_BAD_LINE, format!("{what} ended your server."))
            .expecting("an error or nothing, and a server that goes on reading"));
    }
    Err(failure.expecting("an error or nothing, and then a reply to the next request"))
}
