//! Writes the steps of a long flow, with every core at work and little text in memory.

use std::io::{self, Write};

use crate::base::system::threads::on_every_core;

/// A long trace has millions of lines, so only this many steps are held as text at a time.
const STEPS_AT_ONCE: usize = 2000;

/// A step's number, from 1, and the position of its event.
pub type NumberedStep = (usize, usize);

/// Writes the texts that `draw` makes of some steps at a time, in the order of the steps.
pub fn write_steps(
    steps: &[usize],
    out: &mut dyn Write,
    draw: impl Fn(&[NumberedStep]) -> String + Sync,
) -> io::Result<()> {
    let mut numbered = (1..).zip(steps.iter().copied()).peekable();
    while numbered.peek().is_some() {
        let batch: Vec<NumberedStep> = numbered.by_ref().take(STEPS_AT_ONCE).collect();
        for text in on_every_core(&batch, &draw)? {
            out.write_all(text.as_bytes())?;
        }
    }
    Ok(())
}
