//! The start and the end of any amount of output, in constant memory.

use std::{fmt, io};

const KEPT: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Excerpt {
    /// The first `KEPT` bytes, then at most as many of the latest.
    bytes: Vec<u8>,
    total: u64,
}

impl Excerpt {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() > 2 * KEPT {
            self.bytes.drain(KEPT..self.bytes.len() - KEPT);
        }
    }

    pub(crate) fn total(&self) -> u64 {
        self.total
    }
}

impl io::Write for Excerpt {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = String::from_utf8_lossy;
        match self.total - self.bytes.len() as u64 {
            0 => f.write_str(&text(&self.bytes)),
            gap => {
                let (head, tail) = self.bytes.split_at(KEPT);
                write!(f, "{}\n[{gap} bytes left out]\n{}", text(head), text(tail))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_both_ends_and_counts_the_rest() {
        let mut excerpt = Excerpt::default();
        excerpt.push(&[b'a'; KEPT]);
        assert_eq!(excerpt.to_string(), "a".repeat(KEPT));
        (0..1000).for_each(|_| excerpt.push(&[b'-'; 1000]));
        excerpt.push(&[b'z'; KEPT]);
        let (head, tail) = ("a".repeat(KEPT), "z".repeat(KEPT));
        assert_eq!(excerpt.to_string(), format!("{head}\n[1000000 bytes left out]\n{tail}"));
    }
}
