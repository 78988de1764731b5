use serde_json::{Value, json};

use super::servers::ToolListState;
use super::*;
use crate::mcp::trace::{ConnectionId, ConnectionStatus, KnownTool, Side, Trace, Transport, Wire};

/// A trace of one server, written event by event.
#[derive(Default)]
struct TraceDraft(Trace);

impl TraceDraft {
    fn add(&mut self, connection: u32, kind: EventKind) -> &mut Self {
        let event = Event::new(kind, Some("notes"), None);
        self.0.events.push(Event { connection: Some(ConnectionId(connection)), ..event });
        self
    }

    fn say(&mut self, connection: u32, from: Side, mut message: Value) -> &mut Self {
        message["jsonrpc"] = json!("2.0");
        self.add(connection, EventKind::Message(Wire::new(from, message.to_string().as_bytes())))
    }

    fn exchange(
        &mut self,
        connection: u32,
        method: &str,
        params: Value,
        result: Value,
    ) -> &mut Self {
        self.say(connection, Side::Client, json!({ "id": 1, "method": method, "params": params }))
            .say(connection, Side::Server, json!({ "id": 1, "result": result }))
    }

    fn open(&mut self, connection: u32, method: &str, instructions: &str) -> &mut Self {
        self.add(
            connection,
            EventKind::Launch { transport: Transport::Stdio, target: String::new() },
        )
        .exchange(connection, method, json!({}), json!({ "instructions": instructions }))
    }

    fn list(
        &mut self,
        connection: u32,
        cursor: Option<&str>,
        name: &str,
        next: Option<&str>,
    ) -> &mut Self {
        let result = json!({ "tools": [{ "name": name, "inputSchema": {} }], "nextCursor": next });
        self.exchange(connection, "tools/list", json!({ "cursor": cursor }), result)
    }

    fn input(&self) -> ModelInput {
        ModelInput::at(&Flow::new(self.0.clone()), self.0.events.len() - 1)
    }

    #[track_caller]
    fn has(
        &mut self,
        instructions: Option<&str>,
        tools: &[&str],
        list_state: ToolListState,
    ) -> &mut Self {
        let server = self.input().servers.remove(0);
        let names: Vec<&str> =
            server.tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
        assert_eq!(
            (server.instructions.as_deref(), &names[..], server.list_state),
            (instructions, tools, list_state)
        );
        self
    }
}

#[test]
fn the_input_follows_pages_changes_and_restarts() {
    let mut draft = TraceDraft::default();
    let old = Some("Old");
    draft.open(1, "initialize", "Old").has(old, &[], ToolListState::Unlisted);
    draft.list(1, None, "a", Some("2")).has(old, &["a"], ToolListState::Partial);
    draft.list(1, Some("2"), "b", None).has(old, &["a", "b"], ToolListState::Current);
    draft.say(1, Side::Server, json!({ "method": "notifications/tools/list_changed" }));
    draft.has(old, &["a", "b"], ToolListState::Outdated);
    draft.list(1, None, "c", None).has(old, &["c"], ToolListState::Current);
    draft.open(2, "server/discover", "New").has(old, &["c"], ToolListState::Current);
    draft.list(2, None, "d", None).add(1, EventKind::Close);
    draft.has(Some("New"), &["d"], ToolListState::Current);
    draft.add(2, EventKind::Close).has(None, &[], ToolListState::Disconnected);
}

#[test]
fn the_host_decides_which_tools_the_model_gets() {
    let mut draft = TraceDraft::default();
    let tools = Box::new([KnownTool { name: "b".to_owned(), description: String::new() }]);
    let status =
        EventKind::Status { status: ConnectionStatus::Connected, detail: String::new(), tools };
    draft.open(1, "initialize", "Hi").list(1, None, "a", None).add(1, status);
    draft.has(Some("Hi"), &["b"], ToolListState::Current);
    let entry = json!({ "permissions": { "deny": ["mcp__notes__*"] } });
    draft.add(1, EventKind::Config { file: String::new(), entry: Box::new(entry), loaded: true });
    draft.has(Some("Hi"), &[], ToolListState::Denied);
}

#[test]
fn words_that_a_recording_cannot_have_are_unknown_and_not_counted() {
    let mut draft = TraceDraft::default();
    draft.add(1, EventKind::Ask { text: String::new() });
    draft.0.events[0].basis = Basis::Inferred;
    draft.0.header.recorded = true;
    let input = draft.input();
    let text: Vec<String> =
        view::sections(&input, 200).concat().iter().map(|line| line.text()).collect();
    assert!(text.join("\n").contains("A recording has only the wire"));
    assert!(text.contains(&"user      Not on the wire, so not known.".to_owned()));
    assert_eq!(input.size(), TokenEstimate(0));
}
