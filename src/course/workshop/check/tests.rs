//! The checker against a notes server in Rust, which can be given any one of a beginner's bugs.
//! It runs on pipes in memory and a paused clock, so no test needs Python or Node, or waits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::Mutex;

use super::launch::{LaunchOptions, StartServer};
use super::*;
use crate::course::failure::FailureReport;
use crate::mcp::server::stdio::SimulatedProcess;
use crate::mcp::trace::{EventKind, Recorder, Transport};
use crate::mcp::transport::{Link, Tap, pipes};
use Bug::*;
use NotesStage::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    Sound,
    SlowToStart,
    RepliesAsThePingGoes,
    RepliesLateFromATask,
    NullCursor,
    LacksStructuredContent,
    UndefinedName,
    WritesAtExit,
    SearchesTitles,
    GuardsOnlyTheStart,
    NeverReplies,
    NoFlush,
    FlushesOnlyPings,
    PrintsALog,
    PrintsAtExit,
    Indents,
    FixedId,
    IdAsText,
    AnswersNotifications,
    CrashesOnNotification,
    DropsIdZero,
    IgnoresUnknownMethods,
    CrashesOnBadLine,
    UndeclaredTools,
    BareArray,
    NothingRequired,
    CannedAnswer,
    EncodesTwice,
    MissingNoteIsAnError,
    ChecksNoArguments,
    SearchNamesAll,
    ContentForContents,
    PromptAsString,
    ForgetsNotes,
    DeletesOnlyInMemory,
    TextAsNumber,
    TitleAsPath,
    NoSizeLimit,
    NeverExits,
}

struct FakeServer {
    bug: Bug,
    folder: PathBuf,
    notes: BTreeMap<String, Value>,
}

impl StartServer for Bug {
    fn start_with_process_id(
        &self,
        recorder: &Recorder,
        options: &LaunchOptions,
    ) -> (Link, Option<u32>) {
        let tap = Tap::launch(recorder, "notes", Transport::Stdio, "notes");
        let (to_server, stdin) = tokio::io::duplex(1 << 20);
        let (stdout, from_server) = tokio::io::duplex(1 << 20);
        let saved =
            std::fs::read(options.notes_dir.join("all")).ok().filter(|_| *self != ForgetsNotes);
        let notes = saved.map_or(BTreeMap::new(), |bytes| serde_json::from_slice(&bytes).unwrap());
        let server = FakeServer { bug: *self, folder: options.notes_dir.clone(), notes };
        let task = tokio::spawn(server.serve(stdin, stdout, tap.clone()));
        (pipes::link(tap, to_server, from_server, SimulatedProcess(task)), None)
    }
}

impl FakeServer {
    async fn serve(mut self, stdin: DuplexStream, stdout: DuplexStream, tap: Tap) -> i32 {
        let stdout = Arc::new(Mutex::new(stdout));
        if self.bug == SlowToStart {
            tokio::time::sleep(std::time::Duration::from_millis(1900)).await;
        }
        let mut lines = BufReader::new(stdin).lines();
        let mut buffer = String::new();
        while let Some(line) = lines.next_line().await.unwrap() {
            let message: Value = match serde_json::from_str(&line) {
                Ok(message) => message,
                Err(_) if self.bug == CrashesOnBadLine => return 1,
                Err(_) => continue,
            };
            if self.bug == CrashesOnNotification && message.get("id").is_none() {
                tap.note(EventKind::Stderr { text: "Traceback:\n  line 9\nKeyError: 'id'".into() });
                return 1;
            }
            if self.bug == RepliesAsThePingGoes && message["method"] == "prompts/get" {
                tokio::time::sleep(std::time::Duration::from_millis(750)).await;
            }
            match (self.reply(&message), self.bug) {
                (None, _) => {}
                (Some(reply), RepliesLateFromATask) if message["method"] != "ping" => {
                    let seconds = if message["method"] == "tools/call" { 8 } else { 2 };
                    let stdout = stdout.clone();
                    tokio::spawn(async move {
                        tokio::time::sleep(std::time::Duration::from_secs(seconds)).await;
                        stdout.lock().await.write_all(format!("{reply}\n").as_bytes()).await
                    });
                }
                (Some(reply), Indents) => buffer += &format!("{reply:#}\n"),
                (Some(reply), PrintsALog) => buffer += &format!("got a line\n{reply}\n"),
                (Some(reply), _) => buffer += &format!("{reply}\n"),
            }
            let is_held = self.bug == NoFlush
                || self.bug == FlushesOnlyPings && message["method"] == "tools/list";
            if !is_held {
                let _ = stdout.lock().await.write_all(std::mem::take(&mut buffer).as_bytes()).await;
            }
        }
        match self.bug {
            NeverExits => std::future::pending().await,
            WritesAtExit => self.save(),
            PrintsAtExit => buffer += "bye\n",
            _ => {}
        }
        let _ = stdout.lock().await.write_all(buffer.as_bytes()).await;
        0
    }

