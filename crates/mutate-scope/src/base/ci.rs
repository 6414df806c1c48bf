//! What a CI system says about the change that it is building.

use std::collections::HashMap;

use serde_json::Value;

/// The variables that name the branch that a pull request is to be merged into.
const TARGET_BRANCH: &[&str] = &[
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
    "CODEBUILD_WEBHOOK_BASE_REF",
    "CI_COMMIT_TARGET_BRANCH",
];

/// Variables that do so only while a second one holds a pull request's number.
const TARGET_BRANCH_IF: &[(&str, &str)] = &[
    ("TRAVIS_BRANCH", "TRAVIS_PULL_REQUEST"),
    ("DRONE_TARGET_BRANCH", "DRONE_PULL_REQUEST"),
    ("SEMAPHORE_GIT_BRANCH", "SEMAPHORE_GIT_PR_NUMBER"),
];

/// The environment. An empty variable counts as unset, which is how CI systems leave them.
pub(crate) struct Variables(HashMap<String, String>);

impl Variables {
    pub(crate) fn new(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self(variables.into_iter().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}

pub(super) struct Ci {
    pub(super) request: Option<Request>,
    pub(super) push: Option<Push>,
    pub(super) default_branch: Option<String>,
}

/// A pull request, or an entry in a merge queue.
pub(super) struct Request {
    pub(super) branch: String,
    /// A commit that the branch was at.
    pub(super) tip: Option<String>,
    /// The commit that the change starts from.
    pub(super) merge_base: Option<String>,
    /// The last commit of the change.
    pub(super) proposed: Option<String>,
    /// How many commits the change has.
    pub(super) commits: Option<usize>,
    /// The merge of the change into the branch that CI made for this build.
    pub(super) trial_merge: Option<String>,
}

pub(super) struct Push {
    pub(super) branch: String,
    pub(super) before: String,
}

impl Ci {
    pub(super) fn read(variables: &Variables) -> Self {
        let event = variables.get("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
        let event = event.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let build = Build { variables, event };
        Self {
            request: build.request(),
            push: build.push(),
            default_branch: build.any(&["/repository/default_branch", "CI_DEFAULT_BRANCH"]),
        }
    }
}

struct Build<'a> {
    variables: &'a Variables,
    /// The event that started a GitHub workflow.
    event: Value,
}

impl Build<'_> {
    /// The first that is set of these variables and pointers into the event.
    fn any(&self, names: &[&str]) -> Option<String> {
        let get = |name: &&str| {
            self.variables.get(name).or(self.event.pointer(name).and_then(Value::as_str))
        };
        names.iter().find_map(get).map(|it| it.trim_start_matches("refs/heads/").to_owned())
    }

    fn request(&self) -> Option<Request> {
        let is_number = |name| self.variables.get(name).is_some_and(|it| it.parse::<u64>().is_ok());
        let numbered = TARGET_BRANCH_IF.iter().filter(|(_, number)| is_number(number));
        let mut names = vec!["/merge_group/base_ref", "/pull_request/base/ref"];
        names.splice(..0, TARGET_BRANCH.iter().chain(numbered.map(|(branch, _)| branch)).copied());
        let merge_base = self.any(&["/merge_group/base_sha", "CI_MERGE_REQUEST_DIFF_BASE_SHA"]);
        let tip = self.any(&["/pull_request/base/sha", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA"]);
        Some(Request {
            branch: self.any(&names).or_else(|| merge_base.clone()).or_else(|| tip.clone())?,
            tip,
            merge_base,
            commits: self
                .event
                .pointer("/pull_request/commits")
                .and_then(Value::as_u64)
                .map(|it| it as usize),
            proposed: self.any(&[
                "/pull_request/head/sha",
                "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA",
                "SYSTEM_PULLREQUEST_SOURCECOMMITID",
                "TRAVIS_PULL_REQUEST_SHA",
            ]),
            trial_merge: self.any(&["GITHUB_SHA"]).filter(|_| {
                self.any(&["GITHUB_REF"]).is_some_and(|it| it.starts_with("refs/pull/"))
            }),
        })
    }

    /// A push that makes a branch has zeros for its previous commit.
    fn push(&self) -> Option<Push> {
        let before = self.any(&["/before", "CI_COMMIT_BEFORE_SHA"])?;
        let branch = self.any(&["/ref", "GITHUB_REF", "CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"]);
        before.bytes().any(|digit| digit != b'0').then_some(Push { branch: branch?, before })
    }
}
