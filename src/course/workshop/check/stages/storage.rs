//! The stages about the server's life and its files: persist and shutdown.

use std::time::Duration;

use serde_json::json;

use crate::course::workshop::check::conversation::Conversation;
use crate::course::workshop::check::failure::{Checked, StageFailure};
use crate::course::workshop::check::notes::{DELETE, READ, is_refusal};
use crate::diagnosis::catalog::NO_EXIT_ON_EOF;

/// How long a server may take to end.
const EXIT_TIME: Duration = Duration::from_secs(5);

pub async fn persist(server: &mut Conversation<'_>) -> Checked {
    let tools = server.open_for_calls().await?;
    let mut notes = server.data.awkward_notes();
    for note in &notes {
        server.add(note).await?;
    }
    server.kill().await?;
    let has_files = server.has_files();

    server.open_for_calls().await?;
    let first = server.try_call(READ, json!({ "title": notes[0].title })).await?;
    if is_refusal(&first) {
        let why = if has_files {
            "It wrote files into `NOTES_DIR`, but does not find the note there again."
        } else {
            "It wrote nothing into `NOTES_DIR`, and what is only in memory is lost when the \
             process ends."
        };
        let problem = format!(
            "A note that was added is gone after your server is killed and started again. {why} \
             Write at each add, and read at the start."
        );
        return Err(StageFailure::new(problem)
            .expecting(format!("a text block that holds {}", json!(notes[0].text))));
    }
    // A server that writes without reading first loses the older notes here.
    notes.push(server.add_new().await?);
    // A repair may have no tool for deleting.
    let mut deleted = None;
    if tools.iter().any(|tool| tool["name"] == DELETE) {
        let note = server.add_new().await?;
        server.call(DELETE, json!({ "title": note.title })).await?;
        deleted = Some(note.title);
    }
    server.kill().await?;

    server.open_for_calls().await?;
    for note in &notes {
        server.read_back(note, &notes).await?;
    }
    if let Some(title) = deleted
        && !is_refusal(&server.try_call(READ, json!({ "title": title })).await?)
    {
        let problem = "A note that was deleted is back after your server is started again. \
                       `delete_note` must remove it from `NOTES_DIR` too.";
        return Err(StageFailure::new(problem).expecting("a refusal"));
    }
    // A repair may be fixed by keeping the notes anywhere.
    if !has_files && server.server.host_entry().is_none() {
        let problem = "The notes survive a restart, but your server wrote nothing into \
                       `NOTES_DIR`. Take the folder from that environment variable, so that a host \
                       can choose it.";
        return Err(StageFailure::new(problem).expecting("at least one file in NOTES_DIR"));
    }
    if !has_files {
        let remark = "The notes survive a restart, but they are not in `NOTES_DIR`. So the notes \
                      that these checks add stay in the place where you keep your own.";
        server.remark(remark.to_owned());
    }
    Ok(())
}

pub async fn shutdown(server: &mut Conversation<'_>) -> Checked {
    server.grace = EXIT_TIME;
    server.open().await?;
    server.add_new().await?;
    server.close().await?;
    if server.was_killed() {
        server.last = Default::default();
        let seen = "Your server was still running 5 seconds after its stdin was closed, and had \
                    to be killed.";
        return Err(
            StageFailure::under(&NO_EXIT_ON_EOF, seen).expecting("an exit, with any status")
        );
    }
    Ok(())
}
