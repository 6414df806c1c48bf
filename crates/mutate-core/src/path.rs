//! Paths as text.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

/// Resolves `.` and `..` without asking the file system.
pub fn normalise(path: &Utf8Path) -> Utf8PathBuf {
    let mut normal = Utf8PathBuf::new();
    for component in path.components() {
        match component {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_climb_above_the_start_is_kept() {
        for (path, normal) in [("./a/../b/./c", "b/c"), ("a/../../../b", "../../b"), ("a/..", "")] {
            assert_eq!(super::normalise(path.into()), normal);
        }
    }
}
