//! The stage that adds `search_notes` and `delete_note`.

use serde_json::json;

use super::tools::{A_REFUSAL, check_definition};
use crate::course::workshop::check::conversation::Conversation;
use crate::course::workshop::check::data::Note;
use crate::course::workshop::check::failure::{Checked, StageFailure};
use crate::course::workshop::check::notes::{DELETE, READ, SEARCH, is_refusal};
use crate::mcp::protocol::readable;

pub async fn search(server: &mut Conversation<'_>) -> Checked {
    let tools = server.open_for_calls().await?;
    check_definition(&tools, SEARCH, &["query"])?;
    check_definition(&tools, DELETE, &["title"])?;

    // The first note and the last note share a word.
    let shared = server.data.word();
    let mut notes = [server.data.note(), server.data.note(), server.data.note()];
    notes[0].text += &format!(" or {shared}");
    notes[2].text = format!("From {shared}: {}", notes[2].text);
    let on_next_line = server.data.word();
    let with_signs = format!("1+1 [{}] is \"2\"?", server.data.word());
    notes[1].text += &format!("\nSee {on_next_line}s: {with_signs}");
    for note in &notes {
        server.add(note).await?;
    }
    let nowhere = server.data.word();
    // No note's text holds these queries. They match only if titles are searched, or if a query is
    // taken as a pattern.
    let part_of_title = notes[0].title[2..].to_owned();
    let patterns = [".", "_", "%", "*"].map(|sign| shared.replacen('o', sign, 1));
    for query in [&shared, &on_next_line, &nowhere, &part_of_title] {
        expect_matches(server, query, &notes, &[]).await?;
    }
    for query in patterns.iter().chain([&with_signs]) {
        expect_matches(server, query, &notes, &[]).await?;
    }

    let [deleted, kept @ ..] = &notes;
    server.call(DELETE, json!({ "title": deleted.title })).await?;
    if !is_refusal(&server.try_call(READ, json!({ "title": deleted.title })).await?) {
        let problem = format!("`{}` can still be read after `{DELETE}`.", deleted.title);
        return Err(StageFailure::new(problem).expecting(A_REFUSAL));
    }
    expect_matches(server, &shared, kept, std::slice::from_ref(deleted)).await?;
    for note in kept {
        server.read_back(note, &[]).await?;
    }
    Ok(())
}

/// A search must name each of `notes` that holds the query, no other, and none that is `deleted`.
async fn expect_matches(
    server: &mut Conversation<'_>,
    query: &str,
    notes: &[Note],
    deleted: &[Note],
) -> Checked {
    let mut wanted = Vec::new();
    for note in notes.iter().filter(|note| note.text.contains(query)) {
        wanted.push(note.title.as_str());
    }
    let arguments = json!({ "query": query });
    let (text, expected) = if wanted.is_empty() {
        let response = server.try_call(SEARCH, arguments).await?;
        if is_refusal(&response) {
            let problem = "A search that finds nothing is answered as a failure. The tool has \
                           worked, so give an ordinary result that says so.";
            return Err(StageFailure::new(problem).expecting("a result without \"isError\":true"));
        }
        let text = response.outcome().map(readable).unwrap_or_default();
        (text, "a text that names no note".to_owned())
    } else {
        (
            readable(&server.call(SEARCH, arguments).await?),
            format!("a text that names {}", wanted.join(" and ")),
        )
    };
    let is_named = |note: &&Note| text.contains(&note.title);
    let problem = if let Some(title) = wanted.iter().find(|title| !text.contains(*title)) {
        format!(
            "The search does not name `{title}`, whose text holds `{query}`. Look in the text of \
             every note, and give the title of each that matches."
        )
    } else if let Some(note) = notes.iter().filter(is_named).find(|note| !note.text.contains(query))
    {
        format!(
            "The search names `{}`, whose text does not hold `{query}`. Look only in the text, and \
             match the query as plain text, not as a pattern.",
            note.title
        )
    } else if let Some(note) = deleted.iter().find(is_named) {
        format!("The search still names `{}`, which was deleted.", note.title)
    } else {
        return Ok(());
    };
    Err(StageFailure::new(problem).expecting(expected))
}
