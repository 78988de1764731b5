//! The optional stage in which the same server speaks Streamable HTTP, on loopback.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::base::system::network::{HttpHead, HttpRequest, free_port, is_listening};
use crate::course::workshop::check::conversation::{Conversation, FIRST_REPLY, initialize_params};
use crate::course::workshop::check::failure::{Checked, LastExchange, Problem, StageFailure};
use crate::course::workshop::check::launch::{LaunchOptions, NOTES_PORT, SERVER_NAME};
use crate::course::workshop::check::silence::SUSPICIOUS_SILENCE;
use crate::diagnosis::catalog::{NOTIFICATION_STATUS, ORIGIN_NOT_CHECKED};
use crate::live::strict::StrictClient;
use crate::mcp::protocol::{Message, Method, RequestId};
use crate::mcp::trace::{Basis, Event, EventKind, Recorder, Side, Transport};
use crate::mcp::transport::http::{self, HttpSender};
use crate::mcp::transport::{Incoming, Link, Payload, Tap};

const POLL_EVERY: Duration = Duration::from_millis(15);
/// A server that answers on stdio gets this much longer to open its port as well.
const AFTER_STDIO_REPLY: Duration = Duration::from_millis(500);
/// How much longer than on stdio a server may take to start, since it loads a web framework.
const HTTP_START: Duration = Duration::from_millis(2500);
const NOT_LISTENING: &str = "Your server runs, but does not listen on 127.0.0.1, on the port in \
    `NOTES_PORT`. Take the port from that environment variable: it differs in every check.";
const STATUS_WAIT: Duration = Duration::from_secs(5);
/// These are only sent as a header to the learner's server. The later ones get past a loose check
/// of `Origin`.
const FOREIGN_ORIGINS: [&str; 5] = [
    "https://evil.example",
    "http://localhost.evil.example",
    "http://127.0.0.1.evil.example",
    "http://evil-localhost",
    "http://evil.example",
];

pub async fn http(server: &mut Conversation<'_>) -> Checked {
    let cannot = |why: String| StageFailure::new(format!("The check could not be made: {why}."));
    let port = free_port().map_err(|error| cannot(error.to_string()))?;
    let url = Url::parse(&format!("http://127.0.0.1:{port}/mcp"))
        .map_err(|error| cannot(error.to_string()))?;
    let sender = http::network_sender(&url).map_err(cannot)?;

    // An HTTP server does not end with its stdin. It is killed when this link is dropped.
    let options = LaunchOptions { port: Some(port), ..server.launch_options() };
    let mut process = server.server.start(&server.process_recorder, &options);
    let mut outcome = tokio::select! {
        biased;
        outcome = wait_until_listening(&mut process, port) => outcome,
        () = until_start_times_out(server) => Err(not_listening(NOT_LISTENING, port)),
    };
    if outcome.is_ok() {
        outcome = tokio::select! {
            biased;
            outcome = talk(server, &url, &sender) => outcome,
            never = discard_output(&mut process) => never,
        };
    }
    if outcome.is_err() {
        // A traceback may still be on its way.
        sleep(Duration::from_millis(100)).await;
        return outcome;
    }
    drop(process);
    // Without `NOTES_PORT`, the server must stay on stdio.
    server.open().await
}

async fn wait_until_listening(process: &mut Link, port: u16) -> Checked {
    // A server that knows nothing of HTTP answers this, which ends the wait early.
    process.send(Payload::encode(Message::request(
        RequestId::Number(1),
        Method::Initialize,
        initialize_params(),
    )));
    let mut deadline = Instant::now() + FIRST_REPLY.limit;
    let mut problem = NOT_LISTENING.to_owned();
    while Instant::now() < deadline {
        if is_listening(port).await {
            return Ok(());
        }
        match timeout(POLL_EVERY, process.receive()).await {
            Ok(Incoming::Payload(payload))
                if matches!(payload.packet.single(), Some(Message::Response(_))) =>
            {
                deadline = deadline.min(Instant::now() + AFTER_STDIO_REPLY);
                problem = format!(
                    "`{NOTES_PORT}` is set, but your server still speaks stdio. It must listen on that port instead."
                );
            }
            Ok(Incoming::Lost(why) | Incoming::Unreachable(why)) => {
                return Err(StageFailure::crash(format!(
                    "Your server ended before it listened on the port in `{NOTES_PORT}`: {why}."
                )));
            }
            _ => {}
        }
    }
    Err(not_listening(&problem, port))
}

fn not_listening(problem: &str, port: u16) -> StageFailure {
    StageFailure::new(problem).expecting(format!("a server at http://127.0.0.1:{port}/mcp"))
}

/// Returns once the server has had ample time to start, going by a second copy that speaks stdio.
/// If that one does not answer, this never returns.
async fn until_start_times_out(server: &Conversation<'_>) {
    sleep(SUSPICIOUS_SILENCE).await;
    let options = LaunchOptions { notes_dir: server.folder.spare(), ..server.launch_options() };
    let start = Instant::now();
    let mut copy =
        StrictClient::new(server.server.start(&Recorder::new(Basis::Observed), &options));
    let id = RequestId::Number(1);
    copy.send(Message::request(id.clone(), Method::Initialize, initialize_params()));
    if copy.response_to(&id, FIRST_REPLY).await.is_err() {
        std::future::pending::<()>().await;
    }
    sleep(start.elapsed() * 2 + HTTP_START).await;
}

/// Over HTTP a server may print anything. Its output must be read, or the server would block.
async fn discard_output(process: &mut Link) -> Checked {
    while let Incoming::Payload(_) = process.receive().await {}
    std::future::pending().await
}

