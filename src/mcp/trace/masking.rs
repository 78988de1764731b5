//! Takes the secrets out of what real servers and hosts have said, before it is shown or saved.

mod exchange;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use serde_json::Value;

use super::{Basis, Event, EventKind, HttpHead, Trace, UnreachableReason};
use crate::base::redact::{
    HomeFolder, JsonKind, KeyLines, KnownSecrets, LogMasker, cover, mask_json,
};
use crate::base::shared_text::SharedText;
use crate::base::system::threads::change_on_every_core;
pub use exchange::IssuedSecrets;

/// The headers of a request that we write ourselves.
const OWN_HEADERS: [&str; 5] =
    ["content-type", "accept", "mcp-protocol-version", "mcp-method", "mcp-name"];

/// Masks secrets by where they stand, and also wherever one turns up that the server is known to
/// have been given. Both are looked for in the original text, so that neither hides the other.
#[derive(Clone, Default)]
pub struct Masker {
    given: KnownSecrets,
    issued: Option<IssuedSecrets>,
    /// What the stderr of each server has shown so far.
    logs: BTreeMap<Option<SharedText>, LogMasker>,
    /// For each server, whether what it prints on stdout is in the middle of a private key.
    stray_keys: BTreeMap<Option<SharedText>, KeyLines>,
}

impl Masker {
    /// `given` are command lines, URLs, headers and `NAME=value` pairs.
    pub fn knowing(given: impl IntoIterator<Item = String>) -> Self {
        Self { given: KnownSecrets::given_in(given), ..Self::default() }
    }

    /// A masker that knows the secrets of both.
    pub fn and(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.given.add_all(&other.given);
        both.issued = both.issued.or(other.issued.clone());
        both
    }

    /// Adds the secrets that a sign-in has received by the time of masking.
    pub fn following(self, issued: IssuedSecrets) -> Self {
        Self { issued: Some(issued), ..self }
    }

    /// Adds the secrets that stderr has named, so that single lines picked out of it are masked
    /// too.
    pub fn having_read(&self, events: &[Event]) -> Self {
        let mut log = self.new_log();
        for event in events {
            if let EventKind::Stderr { text } = &event.kind {
                log.learn_from(text);
            }
        }
        Self { given: log.into_known(), ..self.clone() }
    }

