//! Draws a [`Flow`](crate::diagnosis::flow::Flow): its lanes, the data of each step, and each export.

mod batches;
pub mod detail;
pub mod excerpt;
mod exchange;
pub mod export;
pub mod knowledge;
pub mod lanes;
pub mod map;
mod mentions;
pub mod mermaid;
pub mod model_exchange;
pub mod page;
mod section;
mod spacing;
mod step_text;
pub mod svg;
pub mod text;
pub mod words;

use super::styled::Tone;
use crate::mcp::trace::Outcome;

/// The tone of a failure. A step that went well has none of its own.
pub fn outcome_tone(outcome: Outcome) -> Option<Tone> {
    match outcome {
        Outcome::Ok | Outcome::NotSent => None,
        Outcome::ToolError => Some(Tone::Warn),
        Outcome::ProtocolError => Some(Tone::Refusal),
        Outcome::Broken => Some(Tone::Bad),
    }
}
