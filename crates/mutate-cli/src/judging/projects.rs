//! Sorts the files under test into projects, and has each judged.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Judge, Project, Subject};
use mutate_sandbox::Site;

use crate::config::Config;
use crate::languages::{Language, Tester};

/// A file under test, with the mutants to judge.
pub(crate) type Work<'a> = (&'a Language, Subject);

/// `tests` are the `--tests` paths.
pub(crate) fn judge_each(
    site: &Site,
    config: &Config,
    work: &[Work<'_>],
    tests: &[Utf8PathBuf],
    judge: &mut dyn Judge,
) -> Result<(), Blocked> {
    let mut by_tester = BTreeMap::<_, Vec<_>>::new();
    for file in work {
        by_tester.entry(file.0.tester(config)).or_default().push(file);
    }
    for (tester, work) in by_tester {
        let files: Vec<_> = work.iter().map(|(_, subject)| subject.source.path.clone()).collect();
        let projects = match tester {
            Tester::Cargo => {
                let subjects: Vec<_> = work.iter().map(|(_, subject)| subject).collect();
                mutate_rust::judge(site, &config.rust, &subjects, tests, judge)?;
                continue;
            }
            Tester::Ruby(settings) => mutate_ruby::projects(site, &settings, &files, tests)?,
            Tester::Command { name, argv, folder } => {
                let runner = mutate_external::command_runner(site, &name, argv, &folder, tests)?;
                vec![Project { runner, files }]
            }
        };
        for Project { mut runner, files } in projects {
            let own = work.iter().filter(|(_, subject)| files.contains(&subject.source.path));
            // An adapter refuses the edits that it cannot parse, which tests would take for kills.
            for (language, subject) in own.clone() {
                if let Some(adapter) = &language.adapter {
                    let dir = site.origin().root.join(&adapter.folder);
                    let parser = mutate_external::Adapter::new(
                        &language.name,
                        adapter.command.clone(),
                        &dir,
                    );
                    runner = mutate_external::screened(runner, parser, subject.source.path.clone());
                }
            }
            judge.judge(&*runner, own.map(|(_, subject)| subject.clone()).collect())?;
        }
    }
    Ok(())
}
