//! The stages in which the host is the client of one server, and the user chooses the tools.

use crate::course::workshop::check::host::mistake::{Checked, Mistake, NO_RESULT, NOT_JSON};
use crate::course::workshop::check::host::plan::{Behaviour, PlannedCall};
use crate::course::workshop::check::host::session::Session;
use crate::course::workshop::check::host::user::{self, ToolNaming};
use crate::course::workshop::check::host::wire::{Handshake, INITIALIZE};

pub async fn launch(session: &mut Session) -> Checked {
    user::type_line(session, "/tools").await?;
    reach(session, Handshake::Asked).await?;
    // A host that does not wait for the reply shows that now.
    session.settle().await?;
    session.answer_openings();
    reach(session, Handshake::Done).await?;
    if session.connections.values().any(|connection| !connection.launch.has_path) {
        session.remarks.push(
            "The server got only the `env` of its entry, and so no `PATH`. Most real servers need \
             one, so add the entry's variables to your own."
                .to_owned(),
        );
    }
    Ok(())
}

async fn reach(session: &mut Session, wanted: Handshake) -> Checked {
    let has_reached = |session: &Session| {
        let mut handshakes = session.connections.values().map(|connection| connection.handshake);
        handshakes.any(|handshake| handshake == wanted || handshake == Handshake::NotNeeded)
    };
    let otherwise = |session: &Session| {
        user::not_connected(session).unwrap_or_else(|| {
            Mistake::new("The server got no `initialize`.", "Begin with that request.")
                .expecting(INITIALIZE)
        })
    };
    session.expect(has_reached, otherwise).await
}

/// The user calls each tool in turn. Each shows one thing that a server may do.
pub async fn call_each_tool(session: &mut Session, naming: ToolNaming) -> Checked {
    user::list_tools(session).await?;
    for named in user::names_to_type(session, naming) {
        user::call_tool(session, &named, not_printed).await?;
    }
    let is_about_ids = session.plan.tools()[0].behaviour == Behaviour::NotifiesFirst;
    if is_about_ids && session.connections.values().any(|connection| connection.has_reused_id) {
        session.remarks.push(
            "Your host used one `id` for several requests. Give each a new one, or a late reply \
             will look like the reply to the next request."
                .to_owned(),
        );
    }
    Ok(())
}

pub async fn go_on_after_errors(session: &mut Session, naming: ToolNaming) -> Checked {
    call_each_tool(session, naming).await?;
    session.story_length = Some(session.recorder.count());
    // The stage has passed, so nothing that the host does from here on is a failure.
    let line = "/call nope {}";
    if user::type_line(session, line).await.is_ok()
        && user::has_ended(session).await.unwrap_or(false)
    {
        session.remarks.push(format!(
            "Your host ended when the user typed `{line}`, which names no tool. Catch every kind \
             of error for each line, print it, and go on."
        ));
    }
    Ok(())
}

/// Why the result of a call that has reached the server may be missing.
fn not_printed(session: &Session, call: &PlannedCall) -> Mistake {
    let printed = session.transcript.printed();
    let texts = call.texts();
    let (seen, advice) = match call.tool.behaviour {
        Behaviour::MixesBlocks if printed.contains(r"C:\\maps") => (
            "Your host printed the result as data, with its quotes and backslashes escaped.",
            "Print the `text` of each block itself.",
        ),
        Behaviour::MixesBlocks => (
            "The result had an image between two texts, and at least one of the texts was not \
             printed.",
            "Only a block whose `type` is `text` has a `text`. Skip the others.",
        ),
        _ if printed.contains(&texts[0]) => (
            "Your host printed only the first text block of the result.",
            "`content` is an array, so print the `text` of every block in it.",
        ),
        Behaviour::Works => (
            "The server replied to the call, but its text was not printed.",
            "The reply's `result` has an array `content`. Print the `text` of each block in it.",
        ),
        Behaviour::NotifiesFirst => (
            "The server sent notifications before its reply, and the result was not printed.",
            "The next line is not always the reply. Read on until a message has your request's \
             `id`. A notification has no `id`.",
        ),
        Behaviour::PingsFirst | Behaviour::PingsWithSameId => (
            "Your host answered the server's `ping`, but did not print the result that followed.",
            "After the answer, read on until the reply to your own request comes.",
        ),
        Behaviour::LogsFirst => (
            "The server wrote a long log to stderr before its reply, and the result was not printed.",
            "A log is not a message, so keep the server's stderr apart from its stdout.",
        ),
        Behaviour::ToolError => (
            "The tool failed with `isError: true`, and its message was not printed.",
            "Such a reply is still a `result`. Print the text blocks of its `content`, and go on.",
        ),
        Behaviour::RpcError => (
            "The server replied with a JSON-RPC error, and its message was not printed.",
            "Such a reply has `error` in place of `result`. Print its `message`, and go on.",
        ),
    };
    let mistake = Mistake::new(seen, advice);
    match call.tool.behaviour {
        Behaviour::MixesBlocks => mistake.explaining(["'text'"]),
        Behaviour::NotifiesFirst => mistake.explaining(NO_RESULT).explaining(["'id'"]),
        Behaviour::PingsFirst | Behaviour::PingsWithSameId => mistake.explaining(NO_RESULT),
        Behaviour::LogsFirst => mistake.explaining(NOT_JSON),
        Behaviour::RpcError | Behaviour::ToolError => {
            mistake.explaining(NO_RESULT).explaining(texts)
        }
        Behaviour::Works => mistake,
    }
}
