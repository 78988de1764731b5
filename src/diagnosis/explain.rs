//! What a step means in general, for steps that have no narration of their own.

use super::{Analysis, Role};
use crate::mcp::protocol::Method;
use crate::mcp::trace::{
    Basis, ConnectionStatus, Event, EventKind, Outcome, Side, Transport, UserReply,
};

pub fn narration<'a>(event: &'a Event, analysis: &Analysis) -> &'a str {
    match &event.narration {
        Some(narration) => narration.with_hints(),
        None => general(event, analysis),
    }
}

fn general(event: &Event, analysis: &Analysis) -> &'static str {
    let stdio = analysis.transport == Transport::Stdio;
    match &event.kind {
        kind if event.basis == Basis::Inferred => inferred(kind),
        EventKind::Ask { text } if text.starts_with('/') => {
            "The user types a command. The host itself decides what a command means."
        }
        EventKind::Ask { .. } => {
            "The user asks in plain words. The host hands them to the model, with the tools that it knows of."
        }
        EventKind::Decide(decision) => match (&decision.method, &decision.name) {
            (_, None) => "The model sees no tool that fits, so nothing is sent to any server.",
            (Method::ReadResource, _) => {
                "The application, not the model, chooses which resource to attach."
            }
            (Method::GetPrompt, _) => {
                "It is the user, and not the model, who chooses a prompt and gives its arguments."
            }
            _ => {
                "The model proposes a tool and its arguments. The host checks permission before anything is sent."
            }
        },
        EventKind::Consult { reply: UserReply::Allowed, .. } => {
            "The user allows this one call. Only now may the host send it."
        }
        EventKind::Consult { .. } => {
            "The host puts the question to the user. Only the host ever talks to them."
        }
        EventKind::Message(wire) => message(&analysis.role, wire.from),
        EventKind::Http { from: Side::Client, .. } => {
            "An HTTP request with no MCP message in it. With DELETE, a client asks to end its session."
        }
        EventKind::Http { http, .. } => match http.status {
            Some(202) => {
                "Only a request gets a JSON-RPC reply. For any other message, HTTP 202 says that it was accepted."
            }
            Some(401) => "The server wants valid credentials. It says so in HTTP, and not in MCP.",
            Some(403) => {
                "The server does not allow this request. It says so in HTTP, and not in MCP."
            }
            Some(404) => {
                "This is only HTTP. A 404 says that the server does not know this address, or this \
                 session."
            }
            _ => "This is only HTTP. It holds no MCP message.",
        },
        EventKind::Exchange(exchange) => super::sign_in::narration(exchange),
        EventKind::Aside(aside) if aside.party == crate::mcp::trace::Party::Browser => {
            "This goes on in the browser, where the host and its client cannot see."
        }
        EventKind::Aside(_) => "This step is not an MCP message. It happens on one side.",
        EventKind::Run(_) => {
            "The server does its real work. This is ordinary code, and is not part of MCP."
        }
        EventKind::Deliver { outcome: Outcome::Ok, .. } => {
            "The client hands the parsed result to the host, which shows it to the model."
        }
        EventKind::Deliver { outcome: Outcome::ToolError, .. } => {
            "The protocol worked and the tool failed. The model gets the result, and can try something else."
        }
        EventKind::Deliver { outcome: Outcome::ProtocolError, .. } => {
            "There is no usable result. The client reports a protocol error to the host."
        }
        EventKind::Deliver { .. } => {
            "No MCP reply came. After a timeout or a crash, the host cannot even know whether the work was done."
        }
        EventKind::Answer { .. } => {
            "The model turns what it has learned into words, and the host shows them."
        }
        EventKind::Config { loaded: true, .. } => {
            "The host reads its configuration to learn which servers exist and how to reach them."
        }
        EventKind::Config { .. } => {
            "The host does not look for servers in this file, so for the host this one does not exist."
        }
        EventKind::Launch { .. } if stdio => {
            "The server starts as a child process. Its stdin and stdout are now the wire."
        }
        EventKind::Launch { .. } => {
            "Nothing is launched: a remote server runs on its own, and the client only needs its URL."
        }
        EventKind::Unreachable { .. } => {
            "There is nobody to talk to, so no MCP message is ever exchanged."
        }
        EventKind::Stderr { .. } => {
            "stderr is the server's log. It is not part of the wire, and holds both plain news and errors."
        }
        EventKind::Discard { .. } => {
            "The client cannot use what it has read, so it reports that and throws it away."
        }
        EventKind::Timeout { .. } => {
            "The client stops waiting. It chooses how long to wait, because the protocol sets no \
             limit."
        }
        EventKind::Close if stdio => {
            "There is no goodbye message. The client closes the server's stdin, and waits for it \
             to exit."
        }
        EventKind::Close => {
            "The client closes its HTTP connections. The server goes on running for other clients."
        }
        EventKind::Signal { .. } => "The process is sent a signal to make it stop.",
        EventKind::Exit { .. } => {
            "The process has ended, and whatever it held only in memory is now lost."
        }
        EventKind::Status { status: ConnectionStatus::Connected, tools, .. }
            if tools.is_empty() =>
        {
            "The server is connected, but it gives the host no tools to show the model."
        }
        EventKind::Status { status: ConnectionStatus::Connected, .. } => {
            "The host keeps this server's list of tools in its registry. The model can choose from them."
        }
        EventKind::Status { .. } => {
            "The host gives up on this server. The model never hears of its tools."
        }
        EventKind::State { .. } => "This is what the server now holds.",
        EventKind::Scene { .. } => "The story moves on.",
    }
}