    fn reply(&mut self, message: &Value) -> Option<Value> {
        let id = match (message.get("id"), self.bug) {
            (None, AnswersNotifications) => Value::Null,
            (None, _) | (_, NeverReplies) => return None,
            (Some(id), DropsIdZero) if id == 0 => return None,
            (Some(_), FixedId) => json!(1),
            (Some(id), IdAsText) => json!(id.to_string()),
            (Some(id), _) => id.clone(),
        };
        Some(match self.answer(message["method"].as_str().unwrap(), &message["params"]) {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err(-32601) if self.bug == IgnoresUnknownMethods => return None,
            Err(code) => {
                json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": "No" } })
            }
        })
    }

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, i64> {
        Ok(match method {
            "initialize" => {
                let tools = if self.bug == UndeclaredTools { "tool" } else { "tools" };
                let capabilities = json!({ tools: {}, "resources": {}, "prompts": {} });
                json!({
                    "protocolVersion": "2025-11-25",
                    "capabilities": capabilities,
                    "serverInfo": { "name": "n", "version": "1" },
                })
            }
            "ping" => json!({}),
            "tools/list" if self.bug == BareArray => self.tools(),
            "tools/list" if self.bug == NullCursor => {
                json!({ "tools": self.tools(), "nextCursor": null })
            }
            "tools/list" if self.bug == LacksStructuredContent => {
                let mut tools = self.tools();
                tools[1]["outputSchema"] = json!({ "type": "object" });
                json!({ "tools": tools })
            }
            "tools/list" => json!({ "tools": self.tools() }),
            "tools/call" => match self.call(params["name"].as_str().unwrap(), &params["arguments"])
            {
                Some(_) if self.bug == TextAsNumber => {
                    json!({ "content": [{ "type": "text", "text": 1 }] })
                }
                Some(text) => json!({ "content": [{ "type": "text", "text": text }] }),
                None if self.bug == UndefinedName => {
                    let block = json!({ "type": "text", "text": "ToolError is not defined" });
                    json!({ "content": [block], "isError": true })
                }
                None if self.bug == MissingNoteIsAnError => return Err(-32603),
                None => json!({ "content": [{ "type": "text", "text": "No" }], "isError": true }),
            },
            "resources/list" => json!({ "resources": [{ "uri": "notes://all", "name": "all" }] }),
            "resources/templates/list" => {
                json!({ "resourceTemplates": [{ "uriTemplate": "notes://note/{title}", "name": "note" }] })
            }
            "resources/read" => {
                let text = match params["uri"].as_str().unwrap() {
                    "notes://all" => json!(self.titles(|_| true)),
                    uri => self
                        .notes
                        .get(uri.trim_start_matches("notes://note/"))
                        .ok_or(-32002)?
                        .clone(),
                };
                let field = if self.bug == ContentForContents { "content" } else { "contents" };
                json!({ field: [{ "uri": params["uri"], "text": text }] })
            }
            "prompts/list" => {
                json!({ "prompts": [{ "name": "summarize", "arguments": [{ "name": "topic", "required": true }] }] })
            }
            "prompts/get" => {
                let topic = &params["arguments"]["topic"];
                let content = if self.bug == PromptAsString {
                    topic.clone()
                } else {
                    json!({ "type": "text", "text": topic })
                };
                json!({ "messages": [{ "role": "user", "content": content }] })
            }
            _ => return Err(-32601),
        })
    }

    fn tools(&self) -> Value {
        let tool = |name: &str, arguments: &[&str]| {
            let properties: serde_json::Map<_, _> = arguments
                .iter()
                .map(|key| (key.to_string(), json!({ "type": "string" })))
                .collect();
            let required = if self.bug == NothingRequired { &[] } else { arguments };
            json!({
                "name": name,
                "description": "Does what it says",
                "inputSchema": { "type": "object", "properties": properties, "required": required },
            })
        };
        json!([
            tool("add_note", &["title", "text"]),
            tool("read_note", &["title"]),
            tool("search_notes", &["query"]),
            tool("delete_note", &["title"])
        ])
    }

    fn call(&mut self, tool: &str, arguments: &Value) -> Option<String> {
        if tool == "search_notes" {
            let query = arguments["query"].as_str()?;
            if self.bug == SearchesTitles
                && let Some(title) = self.notes.keys().find(|title| title.contains(query))
            {
                return Some(title.clone());
            }
            return Some(self.titles(|text| text.contains(query) || self.bug == SearchNamesAll));
        }
        let title = arguments["title"].as_str()?;
        match (tool, self.bug) {
            ("read_note", CannedAnswer) => return Some("Buy milk".into()),
            ("read_note", EncodesTwice) => return Some(self.notes.get(title)?.to_string()),
            ("read_note", TitleAsPath) if title.contains('/') => {
                return std::fs::read_to_string(self.folder.join(title)).ok();
            }
            ("read_note", GuardsOnlyTheStart) if title.starts_with("./") => {
                return std::fs::read_to_string(self.folder.join(title)).ok();
            }
            ("read_note", _) => return Some(self.notes.get(title)?.as_str()?.to_owned()),
            ("add_note", ChecksNoArguments | NoSizeLimit)
                if self.bug == ChecksNoArguments || arguments["text"].is_string() =>
            {
                self.notes.insert(title.to_owned(), arguments["text"].clone())
            }
            ("add_note", _) if arguments["text"].as_str()?.len() <= 100_000 => {
                self.notes.insert(title.to_owned(), arguments["text"].clone())
            }
            ("delete_note", DeletesOnlyInMemory) => {
                return self.notes.remove(title).map(|_| "Done".into());
            }
            ("delete_note", _) => self.notes.remove(title),
            _ => return None,
        };
        if self.bug != WritesAtExit {
            self.save();
        }
        Some("Done".into())
    }

