//! Holds documents against the published schemas, with a validator that shares no code with us.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::checkout::Run;

pub(crate) fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../schemas/{name}.schema.json"))
}

/// The error is the validator's complaint.
pub(crate) fn validate(name: &str, document: &Value) -> Result<(), String> {
    let file = NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, document).unwrap();
    let run = Run::of(Command::new("jsonschema").arg("-i").arg(file.path()).arg(path(name)));
    if run.code == 0 { Ok(()) } else { Err(run.stderr) }
}
