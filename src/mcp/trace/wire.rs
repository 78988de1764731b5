//! What crossed between a client and its server. These names are part of the stored format.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::HttpHead;
use crate::base::redact::holds_mask;
use crate::base::shared_text::SharedText;
use crate::mcp::protocol::Packet;

/// Decoded JSON takes up to 36 times the memory of its text. So a trace keeps the decoded form of
/// this much text, which is all of any simulation, and decodes the rest again when it is asked for.
const MAX_DECODED_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wire {
    pub from: Side,
    pub to: Side,
    /// The text as sent, without the line feed that ended it.
    pub raw: String,
    /// The exact bytes, if they are not UTF-8 and so `raw` differs from them. It is empty if they
    /// held a secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base64: Option<SharedText>,
    /// The stream ended before a line feed came.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The line passed the size limit, and `raw` is only its start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// Secrets in `raw` have been replaced, so a value with `***` in it is not what was sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub masked: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http: Option<Box<HttpHead>>,
    #[serde(skip)]
    pub decoded: KeptPacket,
}

/// The decoded form of `raw`, if it has been kept. It follows from `raw`, so comparisons ignore it.
#[derive(Clone, Debug, Default)]
pub struct KeptPacket(Option<Arc<Packet>>);

impl PartialEq for KeptPacket {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// How much text of one trace has been kept in decoded form.
#[derive(Default)]
pub struct DecodedBytes(usize);

impl DecodedBytes {
    /// Has `wire` keep its decoded form if there is room for it, and drop it if not.
    pub fn keep_if_room(&mut self, wire: &mut Wire) {
        if self.0 + wire.raw.len() > MAX_DECODED_BYTES {
            wire.decoded = KeptPacket(None);
            return;
        }
        self.0 += wire.raw.len();
        wire.decoded = KeptPacket(Some(wire.packet()));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Client,
    Server,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    #[default]
    Stdio,
    Http,
}

impl Wire {
    pub fn new(from: Side, bytes: &[u8]) -> Self {
        let mut base64 = None;
        if str::from_utf8(bytes).is_err() {
            base64 = Some(BASE64_STANDARD.encode(bytes).into());
        }
        let raw = String::from_utf8_lossy(bytes).into_owned();
        Self {
            from,
            to: from.other(),
            raw,
            base64,
            partial: false,
            truncated: false,
            masked: false,
            http: None,
            decoded: KeptPacket(None),
        }
    }

    /// Creates the record of bytes that a transport has decoded already.
    pub fn decoded(from: Side, bytes: &[u8], packet: &Arc<Packet>) -> Self {
        let mut wire = Self::new(from, bytes);
        if wire.base64.is_none() {
            wire.decoded = KeptPacket(Some(Arc::clone(packet)));
        }
        wire
    }

    /// The messages in `raw`. The rules and the viewer get them here, and decode nothing
    /// themselves.
    pub fn packet(&self) -> Arc<Packet> {
        match &self.decoded.0 {
            Some(packet) => Arc::clone(packet),
            None => Arc::new(Packet::decode(self.raw.as_bytes())),
        }
    }

    /// All of `raw` as one JSON value, which is `null` if it is not JSON.
    pub fn json(&self) -> Value {
        Arc::unwrap_or_clone(self.packet()).into_json()
    }

    /// Replaces the text with one that has its secrets masked.
    pub fn replace_text(&mut self, masked: String) {
        self.raw = masked;
        self.masked = true;
        self.decoded = KeptPacket(None);
        // The exact bytes would give the secret away.
        if let Some(exact) = &mut self.base64 {
            *exact = SharedText::default();
        }
    }

    /// Whether `part` of this message has lost something to masking, so that no rule can judge it.
    pub fn hides(&self, part: &Value) -> bool {
        self.masked && holds_mask(part)
    }

    /// Exactly what was sent.
    pub fn bytes(&self) -> Vec<u8> {
        if let Some(encoded) = &self.base64
            && let Ok(exact) = BASE64_STANDARD.decode(encoded.as_bytes())
            && !exact.is_empty()
        {
            return exact;
        }
        self.raw.clone().into_bytes()
    }
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Client { Self::Server } else { Self::Client }
    }
}

impl Transport {
    pub fn name(self) -> &'static str {
        if self == Self::Stdio { "stdio" } else { "HTTP" }
    }
}
