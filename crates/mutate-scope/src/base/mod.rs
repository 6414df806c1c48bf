//! Finds the commit that a change starts from.

mod ci;
mod history;
mod names;

use git2::{Oid, Repository};
use mutate_core::{Blocked, Notice};

pub(crate) use self::ci::Variables;
use self::ci::{Ci, Push, Request};
use self::history::{Meeting, commits_between, is_later, meet, parents};
use self::names::Names;
use crate::git::{Git, unreadable};

pub(crate) struct Base {
    /// None before the first commit.
    pub(crate) commit: Option<Oid>,
    /// The name that was given, or the one that was picked.
    pub(crate) name: Option<String>,
    /// Says which it is, unless it is just what was asked for.
    pub(crate) notice: Option<Notice>,
    /// What to say if no line differs from it.
    pub(crate) why_empty: String,
}

/// A base, and the name by which it was reached.
type Found = (String, Oid);

pub(crate) fn find(git: &Git, asked: Option<&str>, variables: &Variables) -> Result<Base, Blocked> {
    let Some(head) = git.head else {
        let why = "The repository has no commit yet, so every line is new.";
        let (name, notice) = (asked.map(str::to_owned), Some(Notice::new("base", why)));
        return Ok(Base { commit: None, name, notice, why_empty: "It has no file either.".into() });
    };
    let mut repository = git.lock();
    let mut heads = vec![head];
    // This fails when no merge is under way.
    let _ = repository.mergehead_foreach(|merged| {
        heads.push(*merged);
        true
    });
    let search = Search { repository: &repository, names: Names::new(&repository), heads };
    let (name, role, (found, commit)) = search.choose(asked, &Ci::read(variables))?;

    let is_as_asked = asked == Some(found.as_str());
    let message = format!("Comparing with {found} at {:.10}, {role}.", commit.to_string());
    let why_empty = if commit == head {
        format!(
            "HEAD is already part of {found}, and no line has changed since. To judge earlier commits, name one with --since, such as --since HEAD~1."
        )
    } else {
        format!("No line has changed since the merge base with {found}.")
    };
    let notice = (!is_as_asked).then(|| Notice::new("base", message));
    Ok(Base { commit: Some(commit), name: Some(name), notice, why_empty })
}

struct Search<'a> {
    repository: &'a Repository,
    names: Names<'a>,
    /// HEAD, and whatever is being merged into it.
    heads: Vec<Oid>,
}

