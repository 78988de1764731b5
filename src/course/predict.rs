//! Questions about the next step of a flow. They come from the trace, so every flow has them.

use super::choice::{Choice, shuffle};
use crate::base::words::seconds;
use crate::diagnosis::Role;
use crate::diagnosis::flow::{Flow, Lane, Stroke};
use crate::mcp::protocol::Method;
use crate::mcp::trace::{Basis, EventKind, Outcome, Side, Stage};

pub struct Question {
    pub ask: &'static str,
    pub options: Vec<Choice>,
    /// Questions with the same topic teach the same thing, so only the first is worth asking.
    pub topic: String,
}

/// How many methods are offered when the next message is asked for.
const OFFERED_METHODS: usize = 4;

/// Each method that is asked about, and what it does. Related methods stand next to each other.
static METHODS: [(Method, &str); 11] = [
    (Method::Initialize, "opens the handshake, once, at the start of a connection"),
    (Method::Initialized, "ends the handshake, straight after the result of `initialize`"),
    (Method::Discover, "asks a server which revisions it speaks"),
    (Method::ListTools, "asks which tools there are, and runs none"),
    (Method::CallTool, "runs a tool that the model has picked"),
    (Method::ListResources, "asks which resources there are"),
    (Method::ReadResource, "fetches a resource that the application has picked"),
    (Method::GetPrompt, "fills in a prompt that the user has picked"),
    (Method::Subscribe, "asks to hear of changes, in the handshake era"),
    (Method::Listen, "asks to hear of changes, in the stateless era"),
    (Method::Cancelled, "withdraws a request that has had no reply"),
];

/// The question to put before the event at `at` is shown, if there is a fair one.
pub fn question(flow: &Flow, at: usize) -> Option<Question> {
    let event = flow.event(at);
    if event.basis == Basis::Inferred {
        return None;
    }
    if is_ending_to_ask_about(flow, at) {
        let server = event.server.as_deref().unwrap_or_default();
        return Some(Question {
            ask: "How does this request end?",
            options: how_it_ends(flow, at),
            topic: format!("{}{server}", flow.step(at).outcome.name()),
        });
    }
    if let Role::Request { method, .. } | Role::Notification { method } = &flow.analyses[at].role
        && event.wire().is_some_and(|wire| wire.from == Side::Client)
    {
        return Some(Question {
            ask: "Which message does the client send next?",
            options: which_message(method)?,
            topic: method.to_string(),
        });
    }
    match event.kind {
        EventKind::Decide(_)
        | EventKind::Run(_)
        | EventKind::Deliver { .. }
        | EventKind::Answer { .. } => Some(Question {
            ask: ask_who_acts(flow, at),
            options: who_acts(flow, at),
            topic: event.kind.name().to_owned(),
        }),
        _ => None,
    }
}

/// Whether the event ends a request, and that request either served the user or went wrong.
fn is_ending_to_ask_about(flow: &Flow, at: usize) -> bool {
    let event = flow.event(at);
    let ends_request = matches!(event.kind, EventKind::Timeout { .. })
        || matches!(flow.analyses[at].role, Role::Response { request: Some(_), .. });
    let asks_for_input = ends_request
        && event
            .wire()
            .is_some_and(|wire| wire.packet().json()["result"]["resultType"] == "input_required");
    // A result that asks for input is not among the options, so it is not asked about.
    ends_request
        && !asks_for_input
        && (event.stage.is_some() || flow.step(at).outcome != Outcome::Ok)
}

/// Asks who acts at the event `at`, by naming the job that is done there.
pub fn ask_who_acts(flow: &Flow, at: usize) -> &'static str {
    match (flow.event(at).stage, &flow.step(at).from) {
        (Some(Stage::Ask), Lane::User) => "Who starts the flow?",
        (Some(Stage::Decide), Lane::Host) => "Who chooses what happens next?",
        (Some(Stage::Send), Lane::Client(_)) => "Who sends the message?",
        (Some(Stage::Run), Lane::Server(_)) => "Who does the work?",
        (Some(Stage::Reply), Lane::Server(_)) => "Who writes the response?",
        (Some(Stage::Deliver), Lane::Client(_)) => "Who passes the outcome on?",
        (Some(Stage::Answer), Lane::Host) => "Who puts the answer into words?",
        _ => "Who acts next?",
    }
}

