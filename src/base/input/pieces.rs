//! Reads a file that may be a long trace, so that all of its text is never in memory at once.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Decoded, WrongEncoding, cannot_read, check_size, decode, decode_lossy, open};

/// A piece has this many bytes, and then the rest of its last line.
const PIECE_BYTES: usize = 512 << 10;

/// The text of a file, or of stdin for `-`, in pieces of whole lines. UTF-16 comes as one piece.
pub struct TextPieces {
    path: PathBuf,
    source: BufReader<Box<dyn Read>>,
    limit: usize,
    is_trace: fn(&str) -> bool,
    bytes_read: usize,
    lines_read: usize,
}

impl TextPieces {
    /// The writer of a trace can be killed in the middle of a character. So the bytes of an
    /// unfinished last line are not judged, unless `is_trace` says no to the file's only piece.
    pub fn open(path: &Path, limit: usize, is_trace: fn(&str) -> bool) -> Result<Self> {
        let source = BufReader::new(open(path, limit)?);
        Ok(Self { path: path.to_owned(), source, limit, is_trace, bytes_read: 0, lines_read: 0 })
    }

    /// The next piece, or `None` at the end of the file.
    pub fn read(&mut self) -> Result<Option<String>> {
        let is_first = self.bytes_read == 0;
        let bytes = self.read_bytes(is_first).with_context(|| cannot_read(&self.path))?;
        if bytes.is_empty() {
            return Ok(None);
        }
        self.bytes_read += bytes.len();
        check_size(&self.path, self.bytes_read as u64, self.limit)?;
        let mut text = match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(error) => self.decode(error.as_bytes(), is_first)?,
        };
        if is_first && text.starts_with('\u{feff}') {
            text.remove(0);
        }
        self.lines_read += text.lines().count();
        Ok(Some(text))
    }

    fn read_bytes(&mut self, is_first: bool) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(2 * PIECE_BYTES);
        self.source.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut bytes)?;
        if is_first && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            self.source.read_to_end(&mut bytes)?;
        } else if bytes.len() == PIECE_BYTES {
            self.source.read_until(b'\n', &mut bytes)?;
        }
        Ok(bytes)
    }

    /// Decodes a piece that is not valid UTF-8.
    fn decode(&self, bytes: &[u8], is_first: bool) -> Result<String> {
        let Decoded { text, error } = decode_lossy(bytes);
        let Some(WrongEncoding { line }) = error else { return Ok(text) };
        let whole_lines = bytes.iter().rposition(|byte| *byte == b'\n').unwrap_or(0);
        let is_cut_off = !text.ends_with('\n') && decode(&bytes[..whole_lines]).is_ok();
        if is_cut_off && (!is_first || (self.is_trace)(&text)) {
            return Ok(text);
        }
        Err(WrongEncoding { line: self.lines_read + line }).context(cannot_read(&self.path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces_of(bytes: &[u8], is_trace: fn(&str) -> bool) -> Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("file");
        std::fs::write(&path, bytes)?;
        let mut file = TextPieces::open(&path, 8 * PIECE_BYTES, is_trace)?;
        std::iter::from_fn(|| file.read().transpose()).collect()
    }

    #[test]
    fn only_a_trace_may_end_in_the_middle_of_a_character() {
        assert!(pieces_of(b"header\nhalf \xc3", |_| true).is_ok());
        assert!(pieces_of(b"header\nhalf \xc3", |_| false).is_err());
        assert!(pieces_of(b"Jos\xe9\nhalf \xc3", |_| true).is_err());
    }

    #[test]
    fn a_long_file_comes_in_whole_lines_and_its_lines_are_counted_from_its_start() {
        let text = "日本語\n".repeat(120_000);
        let pieces = pieces_of(format!("\u{feff}{text}").as_bytes(), |_| true).unwrap();
        assert!(pieces.len() == 3 && pieces.iter().all(|piece| piece.ends_with('\n')));
        assert!(pieces.concat() == text);

        let units =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        assert!(pieces_of(&units, |_| true).unwrap().concat() == text);

        let error = pieces_of(&[text.as_bytes(), b"Jos\xe9\n"].concat(), |_| true).unwrap_err();
        assert_eq!(error.downcast_ref::<WrongEncoding>().unwrap().line, 120_001);
    }
}