impl Search<'_> {
    /// The name of the base, what it is to the change, and where it led.
    fn choose(
        &self,
        asked: Option<&str>,
        ci: &Ci,
    ) -> Result<(String, &'static str, Found), Blocked> {
        if let Some(request) = &ci.request
            && asked.is_none_or(|name| self.names.without_remote(name) == request.branch)
        {
            let name = asked.unwrap_or(&request.branch);
            return Ok((
                name.to_owned(),
                "the pull request's base",
                self.for_request(name, request)?,
            ));
        }
        if let Some(name) = asked {
            let found = self.merge_base(name, self.names.tips(name))?;
            return Ok((name.to_owned(), "where this branch left it", found));
        }
        let name = ci.default_branch.clone().or_else(|| self.names.default_branch());
        let name = name.ok_or_else(|| Blocked::BaseNotFound {
            problem: "this clone has no default branch to compare with".to_owned(),
            fix: self.names.how_to_name_default(),
        })?;
        match ci.push.as_ref().filter(|push| push.branch == name) {
            Some(push) => {
                Ok((push.before.clone(), "as it was before this push", self.for_push(push)?))
            }
            None => {
                let mut tips = self.names.tips(&name);
                // On the default branch itself, the change is whatever has not been pushed.
                if tips.len() > 1 && self.names.is_checked_out(&name) {
                    tips.retain(|(tip, _)| *tip != name);
                }
                let found = self.merge_base(&name, tips)?;
                Ok((name, "the default branch", found))
            }
        }
    }

    fn for_request(&self, name: &str, request: &Request) -> Result<Found, Blocked> {
        let head = self.repository.find_commit(self.heads[0]).map_err(unreadable)?;
        let is = |id: Oid, named: &Option<String>| *named == Some(id.to_string());
        if let [base, proposed] = parents(&head)[..]
            && (is(proposed, &request.proposed) || is(head.id(), &request.trial_merge))
        {
            return self.fetched(name, &base.to_string());
        }

        // A fork's branch may have the same name as the base, and then that name gives HEAD.
        let mut tips = self.names.tips(name);
        if request.tip.is_some() || tips.iter().any(|(_, tip)| *tip != head.id()) {
            tips.retain(|(_, tip)| *tip != head.id());
        }
        let by_tip = request.tip.as_ref().and_then(|tip| self.names.commit(tip));
        let by_branch = self.merge_base(name, tips);
        let by_tip = by_tip.map(|tip| {
            let found = self.merge_base(name, vec![(name.to_owned(), tip)])?;
            self.refreshed(found, request, by_branch.is_ok())
        });
        let attempts = [
            request.merge_base.as_ref().map(|named| self.fetched(name, named)),
            Some(by_branch),
            by_tip,
        ];
        let best = attempts.into_iter().flatten().reduce(|best, next| match (&best, &next) {
            (Ok(best), Ok(found)) if is_later(self.repository, found.1, best.1) => next,
            (Err(_), Ok(_)) => next,
            _ => best,
        });
        best.expect("the branch is always tried")
    }

    /// An event's base commit may be older than what the change has since been merged with, or
    /// rebased on. The number of its commits tells. Without that, only the branch itself can.
    fn refreshed(
        &self,
        (name, base): Found,
        request: &Request,
        has_branch: bool,
    ) -> Result<Found, Blocked> {
        let proposed = request.proposed.as_ref().and_then(|it| self.names.commit(it));
        let head = proposed.unwrap_or(self.heads[0]);
        let since = |base| commits_between(self.repository, base, head);
        let all = since(base);
        let stale = |is_stale: bool| match is_stale && !has_branch {
            true => Err(Blocked::BaseNotFound {
                problem: format!(
                    "the change may hold commits of {name} that are newer than its event's base"
                ),
                fix: self.names.how_to_fetch(&name),
            }),
            false => Ok((name.clone(), base)),
        };
        let follows_base = |id: Oid| self.repository.graph_descendant_of(id, base).unwrap_or(false);
        match request.commits.filter(|_| proposed.is_some()) {
            Some(count) if all.len() > count => {
                let ids = all.iter().map(|commit| commit.id());
                let mut starts =
                    Vec::from_iter(ids.filter(|id| follows_base(*id) && since(*id).len() == count));
                // Both sides of a merge may fit. The base is the one that was merged in.
                let is_merged =
                    |id: &Oid| all.iter().any(|it| it.parent_ids().skip(1).any(|it| it == *id));
                if starts.len() > 1 {
                    starts.retain(is_merged);
                }
                match starts[..] {
                    [start] => Ok((name, start)),
                    _ => stale(true),
                }
            }
            Some(_) => stale(false),
            None => stale(all.iter().any(|commit| commit.parent_ids().skip(1).any(follows_base))),
        }
    }

    /// After a forced push, the previous commit is no ancestor of HEAD.
    fn for_push(&self, push: &Push) -> Result<Found, Blocked> {
        let (name, before) = self.fetched(&push.branch, &push.before)?;
        match meet(self.repository, before, &self.heads)? {
            Meeting::At(base) => self.fetched(&name, &base.to_string()),
            Meeting::Never | Meeting::Unknown => Ok((name, before)),
        }
    }

    /// The latest of the merge bases with `tips`, so that a stale local branch or a stale remote
    /// one does not bring other people's lines into scope.
    fn merge_base(&self, name: &str, tips: Vec<Found>) -> Result<Found, Blocked> {
        let unfetched =
            |problem| Blocked::BaseNotFound { problem, fix: self.names.how_to_fetch(name) };
        if tips.is_empty() {
            return Err(unfetched(format!("the base \"{name}\" is not in this repository")));
        }
        let mut latest: Option<Found> = None;
        for (tip_name, tip) in tips {
            match meet(self.repository, tip, &self.heads)? {
                Meeting::At(base) => {
                    if latest.as_ref().is_none_or(|it| is_later(self.repository, base, it.1)) {
                        latest = Some((tip_name, base));
                    }
                }
                Meeting::Never => {}
                Meeting::Unknown => {
                    let problem =
                        format!("this clone is too shallow to show where HEAD left {tip_name}");
                    return Err(unfetched(problem));
                }
            }
        }
        let (name, base) = latest.ok_or_else(|| Blocked::BaseNotFound {
            problem: format!("HEAD and {name} have no commit in common"),
            fix: "Give --since a commit of this branch's own history, or use --all.".to_owned(),
        })?;
        self.fetched(&name, &base.to_string())
    }

    fn fetched(&self, name: &str, id: &str) -> Result<Found, Blocked> {
        let commit = self.names.commit(id).ok_or_else(|| Blocked::BaseNotFound {
            problem: format!("the change starts from commit {id} of {name}, which was not fetched"),
            fix: self.names.how_to_fetch_commit(id),
        })?;
        Ok((name.to_owned(), commit))
    }
}