fn inferred(kind: &EventKind) -> &'static str {
    match kind {
        EventKind::Ask { .. } => {
            "Someone probably asked for something. Their words never cross the wire, so they are unknown."
        }
        EventKind::Decide(_) => {
            "The next request shows what was chosen. Why, and whether the user was asked, is unknown."
        }
        EventKind::Status { .. } => {
            "The host asked for these tools and got them, so it most likely shows them to its model."
        }
        EventKind::Run(_) => {
            "Between request and reply the server did something. The wire does not show what."
        }
        EventKind::Deliver { .. } => {
            "A client hands its host what the reply held. That happens inside the host, off the wire."
        }
        _ => "The host probably answered the user. What it said never crosses the wire.",
    }
}

fn message(role: &Role, from: Side) -> &'static str {
    match role {
        Role::Request { method, .. } => match method {
            Method::Initialize => {
                "The handshake begins. The client offers a revision, and says what it can do."
            }
            Method::Discover => {
                "The client asks which revisions and capabilities the server has. This opens no session."
            }
            Method::ListTools
            | Method::ListResources
            | Method::ListPrompts
            | Method::ListResourceTemplates => {
                "The client asks what the server offers. This ordinary request can be repeated at \
                 any time."
            }
            Method::CallTool => {
                "The client wraps the choice in a JSON-RPC request. Only this hop and the reply are MCP."
            }
            Method::ReadResource => "The client asks for a resource by its URI.",
            Method::GetPrompt => "The client asks the server to fill in a prompt.",
            Method::Subscribe | Method::Listen => {
                "The client asks to be told of changes. The server sends such news only to a client that has asked."
            }
            Method::Ping => {
                "Either side may check that the other is still there. The reply is an empty result."
            }
            Method::Unsubscribe => {
                "The client no longer wants to hear of changes to this resource."
            }
            Method::Complete => {
                "The user is filling in a prompt or a template, and the client asks for suggestions."
            }
            Method::SetLogLevel => {
                "The client chooses the lowest level of log entries that it wants for the rest of \
                 the session."
            }
            Method::GetTask => {
                "The client asks for a task's status. The task's id is all that it needs."
            }
            Method::TaskResult => {
                "The client asks for a task's result. The response waits until the task has ended."
            }
            Method::UpdateTask => "The client answers the questions that a task is waiting on.",
            Method::CancelTask => {
                "The client asks that a task be stopped. The work may be done already."
            }
            Method::Elicit => {
                "The server asks for something from the user. The host shows who is asking."
            }
            Method::CreateMessage => {
                "The server asks for a text from the host's model. The host picks the model, and may refuse."
            }
            Method::ListRoots => {
                "The server asks which folders to work in. The answer does not stop it from going \
                 elsewhere."
            }
            _ if from == Side::Server => {
                "In the handshake era a server can send requests too. It chooses its own ids."
            }
            _ => "The client sends a request, and will know the response by its id.",
        },
        Role::Notification { method } => match method {
            Method::Initialized => {
                "This is the last message of the handshake. It is a notification: it has no id, and gets no reply."
            }
            Method::Cancelled => {
                "The sender no longer wants an answer. The other side should stop, and send nothing."
            }
            Method::Progress => {
                "This is a report on an open request. It has that request's token, and gets no \
                 reply."
            }
            Method::Log => {
                "One entry of the server's log. It is for the host and the user, and gets no reply."
            }
            Method::ToolsChanged
            | Method::ResourcesChanged
            | Method::PromptsChanged
            | Method::RootsChanged => {
                "A list has changed. The notice does not say how, so the other side must ask again."
            }
            Method::ResourceUpdated => {
                "A resource has changed. The notice has no data, so a client that wants it reads it again."
            }
            Method::ListenAcknowledged => {
                "The server says which of the notifications it will send. The client's request \
                 stays open."
            }
            _ => "A notification has no id, and gets no reply.",
        },
        Role::Response { method: None, .. } => {
            "No open request has this id, so nobody can use this response."
        }
        Role::Response { outcome: Outcome::ToolError, .. } => {
            "The tool failed, but this is a normal result. `isError` marks it, so that the model can learn of the failure."
        }
        Role::Response { outcome: Outcome::ProtocolError, .. } => {
            "The request gave no usable result. This is an error in the protocol, not in a tool's work."
        }
        Role::Response { method: Some(method), .. } => match method {
            Method::Initialize => {
                "The server names the revision that both will speak, and declares its capabilities."
            }
            Method::Discover => {
                "The server lists its revisions and capabilities. It will not remember having been asked."
            }
            Method::ListTools => {
                "Each tool has a name and a schema for its arguments. Descriptions help the model choose."
            }
            Method::ListResourceTemplates => {
                "Each template stands for many resources. A client fills in its blanks, and reads the URI."
            }
            Method::GetTask => {
                "This is the task's status. A client asks for it until the task has ended."
            }
            Method::Elicit | Method::CreateMessage | Method::ListRoots => {
                "The client brings the host's answer, under the id that the server chose."
            }
            _ => "The response carries the id of its request. The client matches the two by it.",
        },
        Role::Batch(_) => "Several messages in one array. Only revision 2025-03-26 allows that.",
        Role::Stray(_) | Role::Other => {
            "This is on the wire, but it is not an MCP message. Only one-line JSON-RPC belongs there."
        }
    }
}