async fn talk(server: &mut Conversation<'_>, url: &Url, sender: &HttpSender) -> Checked {
    let base = HttpHead { url: Some(url.to_string()), ..HttpHead::default() };
    let tap = Tap::launch(&server.recorder, SERVER_NAME, Transport::Http, url.as_str());
    server.attach(http::link(tap.clone(), base.clone(), sender.clone()));
    server.initialize().await?;
    server.notify(Method::Initialized);
    let notification = server.last.clone();
    server.list(Method::ListTools).await?;
    check_notification_status(server, notification)?;
    let note = server.add_new().await?;
    server.close().await?;

    // Many clients share the server, so a second one finds the note of the first.
    let tap = Tap::launch(&server.recorder, SERVER_NAME, Transport::Http, url.as_str());
    server.attach(http::link(tap.clone(), base.clone(), sender.clone()));
    server.initialize().await?;
    server.notify(Method::Initialized);
    server.read_back(&note, &[]).await?;
    let has_sessions = check_request_statuses(server)?;

    let post = HttpHead { method: Some("POST".to_owned()), ..base.clone() }
        .with("Content-Type", "application/json")
        .with("Accept", "application/json, text/event-stream");
    let opening = Message::request(RequestId::Number(1), Method::Initialize, initialize_params());
    for origin in FOREIGN_ORIGINS {
        server.last.sent = Some(format!("POST /mcp with Origin: {origin}"));
        let from_a_page = post.clone().with("Origin", origin);
        let head = head_of(server, &tap, sender, from_a_page, opening.json().to_string()).await?;
        if head.status != Some(403) {
            let seen = format!(
                "A request from `{origin}` was not refused with 403, so that page could use the \
                 user's notes."
            );
            return Err(StageFailure::under(&ORIGIN_NOT_CHECKED, seen).expecting("HTTP 403"));
        }
    }

    let ping = Message::request(RequestId::Number(2), Method::Ping, ());
    let outdated = post.with("MCP-Protocol-Version", "1999-01-01");
    server.last.sent = Some("POST /mcp with MCP-Protocol-Version: 1999-01-01".to_owned());
    if head_of(server, &tap, sender, outdated, ping.json().to_string()).await?.status != Some(400) {
        let remark = "A request whose `MCP-Protocol-Version` header names an unknown revision is \
                      not refused with 400, as the specification asks.";
        server.remark(remark.to_owned());
    }

    let get =
        HttpHead { method: Some("GET".to_owned()), ..base }.with("Accept", "text/event-stream");
    server.last.sent = Some("GET /mcp".to_owned());
    let head = head_of(server, &tap, sender, get, String::new()).await?;
    let is_stream =
        head.header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream"));
    let lacks_session = has_sessions && head.status == Some(400);
    if !is_stream && !lacks_session && head.status != Some(405) {
        let problem =
            "A GET asks for a stream of messages. A server that offers none says so with 405.";
        return Err(StageFailure::new(problem).expecting("HTTP 405, or an event stream"));
    }
    server.close().await
}

/// Each request must have had the status 200. Gives whether the server has named a session.
fn check_request_statuses(server: &mut Conversation<'_>) -> Checked<bool> {
    let mut has_sessions = false;
    for wire in server.recorder.events().iter().filter_map(Event::wire) {
        let Some(head @ HttpHead { status: Some(status), .. }) = wire.http.as_deref() else {
            continue;
        };
        if *status != 200 {
            server.last = LastExchange { got: Some(wire.raw.clone()), ..LastExchange::default() };
            let problem = format!("A reply came with HTTP {status}. A request gets 200.");
            return Err(StageFailure::new(problem).expecting("HTTP 200"));
        }
        has_sessions |= head.header("mcp-session-id").is_some();
    }
    Ok(has_sessions)
}

/// The notification's POST is done before the next one begins, so its response is in the trace.
fn check_notification_status(server: &mut Conversation<'_>, notification: LastExchange) -> Checked {
    let response = server.recorder.inspect(|events| {
        events.iter().find_map(|event| match &event.kind {
            EventKind::Http { from: Side::Server, http, body } => {
                Some((http.status?, body.clone()))
            }
            _ => None,
        })
    });
    let got = match response {
        Some((202, body)) if body.is_empty() => return Ok(()),
        Some((status, body)) => format!("HTTP {status} {body}"),
        None => "no status".to_owned(),
    };
    server.last = LastExchange { got: Some(got), ..notification };
    Err(StageFailure::new(Problem::of(&NOTIFICATION_STATUS)).expecting("HTTP 202, and no body"))
}

/// Sends a request outside the MCP connection, and gives the head of its response.
async fn head_of(
    server: &mut Conversation<'_>,
    tap: &Tap,
    sender: &HttpSender,
    head: HttpHead,
    body: String,
) -> Checked<HttpHead> {
    // These requests are wrong on purpose, so the rules must not blame the server for refusing them.
    tap.begin_shutdown();
    tap.note(EventKind::Http {
        from: Side::Client,
        http: Box::new(head.clone()),
        body: body.clone(),
    });
    let Ok(Ok(response)) =
        timeout(STATUS_WAIT, sender(HttpRequest { head, body: body.into() })).await
    else {
        server.last.got = Some("nothing".to_owned());
        return Err(StageFailure::new(
            "This request got no HTTP response. Every request needs one, even if it is only a \
             status.",
        ));
    };
    server.last.got = Some(format!("HTTP {}", response.head.status.unwrap_or_default()));
    tap.note(EventKind::Http {
        from: Side::Server,
        http: Box::new(response.head.clone()),
        body: String::new(),
    });
    Ok(response.head)
}
