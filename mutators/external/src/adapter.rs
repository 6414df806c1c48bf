//! Our end of the protocol: starts an adapter, and holds it to limits.

use std::collections::HashSet;
use std::time::Duration;

use camino::Utf8Path;
use mutate_core::{Blocked, Limit, Mutations, Mutator, Request, Role, Source, Tree};
use mutate_sandbox::{Command, Exit, converse};

use crate::protocol::{self, OwnMethods, VERSION};
use crate::reply::{self, Fault, squeezed};
use crate::test_files::is_test;

/// One process is asked about this much source, or one file, so that the limits below need not
/// grow with the project.
const BATCH_BYTES: usize = 256 << 10;
const TIME: Duration = Duration::from_secs(30);
const REPLY_BYTES: u64 = 32 << 20;

/// A parser in another process. It claims no file itself: the caller matches the adapter's
/// `files`, and asks [`Mutator::role`] only whether a match is a test.
pub struct Adapter {
    name: String,
    command: Command,
    time: Duration,
    /// Our own parser neither hangs nor rambles, so past a limit it is the source that is too large.
    is_built_in: bool,
}

impl Adapter {
    /// It is started in `dir`.
    pub fn new(name: &str, command: Vec<String>, dir: &Utf8Path) -> Self {
        let command = Command::new(command, dir);
        Self { name: name.to_owned(), command, time: TIME, is_built_in: false }
    }

    /// The same for a parser that is part of `mutate`.
    pub fn built_in(name: &str, command: Vec<String>, dir: &Utf8Path) -> Self {
        Self { is_built_in: true, ..Self::new(name, command, dir) }
    }

    /// One answer for each request, in order.
    pub fn ask(
        &self,
        mut requests: &[Request],
        own_methods: &OwnMethods,
    ) -> Result<Vec<Mutations>, Blocked> {
        let mut mutations = Vec::with_capacity(requests.len());
        while !requests.is_empty() {
            let mut bytes = 0;
            let fitting = requests.iter().take_while(|request| {
                bytes += request.source.bytes().len();
                bytes <= BATCH_BYTES
            });
            let (batch, rest) = requests.split_at(fitting.count().max(1));
            mutations.extend(self.ask_one_process(batch, own_methods)?);
            requests = rest;
        }
        Ok(mutations)
    }

    fn ask_one_process(
        &self,
        requests: &[Request],
        own_methods: &OwnMethods,
    ) -> Result<Vec<Mutations>, Blocked> {
        let files = requests.iter().map(|it| file(it, self.is_built_in)).collect();
        let request =
            protocol::Request { version: VERSION, files, own_methods: own_methods.clone() };
        let input = serde_json::to_vec(&request).expect("a request is plain data");
        let reply = converse(&self.command, &input, self.time, REPLY_BYTES)?;
        let problem = match reply.exit {
            Exit::Code(0) => match reply::read(&reply.stdout, requests) {
                Ok(mutations) => return Ok(mutations),
                Err(Fault::Source(blocked)) => return Err(blocked),
                Err(Fault::Adapter(problem)) => problem,
            },
            Exit::Exceeded(limit) if self.is_built_in => {
                return self.ask_in_halves(requests, own_methods, limit);
            }
            Exit::Code(code) => format!("exited with code {code}"),
            Exit::Signal(signal) => format!("was ended by signal {signal}"),
            Exit::Exceeded(Limit::Time) => format!("gave no reply within {:?}", self.time),
            Exit::Exceeded(_) => format!("replied with more than {} MiB", REPLY_BYTES >> 20),
            Exit::NotStarted(why) => format!("did not start: {why}"),
        };
        Err(Blocked::AdapterFailed { name: self.name.clone(), problem, stderr: reply.stderr })
    }

    /// For files that are past a limit together. One that is so alone is too large.
    fn ask_in_halves(
        &self,
        requests: &[Request],
        own_methods: &OwnMethods,
        limit: Limit,
    ) -> Result<Vec<Mutations>, Blocked> {
        if let [Request { source, .. }] = requests {
            let limit = match limit {
                Limit::Time => format!("what can be found in {:?}", self.time),
                _ => format!("what fits in {} MiB", REPLY_BYTES >> 20),
            };
            let what = format!("the number of mutants in {}", source.path);
            return Err(Blocked::TooLarge { what, limit });
        }
        let (first, second) = requests.split_at(requests.len() / 2);
        let mut mutations = self.ask_one_process(first, own_methods)?;
        mutations.extend(self.ask_one_process(second, own_methods)?);
        Ok(mutations)
    }

    fn is_own_script(&self, path: &Utf8Path) -> bool {
        self.command.argv.iter().any(|argument| {
            let argument = argument.trim_start_matches("./");
            path.ends_with(argument) && self.command.dir.join(argument).ends_with(path)
        })
    }
}

impl Mutator for Adapter {
    fn role(&self, _: &dyn Tree, path: &Utf8Path) -> Role {
        if is_test(path) {
            Role::Test
        } else if self.is_own_script(path) {
            Role::Skipped("the adapter itself".to_owned())
        } else {
            Role::Source
        }
    }

    fn mutate(&self, _: &dyn Tree, requests: &[Request]) -> Result<Vec<Mutations>, Blocked> {
        self.ask(requests, &OwnMethods::new())
    }
}

