//! Linux: confinement by Landlock, which a supervisor applies to itself and its commands inherit.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

use crate::confinement::Confinement;
use crate::disk;

/// The last version whose new write rights are about files. Later ones govern devices and sockets.
const RIGHTS: ABI = ABI::V3;

/// The name of the means of confinement, or why there is none.
pub(crate) fn means_of_confinement() -> Result<&'static str, &'static str> {
    let supports = |abi| {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        strict.handle_access(AccessFs::from_write(abi)).and_then(Ruleset::create).is_ok()
    };
    if supports(RIGHTS) {
        Ok("Landlock")
    } else if supports(ABI::V2) {
        Ok("Landlock, which on this kernel cannot stop truncation")
    } else {
        // The first version forbids every rename from one folder to another.
        Err("this system does not offer Landlock 2 (Linux 5.19)")
    }
}

pub(super) fn can_scope_signals() -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.scope(Scope::Signal).and_then(Ruleset::create).is_ok()
}

/// Binds the calling thread, and all that it starts, in a new scope.
pub(super) fn scope_signals() -> Result<(), RulesetError> {
    // Some kernels let no file move between folders unless every layer of rules allows that.
    let moves = path_beneath_rules(["/"], AccessFs::Refer);
    let ruleset = Ruleset::default().scope(Scope::Signal)?.handle_access(AccessFs::Refer)?;
    ruleset.create()?.add_rules(moves)?.restrict_self().map(drop)
}

/// Binds the calling thread, and all that it starts.
pub(super) fn confine_writes(confinement: &Confinement) -> io::Result<()> {
    let allowed = allowed(confinement);
    let rights = AccessFs::from_write(RIGHTS);
    let ruleset = Ruleset::default().handle_access(rights).and_then(Ruleset::create);
    let ruleset =
        ruleset.and_then(|ruleset| ruleset.add_rules(path_beneath_rules(allowed, rights)));
    ruleset.and_then(|ruleset| ruleset.restrict_self()).map(drop).map_err(io::Error::other)
}

/// The paths beneath which it lets a command write.
pub(super) fn allowed(confinement: &Confinement) -> Vec<Utf8PathBuf> {
    confinement.open.iter().flat_map(|folder| unguarded_parts(confinement, folder)).collect()
}

/// Landlock cannot take back part of a folder, so one that holds a guarded folder is allowed
/// entry by entry. Links are passed over, since a rule would apply to where they lead.
fn unguarded_parts(confinement: &Confinement, path: &Utf8Path) -> Vec<Utf8PathBuf> {
    if !confinement.guards_part_of(path) {
        return vec![path.to_owned()];
    }
    disk::entries(path)
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
        .filter(|entry| !confinement.guarded.iter().any(|guarded| guarded == entry.path()))
        .flat_map(|entry| unguarded_parts(confinement, entry.path()))
        .collect()
}