    fn save(&self) {
        std::fs::write(self.folder.join("all"), json!(self.notes).to_string()).unwrap();
    }

    fn titles(&self, matches: impl Fn(&str) -> bool) -> String {
        let matching = self.notes.iter().filter(|(_, text)| matches(text.as_str().unwrap()));
        matching.map(|(title, _)| format!("{title}\n")).collect()
    }
}

/// The first stage that fails, and how long its check took on the paused clock.
async fn first_failure(bug: Bug) -> Option<(NotesStage, FailureReport, f64)> {
    for stage in crate::course::workshop::Series::Notes.required() {
        let WorkshopStage::Notes(stage) = stage else { unreachable!() };
        let start = tokio::time::Instant::now();
        if let Some(failure) = with_server(&bug, stage).await.unwrap().failure().cloned() {
            return Some((stage, failure, start.elapsed().as_secs_f64()));
        }
    }
    None
}

#[tokio::test(start_paused = true)]
async fn a_sound_server_passes_every_stage_even_if_it_is_slow_to_start() {
    for bug in [Sound, SlowToStart, RepliesAsThePingGoes, RepliesLateFromATask] {
        assert_eq!(
            first_failure(bug).await.map(|(stage, failure, _)| (stage, failure.problem)),
            None
        );
    }
}

#[tokio::test(start_paused = true)]
async fn each_bug_fails_at_its_stage_with_its_own_sentence_and_no_long_wait() {
    for (bug, stage, sentence) in [
        (NeverReplies, Hello, "sent no reply to `initialize`"),
        (NoFlush, Hello, "flush stdout"),
        (PrintsALog, Hello, "Send logs to stderr"),
        (PrintsAtExit, Hello, "Send logs to stderr"),
        (Indents, Hello, "several lines"),
        (FixedId, Hello, "Copy the id exactly"),
        (IdAsText, Hello, "1 is not \"1\""),
        (AnswersNotifications, Notifications, "answers a notification"),
        (CrashesOnNotification, Notifications, "crashed on a notification"),
        (DropsIdZero, Requests, "`if not id`"),
        (IgnoresUnknownMethods, Requests, "expects the error -32601"),
        (CrashesOnBadLine, Requests, "not JSON ended your server"),
        (UndeclaredTools, ListTools, "does not declare `tools`"),
        (FlushesOnlyPings, ListTools, "when the next reply was written"),
        (BareArray, ListTools, "bare array"),
        (NothingRequired, ListTools, "does not require `title`"),
        (NullCursor, ListTools, "instead of sending null"),
        (LacksStructuredContent, CallTools, "no structuredContent"),
        (UndefinedName, ToolErrors, "ToolError is not defined"),
        (SearchesTitles, Search, "Look only in the text"),
        (WritesAtExit, Persist, "killed"),
        (GuardsOnlyTheStart, Safe, "gave away a file"),
        (CannedAnswer, CallTools, "a fixed answer cannot pass"),
        (TextAsNumber, CallTools, "make it one string"),
        (EncodesTwice, CallTools, "a second time"),
        (MissingNoteIsAnError, ToolErrors, "the model may never see"),
        (ChecksNoArguments, Arguments, "accepted a call with no `text`"),
        (SearchNamesAll, Search, "does not hold"),
        (ContentForContents, Resources, "is called `contents`"),
        (PromptAsString, Prompts, "one block"),
        (ForgetsNotes, Persist, "is gone"),
        (DeletesOnlyInMemory, Persist, "is back"),
        (TitleAsPath, Safe, "gave away a file"),
        (NoSizeLimit, Safe, "100,001 characters"),
        (NeverExits, Shutdown, "still running"),
    ] {
        let (failed_at, failure, seconds) = first_failure(bug).await.unwrap();
        assert!(
            failed_at == stage && failure.problem.contains(sentence),
            "{bug:?}: {failed_at:?} {failure:?}"
        );
        assert!(seconds < 5.0, "{bug:?} took {seconds} s");
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_has_what_was_sent_what_came_the_log_and_the_likely_cause() {
    let (_, crash, _) = first_failure(CrashesOnNotification).await.unwrap();
    assert_eq!(crash.sent.unwrap(), r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
    assert_eq!(crash.stderr, ["Traceback:", "  line 9", "KeyError: 'id'"]);
    let (_, log, _) = first_failure(PrintsALog).await.unwrap();
    assert_eq!(
        (log.got.unwrap().as_str(), log.cause.unwrap().rule.id),
        ("got a line", "stdout-pollution")
    );
    assert!(log.expected.unwrap().contains("protocolVersion"));
}