/// The options for "who acts?" at the event `at`.
pub fn who_acts(flow: &Flow, at: usize) -> Vec<Choice> {
    let event = flow.event(at);
    let step = flow.step(at);
    let happens = match event.stage {
        Some(Stage::Ask) => "nothing happens until the user asks for something",
        Some(Stage::Decide) if step.stroke == Stroke::Inner => {
            "the host needs the user's consent before it goes on"
        }
        Some(Stage::Decide) => "something has to be chosen, and choices are made in the host",
        Some(Stage::Send) => {
            "the choice has to be written as JSON-RPC and sent, which is a client's job"
        }
        Some(Stage::Run) => "a request has arrived, and the server has work to do",
        Some(Stage::Reply) => "the server still has to respond",
        Some(Stage::Deliver) => "the client has to tell the host how the request ended",
        _ => "no more results will come for the model, so the host answers",
    };
    let actors = [
        ("The user", step.from == Lane::User, "They only ask, and give or refuse consent."),
        (
            "The host, with its model",
            step.from == Lane::Host,
            "It chooses and answers, but leaves the messages to its clients.",
        ),
        (
            "A client",
            matches!(step.from, Lane::Client(_)),
            "It only carries messages, and decides nothing.",
        ),
        (
            "A server",
            matches!(step.from, Lane::Server(_)),
            "It talks only to its client, never straight to the user or the model.",
        ),
    ];
    let mut options = Vec::new();
    for (text, right, role) in actors {
        let why = if right { format!("At this point {happens}.") } else { role.to_owned() };
        options.push(Choice { text: text.to_owned(), right, why, watch: None });
    }
    options
}

/// The options for "how does this request end?" at the event `at`.
pub fn how_it_ends(flow: &Flow, at: usize) -> Vec<Choice> {
    let real = if matches!(flow.event(at).kind, EventKind::Timeout { .. }) {
        Outcome::Broken
    } else {
        flow.step(at).outcome
    };
    let endings = [
        (Outcome::Ok, "A result: it worked", "That is for work that the server counts as done."),
        (
            Outcome::ToolError,
            "A result with isError: the tool failed",
            "That is for a tool that was found, but could not do its job.",
        ),
        (
            Outcome::ProtocolError,
            "A protocol error: no usable result",
            "That is for a bad request, a bad response, or a failure of the server itself.",
        ),
        (
            Outcome::Broken,
            "No reply at all",
            "Silence means that the server is gone, stuck or too slow.",
        ),
    ];
    let mut options = Vec::new();
    for (outcome, text, meaning) in endings {
        let right = outcome == real;
        let why = if right {
            format!("{meaning} {}", what_happens(flow, at, real))
        } else {
            format!("{meaning} Not so here.")
        };
        options.push(Choice { text: text.to_owned(), right, why, watch: None });
    }
    options
}

/// One sentence on how this very request ends.
fn what_happens(flow: &Flow, at: usize, outcome: Outcome) -> String {
    if let EventKind::Timeout { after_ms, .. } = flow.event(at).kind {
        return format!("Here the client gives up after {}.", seconds(after_ms));
    }
    if let Role::Response { code: Some(code), .. } = flow.analyses[at].role {
        return format!("Here the server sends error `{code}` in place of a result.");
    }
    let sentence = match outcome {
        Outcome::ToolError => "Here the reason comes back as text that the model can read.",
        Outcome::ProtocolError => "Here a reply comes, but it breaks the protocol's rules.",
        Outcome::Ok => "Here the server has no failure to report.",
        Outcome::Broken | Outcome::NotSent => "Here nothing usable arrives.",
    };
    sentence.to_owned()
}

/// The method and some of its neighbours in [`METHODS`], which are the easiest to mix up with it.
fn which_message(method: &Method) -> Option<Vec<Choice>> {
    let position = METHODS.iter().position(|(known, _)| known == method)?;
    let neighbours_before = position % 3 + 1;
    let first = position.saturating_sub(neighbours_before).min(METHODS.len() - OFFERED_METHODS);
    let mut options = Vec::new();
    for (name, purpose) in &METHODS[first..first + OFFERED_METHODS] {
        options.push(Choice {
            text: name.to_string(),
            right: name == method,
            why: format!("It {purpose}."),
            watch: None,
        });
    }
    shuffle(&mut options, method.name());
    Some(options)
}