    fn known(&self) -> Cow<'_, KnownSecrets> {
        let mut known = Cow::Borrowed(&self.given);
        if let Some(issued) = &self.issued {
            known.to_mut().add_all(&issued.0.lock());
        }
        known
    }

    /// Takes each value as a secret, unless it is short or a path.
    pub fn of_values(values: impl Iterator<Item = String>) -> Self {
        Self { given: KnownSecrets::suspecting(values), ..Self::default() }
    }

    /// Masks a log, an error or a command line.
    pub fn text(&self, text: &str) -> String {
        self.new_log().mask(text)
    }

    fn new_log(&self) -> LogMasker {
        let mut log = LogMasker::default();
        log.know(&self.known());
        log
    }

    /// Masks a line from the wire, which may or may not be JSON.
    pub fn line(&self, raw: &str) -> String {
        mask_json(raw, JsonKind::Message, &self.known()).into_owned()
    }

    /// Masks a message or a part of one, such as the definition of a tool.
    pub fn json(&self, value: &Value) -> Value {
        self.value(value, JsonKind::Message)
    }

    /// Masks a tool's arguments.
    pub fn data(&self, value: &Value) -> Value {
        self.value(value, JsonKind::Data)
    }

    fn value(&self, value: &Value, kind: JsonKind) -> Value {
        serde_json::from_str(&mask_json(&value.to_string(), kind, &self.known()))
            .unwrap_or_default()
    }

    /// Masks the text of a result, where a hash or an id is no secret.
    pub fn prose(&self, text: &str) -> String {
        self.value(&Value::from(text), JsonKind::Data).as_str().unwrap_or("***").to_owned()
    }

    /// Masks a whole trace, on every core.
    pub fn events(mut self, events: &mut [Event]) -> io::Result<()> {
        // Only the masking of a log line depends on the lines before it, so the other events are
        // masked in parallel.
        let is_log = |event: &Event| match &event.kind {
            EventKind::Message(wire) => is_stray(&wire.raw),
            kind => matches!(kind, EventKind::Stderr { .. }),
        };
        for event in events.iter_mut().filter(|event| is_log(event)) {
            self.event(event);
        }
        change_on_every_core(events, |some| {
            let mut masker = self.clone();
            for event in some.iter_mut().filter(|event| !is_log(event)) {
                masker.event(event);
            }
        })
    }

    /// Events must come in their order, because a private key spans many lines of stderr.
    ///
    /// A simulation has no real secrets, and some of its made-up ones are the point of a story.
    pub fn event(&mut self, event: &mut Event) {
        if event.basis == Basis::Simulated {
            return;
        }
        event.facts.mask(|value| self.text(value));
        if let Some(exchange) = &mut event.model {
            exchange.url = self.text(&exchange.url);
            for body in [&mut exchange.request, &mut exchange.reply] {
                *body = mask_json(body, JsonKind::Data, &self.known()).into_owned();
            }
        }
        match &mut event.kind {
            EventKind::Message(wire) => {
                let mut masked = mask_json(&wire.raw, JsonKind::Message, &self.known());
                if is_stray(&wire.raw) {
                    let key_lines = self.stray_keys.entry(event.server.clone()).or_default();
                    if let Some(key_part) = key_lines.key_part(&wire.raw) {
                        masked = self.line(&cover(&wire.raw, vec![key_part])).into();
                    }
                }
                if masked != wire.raw {
                    wire.replace_text(masked.into_owned());
                }
                if let Some(http) = &mut wire.http {
                    self.http(http);
                }
            }
            EventKind::Http { http, body, .. } => {
                self.http(http);
                *body = self.text(body);
            }
            EventKind::Exchange(exchange) => self.exchange(exchange),
            EventKind::Aside(aside) => {
                for (_, value) in &mut aside.details {
                    *value = self.prose(value);
                }
            }
            EventKind::Stderr { text } => {
                let mut log = self.logs.remove(&event.server).unwrap_or_else(|| self.new_log());
                *text = log.mask(text);
                self.logs.insert(event.server.clone(), log);
            }
            EventKind::Launch { target, .. } => *target = self.text(target),
            EventKind::Discard { reason } => {
                let details = reason.details_mut();
                *details = self.text(details);
            }
            EventKind::Ask { text }
            | EventKind::Answer { text }
            | EventKind::Deliver { text, .. } => *text = self.prose(text),
            EventKind::Unreachable {
                reason:
                    UnreachableReason::CommandNotFound { program: text }
                    | UnreachableReason::Other(text),
            } => *text = self.text(text),
            EventKind::Decide(decision) => {
                decision.arguments = self.data(&decision.arguments);
            }
            EventKind::Consult { question, .. } => *question = self.text(question),
            EventKind::Status { detail, tools, .. } => {
                *detail = self.text(detail);
                for tool in tools {
                    tool.description = self.prose(&tool.description);
                }
            }
            _ => {}
        }
    }

    /// Any header that a request did not get from us is the user's, and may be a credential.
    fn http(&self, http: &mut HttpHead) {
        http.url = http.url.as_deref().map(|url| self.text(url));
        for (name, value) in &mut http.headers {
            let name = name.to_lowercase();
            if OWN_HEADERS.contains(&name.as_str()) {
                // These headers repeat the method, the version or a name, and are masked as those
                // fields are in a message.
                let field = self.json(&serde_json::json!({ "name": value }));
                *value = field["name"].as_str().unwrap_or("***").to_owned();
            } else if name == "mcp-session-id" || name.contains("cookie") || http.status.is_none() {
                *value = "***".to_owned();
            } else {
                *value = self.text(value);
            }
        }
    }
}

impl Trace {
    /// Writes the home folder as `~`, for a report that is handed in.
    pub fn with_short_home(mut self, home: &HomeFolder) -> Self {
        for event in &mut self.events {
            // The event is turned into its stored form, so that one pass reaches every text in it.
            let stored = super::file::line(event);
            let shortened = home.shorten(&stored);
            if shortened != stored
                && let Ok(read) = serde_json::from_str(&shortened)
            {
                *event = read;
            }
        }
        self
    }
}

/// Whether a line from the wire is surely no message, but something that the server has printed.
fn is_stray(raw: &str) -> bool {
    !raw.starts_with('{')
}

#[cfg(test)]
mod tests;
