//! Draws a setup: the host, one client for each server, and the servers. Each format is one file.

mod text;

pub use text::text;

use super::ink::Tone;
use crate::setup::{Scope, Status, Transport};

const HOST: &str = "Claude Code (host)";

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

fn transport_label(transport: Transport) -> &'static str {
    match transport {
        Transport::Stdio => "stdio",
        Transport::Http => "HTTP",
        Transport::Sse => "SSE",
        Transport::Ws => "WS",
        Transport::Unknown => "?",
    }
}

fn scope_label(scope: Scope) -> Option<&'static str> {
    match scope {
        Scope::Plugin => Some("from a plugin"),
        Scope::Connector => Some("claude.ai connector"),
        Scope::Unknown => None,
    }
}
