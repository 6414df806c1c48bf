//! Lines to and from a worker dir's server, without ever blocking on it.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};

use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;

/// A server that sends more than this without a line end is cut off.
const LONGEST_LINE: usize = 256 << 20;

pub(super) struct Server {
    pub(super) pid: Pid,
    /// None once the server has closed its end.
    socket: Option<File>,
    unsent: Vec<u8>,
    received: Vec<u8>,
    /// This much of `received` is known to hold no line end.
    searched: usize,
}

impl Server {
    pub(super) fn new(pid: Pid, socket: File) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&socket, true)?;
        Ok(Self { pid, socket: Some(socket), unsent: vec![], received: vec![], searched: 0 })
    }

    pub(super) fn send(&mut self, line: &str) {
        self.unsent.extend(line.strip_suffix('\n').unwrap_or(line).bytes().chain([b'\n']));
    }

    pub(super) fn interest(&self) -> Option<PollFd<'_>> {
        let sending = if self.unsent.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        Some(PollFd::new(self.socket.as_ref()?, PollFlags::IN | sending))
    }

    /// Sends and receives all that it can without waiting.
    pub(super) fn pump(&mut self, chunk: &mut [u8]) {
        let Some(socket) = &mut self.socket else { return };
        if !self.unsent.is_empty() {
            self.unsent.drain(..socket.write(&self.unsent).unwrap_or(0));
        }
        while self.received.len() <= LONGEST_LINE {
            match socket.read(chunk) {
                Ok(count @ 1..) => self.received.extend_from_slice(&chunk[..count]),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                _ => break,
            }
        }
        self.socket = None;
    }

    pub(super) fn take_line(&mut self) -> Option<String> {
        let Some(offset) = self.received[self.searched..].iter().position(|byte| *byte == b'\n')
        else {
            self.searched = self.received.len();
            return None;
        };
        let end = std::mem::take(&mut self.searched) + offset;
        let line = String::from_utf8_lossy(&self.received[..end]).into_owned();
        self.received.drain(..=end);
        Some(line)
    }
}
