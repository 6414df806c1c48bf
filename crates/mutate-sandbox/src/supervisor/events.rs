//! All that a supervisor waits for, in one `poll`: output, signals, `mutate` and the server.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::Errno;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::server::Server;
use crate::excerpt::Excerpt;

const CHUNK: usize = 64 << 10;
/// No pipe holds more, so whatever comes after this many was written since we began to read.
const MOST_CHUNKS: usize = 17;

#[derive(Clone, Copy, Default)]
pub(super) struct Ready {
    /// A child may have exited.
    pub(super) child: bool,
    /// `mutate` has sent a request, or is gone.
    pub(super) control: bool,
    /// A signal asks us to end.
    pub(super) stop: bool,
}

pub(super) struct Events {
    /// The socket to `mutate`, and the pipe that signals to stop are sent to. None while closing.
    orders: Option<[OwnedFd; 2]>,
    children: PipeReader,
    /// One pipe serves all commands. Its end is never awaited, so no leftover can make us wait.
    pipe: (PipeReader, PipeWriter),
    chunk: Vec<u8>,
    flooded: bool,
    pub(super) output: Excerpt,
}

impl Events {
    pub(super) fn new(control: File) -> io::Result<Self> {
        let pipe = io::pipe()?;
        fcntl_setfl(&pipe.0, OFlags::NONBLOCK)?;
        let stops = signal_pipe(&[SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        Ok(Self {
            orders: Some([control.into(), stops.into()]),
            children: signal_pipe(&[SIGCHLD])?,
            pipe,
            chunk: vec![0; CHUNK],
            flooded: false,
            output: Excerpt::default(),
        })
    }

    pub(super) fn ignore_orders(&mut self) {
        self.orders = None;
    }

    /// Where a command prints.
    pub(super) fn printer(&self) -> io::Result<PipeWriter> {
        // An earlier command may have made it non-blocking.
        fcntl_setfl(&self.pipe.1, OFlags::empty())?;
        self.pipe.1.try_clone()
    }

    /// Waits for one event, and moves the bytes that are ready to move.
    pub(super) fn wait(
        &mut self,
        most: Option<Duration>,
        server: Option<&mut Server>,
    ) -> io::Result<Ready> {
        let ours = [self.pipe.0.as_fd(), self.children.as_fd()].into_iter();
        let readable = ours.chain(self.orders.iter().flatten().map(AsFd::as_fd));
        let mut fds: Vec<_> =
            readable.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        fds.extend(server.as_deref().and_then(Server::interest));
        let most = most.and_then(|most| Timespec::try_from(most).ok());
        match poll(&mut fds, most.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }

        let is_ready = |place: usize| !fds[place].revents().is_empty();
        let (printed, child, open) = (is_ready(0), is_ready(1), self.orders.is_some());
        let ready = Ready { child, control: open && is_ready(2), stop: open && is_ready(3) };
        if printed {
            self.read_chunk();
        }
        if child {
            let _ = self.children.read(&mut self.chunk);
        }
        if let Some(server) = server {
            server.pump(&mut self.chunk);
        }
        Ok(ready)
    }

    /// What was printed since the last call, and its length in full.
    pub(super) fn take_output(&mut self) -> Excerpt {
        for _ in 0..MOST_CHUNKS {
            if !self.read_chunk() {
                break;
            }
        }
        std::mem::take(&mut self.output)
    }

    /// Whether output has piled up in the pipe since the last call.
    pub(super) fn take_flooded(&mut self) -> bool {
        std::mem::take(&mut self.flooded)
    }

    fn read_chunk(&mut self) -> bool {
        let count = self.pipe.0.read(&mut self.chunk).unwrap_or(0);
        self.output.push(&self.chunk[..count]);
        self.flooded |= count >= CHUNK / 2;
        count > 0
    }
}

/// A pipe that becomes readable when one of `signals` arrives.
fn signal_pipe(signals: &[i32]) -> io::Result<PipeReader> {
    let (reader, writer) = io::pipe()?;
    for signal in signals {
        signal_hook::low_level::pipe::register(*signal, writer.try_clone()?)?;
    }
    Ok(reader)
}
