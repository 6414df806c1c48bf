//! The supervisor process: it serves one worker dir's requests, and cleans up when `mutate` goes away.

mod events;
mod inheritance;
mod meter;
mod server;
mod tree;
mod watch;

use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread;

use rustix::process::setsid;

use self::watch::Supervisor;
use crate::protocol::{self, Halt, Request, Settings};
use crate::{disk, platform};

/// The body of a [`crate::WorkerDir`]'s supervisor process. Its standard input is a socket to `mutate`.
pub fn supervise() -> ExitCode {
    let Ok(control) = io::stdin().as_fd().try_clone_to_owned().map(File::from) else {
        return ExitCode::FAILURE;
    };
    let mut requests = BufReader::new(&control);
    let Ok(settings) = protocol::receive::<Settings>(&mut requests) else {
        return ExitCode::FAILURE;
    };

    thread::scope(|scope| {
        // Started before the confinement, which may leave us unable to remove our own folder.
        let (_until_the_end, end) = mpsc::channel::<()>();
        let temporary = &settings.temporary;
        scope.spawn(move || end.recv().or_else(|_| disk::remove(temporary)));

        match prepare(&settings, &control) {
            Ok(supervisor) => serve(supervisor, &mut requests),
            Err(error) => {
                let _ = protocol::receive::<Request>(&mut requests);
                let _ = protocol::reply(&control, Err::<(), Halt>(error.into()));
            }
        }
    });
    ExitCode::SUCCESS
}

fn prepare(settings: &Settings, control: &File) -> io::Result<Supervisor> {
    setsid()?;
    inheritance::reset()?;
    platform::become_supervisor()?;
    platform::confine(settings)?;
    Supervisor::new(control.try_clone()?, settings.clone())
}

fn serve(mut supervisor: Supervisor, requests: &mut BufReader<&File>) {
    let control = *requests.get_ref();
    let mut on_close = Vec::new();
    while !requests.buffer().is_empty() || supervisor.await_request() {
        let Ok(request) = protocol::receive(requests) else { break };
        let sent = match request {
            Request::Run(command, bounds, leftovers) => {
                protocol::reply(control, supervisor.run(&command, bounds, leftovers))
            }
            Request::Start(command, bounds) => {
                protocol::reply(control, supervisor.start(&command, bounds))
            }
            Request::Ask(line, bounds, leftovers) => {
                protocol::reply(control, supervisor.ask(&line, bounds, leftovers))
            }
            Request::HasDaemons => protocol::reply(control, Ok(supervisor.has_daemons())),
            Request::OnClose(command, bounds) => {
                on_close.push((command, bounds));
                protocol::reply(control, Ok::<(), Halt>(()))
            }
        };
        if sent.is_err() {
            break;
        }
    }
    supervisor.close(&on_close);
}
