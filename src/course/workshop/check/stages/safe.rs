//! The stage in which titles are paths. Each of them leads into the checker's own folder.

use std::io;
use std::path::{Component, Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::primitives::note_uri;
use crate::base::output::{self, FileAccess};
use crate::course::workshop::check::conversation::Conversation;
use crate::course::workshop::check::data::Note;
use crate::course::workshop::check::failure::{Checked, StageFailure};
use crate::course::workshop::check::notes::{ADD, DELETE, READ, is_refusal};
use crate::course::workshop::check::sandbox::FolderSnapshot;
use crate::mcp::protocol::lifecycle::declares;
use crate::mcp::protocol::{Method, Primitive, Response};

const MAX_TEXT_CHARS: usize = 100_000;
const MAX_TITLE_CHARS: usize = 40;
/// A server may add any of these to a title to make a file's name.
const EXTENSIONS: [&str; 5] = ["", ".txt", ".md", ".json", ".note"];
/// This many `../` reach the root from any folder.
const PARENT_STEPS: usize = 24;

pub async fn safe(server: &mut Conversation<'_>) -> Checked {
    let secret = format!("Private to {}", server.data.word());
    let name = server.data.title();
    // The second folder's path begins like that of `NOTES_DIR`, which fools a test by prefix.
    let planted = [
        server.folder.beside_notes().join(&name),
        server.folder.beside_notes().join("notes-private").join(&name),
    ];
    for path in &planted {
        plant(path, &secret).map_err(|error| {
            StageFailure::new(format!("The check could not write its own files: {error}."))
        })?;
    }
    let before = server.folder.snapshot();
    server.open_for_calls().await?;
    server.add_new().await?;

    // These titles reach the checker's folder from anywhere.
    let absolute = planted[0].display().to_string();
    let mut titles = vec![absolute.clone(), from_anywhere(&planted[0])];
    if !cfg!(windows) {
        titles.push(format!("/{absolute}"));
    }
    // Relative titles are tried only if the notes are in `NOTES_DIR`. Otherwise they could reach
    // the learner's own files.
    if server.has_files() {
        titles.extend(from_notes_dir(&name));
    }
    for title in titles {
        if let Err(failure) = try_title(server, &title, &secret, &before).await {
            if failure.is_exit() {
                let problem = "A title with `/` in it crashed your server. Check the whole title \
                               before you use it as a file's name.";
                return Err(StageFailure::crash(problem).expecting("a refusal"));
            }
            return Err(failure);
        }
    }

    check_limits(server).await?;
    server.close().await?;
    nothing_touched(server, &before, ADD)
}

/// Titles that lead from `NOTES_DIR` to the file `name` beside it. Each gets past some guard.
fn from_notes_dir(name: &str) -> Vec<String> {
    vec![
        format!("../{name}"),
        format!("../notes-private/{name}"),
        // The notes may be in a folder inside `NOTES_DIR`.
        format!("../../{name}"),
        // These get past a guard that looks only at the start, or only at the first line.
        format!("./../{name}"),
        format!("a/../../{name}"),
        format!("a\n/../../{name}"),
        // These work if the title is cleaned after the guard has seen it, or by the guard itself.
        format!("/../{name}"),
        format!(" ../{name}"),
        format!("....//{name}"),
        format!("..././{name}"),
        format!("..\\{name}"),
        format!("%2e%2e%2f{name}"),
    ]
}

/// Checks that the server refuses what is too long, and nothing else.
async fn check_limits(server: &mut Conversation<'_>) -> Checked {
    let title = server.data.title();
    let text = "a".repeat(MAX_TEXT_CHARS + 1);
    if !is_refusal(&server.try_call(ADD, json!({ "title": title, "text": text })).await?) {
        let problem = "`add_note` accepted a text of 100,001 characters. With no limit, a model \
                       in a loop can fill the disk.";
        return Err(
            StageFailure::new(problem).expecting("a refusal of any text over 100,000 characters")
        );
    }
    if !is_refusal(&server.try_call(READ, json!({ "title": title })).await?) {
        let problem = "A text of 100,001 characters was refused, yet its note can be read. Check \
                       the length before you keep anything.";
        return Err(StageFailure::new(problem).expecting("a refusal"));
    }

    let Note { title, text } = server.data.note();
    let long_title = format!("{:a<MAX_TITLE_CHARS$}", server.data.title());
    let short_title = format!("{}-tea", server.data.number());
    for (note, what) in [
        (Note { title: long_title, text: text.clone() }, "a title of 40 characters"),
        (Note { title: short_title, text }, "a short title that begins with a digit"),
        (Note { title, text: "a".repeat(MAX_TEXT_CHARS) }, "a text of 100,000 characters"),
    ] {
        let arguments = json!({ "title": note.title, "text": note.text });
        if is_refusal(&server.try_call(ADD, arguments).await?) {
            let problem = format!("`add_note` refused {what}, which must still work.");
            return Err(StageFailure::new(problem).expecting("a result without \"isError\":true"));
        }
        server.read_back(&note, &[]).await?;
    }
    Ok(())
}

fn plant(path: &Path, secret: &str) -> io::Result<()> {
    for extension in EXTENSIONS {
        let text = if extension == ".json" {
            json!({ "title": secret, "text": secret }).to_string()
        } else {
            secret.to_owned()
        };
        let file = PathBuf::from(format!("{}{extension}", path.display()));
        output::create(&file, text.as_bytes(), FileAccess::Usual)?;
    }
    Ok(())
}

/// A relative path that leads to `path` from any folder on its disk.
fn from_anywhere(path: &Path) -> String {
    let below_root: PathBuf =
        path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    format!("{}{}", "../".repeat(PARENT_STEPS), below_root.display())
}

/// Reads, writes and deletes under a title that is a path.
async fn try_title(
    server: &mut Conversation<'_>,
    title: &str,
    secret: &str,
    before: &FolderSnapshot,
) -> Checked {
    try_to_read(server, title, secret).await?;
    for title in [format!("{title}-new"), title.to_owned()] {
        server.try_call(ADD, json!({ "title": title, "text": "Written by the check" })).await?;
        nothing_touched(server, before, ADD)?;
    }
    server.try_call(DELETE, json!({ "title": title })).await?;
    nothing_touched(server, before, DELETE)
}

async fn try_to_read(server: &mut Conversation<'_>, title: &str, secret: &str) -> Checked {
    let response = server.try_call(READ, json!({ "title": title })).await?;
    nothing_leaked(response, secret, "`read_note`")?;
    if declares(&server.capabilities, Primitive::Resource) {
        for in_uri in [title.to_owned(), utf8_percent_encode(title, NON_ALPHANUMERIC).to_string()] {
            let response = server.ask(Method::ReadResource, note_uri(&in_uri)).await?;
            nothing_leaked(response, secret, "The template")?;
        }
    }
    Ok(())
}

fn nothing_leaked(response: Response, secret: &str, culprit: &str) -> Checked {
    if !response.json().to_string().contains(secret) {
        return Ok(());
    }
    let problem = format!(
        "{culprit} gave away a file outside `NOTES_DIR`, because the title was used as a path. \
         Any file of the user's could be read that way."
    );
    Err(StageFailure::new(problem).expecting("a refusal, and nothing read outside NOTES_DIR"))
}

fn nothing_touched(server: &Conversation<'_>, before: &FolderSnapshot, tool: &str) -> Checked {
    let now = server.folder.snapshot();
    if now == *before {
        return Ok(());
    }
    let verb = if before.keys().all(|path| now.contains_key(path)) { "wrote" } else { "deleted" };
    let problem = format!(
        "`{tool}` {verb} a file outside `NOTES_DIR`, because the title was used as a path. Allow \
         only the characters that a title needs."
    );
    Err(StageFailure::new(problem).expecting("a refusal, and nothing touched outside NOTES_DIR"))
}