/// Our own parser is told what the comparison found. Any other compares for itself.
fn file(request: &Request, is_built_in: bool) -> protocol::File {
    let (text, bytes) = (request.source.text(), request.source.bytes());
    protocol::File {
        path: request.source.path.to_string(),
        bytes: (text.as_bytes() != bytes).then(|| bytes.to_vec()),
        text,
        lines: wanted_lines(request),
        before: request.before.as_ref().filter(|_| !is_built_in).map(Source::text),
        reversals: if is_built_in { request.reversals.clone() } else { Vec::new() },
    }
}

/// The lines in scope, and all that read the same. An id counts its mutant's twins, so an adapter
/// that answers for these lines alone still gives ids that do not depend on the scope.
fn wanted_lines(request: &Request) -> Vec<u32> {
    let lines: Vec<_> = request.source.lines().map(|(n, line)| (n, squeezed(line))).collect();
    let in_scope = lines.iter().filter(|(number, _)| request.lines.contains(*number));
    let wanted: HashSet<_> = in_scope.map(|(_, text)| text).collect();
    lines.iter().filter(|(_, text)| wanted.contains(text)).map(|(number, _)| *number).collect()
}

#[cfg(test)]
mod tests {
    use mutate_core::Lines;

    use super::*;

    fn failure(script: &str, time: Duration) -> String {
        let command = ["sh", "-c", script].map(String::from).to_vec();
        let adapter = Adapter { time, ..Adapter::new("demo", command, "/".into()) };
        let request = Request::new(Source::new("a.py", "a"), Lines::All);
        let blocked = adapter.ask(&[request], &OwnMethods::new()).unwrap_err();
        assert_eq!(blocked.code(), "adapter_failed");
        blocked.to_string()
    }

    #[test]
    fn an_adapter_that_hangs_is_stopped() {
        let said = failure("sleep 600", Duration::from_millis(50));
        assert!(said.contains("`demo` gave no reply within 50ms"), "{said}");
    }

    #[test]
    fn an_endless_reply_is_cut_off() {
        let said = failure("yes", Duration::from_secs(600));
        assert!(said.contains("replied with more than 32 MiB"), "{said}");
    }

    #[test]
    fn the_file_that_takes_a_built_in_parser_past_a_limit_is_too_large() {
        let blocked = |excess: &str, time| {
            let answer = r#"echo '{"version": 1, "files": [{"path": "a.rb"}]}'"#;
            let script = format!("if grep -q b.rb; then {excess}; else {answer}; fi");
            let command = ["sh", "-c", &script].map(String::from).to_vec();
            let adapter = Adapter { time, ..Adapter::built_in("ruby", command, "/".into()) };
            let requests =
                ["a.rb", "b.rb"].map(|it| Request::new(Source::new(it, "a"), Lines::All));
            adapter.ask(&requests, &OwnMethods::new()).unwrap_err()
        };
        for blocked in [blocked("yes", TIME), blocked("sleep 600", Duration::from_secs(1))] {
            assert_eq!(blocked.code(), "too_large");
            assert!(blocked.to_string().contains("mutants in b.rb"), "{blocked}");
        }
    }

    #[test]
    fn lines_that_read_like_a_changed_one_are_asked_for() {
        let source = Source::new("a.py", "\u{feff}a + b\nc\n  a+b\r\n");
        assert_eq!(file(&Request::new(source, Lines::Only([3].into())), false).lines, [1, 3]);
    }

    #[test]
    fn stored_bytes_are_sent_only_when_they_are_not_utf8() {
        let sent = |bytes: &[u8]| {
            let file = file(&Request::new(Source::new("a.py", bytes), Lines::All), false);
            (file.text, file.bytes)
        };
        assert_eq!(sent("é".as_bytes()), ("é".to_owned(), None));
        assert_eq!(sent(b"\xe9a"), ("?a".to_owned(), Some(b"\xe9a".to_vec())));
    }

    #[test]
    fn an_adapter_leaves_tests_and_its_own_script_alone() {
        struct Empty;
        impl Tree for Empty {
            fn files(&self) -> &[camino::Utf8PathBuf] {
                &[]
            }

            fn read(&self, _: &Utf8Path) -> Option<Vec<u8>> {
                None
            }
        }
        let command = ["python3", "./tools/adapt.py"].map(String::from).to_vec();
        let adapter = Adapter::new("demo", command, "/shop/api".into());
        let paths = ["api/tools/adapt.py", "web/tools/adapt.py", "adapt.py", "api/test_a.py"];
        let itself = Role::Skipped("the adapter itself".to_owned());
        let roles = paths.map(|path| adapter.role(&Empty, path.into()));
        assert_eq!(roles, [itself, Role::Source, Role::Source, Role::Test]);
    }

    #[test]
    fn one_process_is_asked_about_256_kib() {
        // It answers for each file with a skip that says how many it was asked about.
        let script = "import json, sys; files = json.load(sys.stdin)['files']; \
            skips = [{'lines': [1], 'why': str(len(files))}]; \
            json.dump({'version': 1, 'files': [{'path': f['path'], 'skipped': skips} for f in files]}, sys.stdout)";
        let command = ["python3", "-c", script].map(String::from).to_vec();
        let request = |(name, kib): (usize, usize)| {
            Request::new(Source::new(format!("{name}.py"), "a".repeat(kib << 10)), Lines::All)
        };
        let requests = Vec::from_iter([300, 128, 128, 1].into_iter().enumerate().map(request));
        let answers =
            Adapter::new("demo", command, "/".into()).ask(&requests, &OwnMethods::new()).unwrap();
        let counts = Vec::from_iter(answers.iter().map(|answer| &answer.skipped[0].why));
        assert_eq!(counts, ["1", "2", "2", "1"]);
    }
}
