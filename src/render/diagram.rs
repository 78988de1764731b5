//! Draws a setup: the host, one client for each server, and the servers. Each format is one file.

mod card;
pub mod document;
mod mermaid;
mod svg;
mod text;

pub use mermaid::mermaid;
pub use svg::svg;
pub use text::text;

use super::ink::Tone;
use crate::setup::{Scope, Setup, Status, Transport};

const LESSON: &str = "The host runs one client for each server. The link between the two is MCP.";
const HOW_TO_ADD: &str = "claude mcp add files -- npx -y @modelcontextprotocol/server-filesystem .";

/// How a status is shown. The glyph and the words say it without colour.
struct Badge {
    glyph: &'static str,
    words: &'static str,
    tone: Tone,
    link: Link,
}

/// What there is between a client and its server.
#[derive(Clone, Copy)]
enum Link {
    Open,
    /// The host tried, and did not get through.
    Broken,
    /// The host did not try.
    Idle,
    Unknown,
}

fn badge(status: Status) -> Badge {
    let (glyph, words, tone, link) = match status {
        Status::Connected => ("✔", "connected", Tone::Good, Link::Open),
        Status::Degraded => ("!", "tools failed", Tone::Warn, Link::Open),
        Status::Failed => ("✘", "failed", Tone::Bad, Link::Broken),
        Status::NeedsAuth => ("!", "needs sign-in", Tone::Warn, Link::Broken),
        Status::Pending => ("○", "needs approval", Tone::Warn, Link::Idle),
        Status::Disabled => ("○", "disabled", Tone::Faint, Link::Idle),
        Status::Unknown => ("?", "status unknown", Tone::Faint, Link::Unknown),
    };
    Badge { glyph, words, tone, link }
}

fn host_label(setup: &Setup) -> String {
    format!("{} (host)", setup.host.unwrap_or("Application"))
}

fn transport_label(transport: Transport) -> &'static str {
    match transport {
        Transport::Stdio => "stdio",
        Transport::Http => "HTTP",
        Transport::Sse => "SSE",
        Transport::Ws => "WS",
        Transport::Unknown => "?",
    }
}

fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::Managed => "managed",
        Scope::Local => "local",
        Scope::Project => "project",
        Scope::User => "user",
        Scope::Plugin => "plugin",
        Scope::Connector => "connector",
        Scope::Unknown => "unknown",
    }
}

/// Whether `--probe` could add to the picture.
pub fn can_be_probed(setup: &Setup) -> bool {
    setup.servers.iter().all(|server| server.tools.is_none())
        && setup.servers.iter().any(|server| server.launch.is_ok())
}
