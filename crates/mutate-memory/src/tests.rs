//! Which uses an edit concerns, in a made-up language with one piece to a line.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use mutate_core::fingerprint;

use crate::code::{Code, File, Unit};
use crate::concern::Concern;
use crate::piece::{Kind, Piece};

/// `fn Cart#total: words` is a method, `const LIMIT: words` a constant, and `class Cart: words` a
/// class's body. The other kinds are `block`, `text` and `setting`.
fn piece(line: &str) -> Piece {
    let (head, body) = line.split_once(": ").unwrap();
    let (word, name) = head.split_once(' ').unwrap();
    let (kind, owner, defined) = match (word, name.split_once('#')) {
        ("fn", Some((owner, method))) => (Kind::Function, Some(owner), Some(method)),
        ("fn", None) => (Kind::Function, None, Some(name)),
        ("block", parts) => (Kind::Block, parts.map(|it| it.0), None),
        ("const", _) => (Kind::Declaration, None, Some(name)),
        ("class", _) => (Kind::Declaration, Some(name), None),
        ("text", _) => (Kind::Text, None, None),
        _ => (Kind::Setting, None, None),
    };
    let mut piece = Piece::new(kind, 1..=1, 0, &[line.as_bytes()]).mentioning([body]);
    (piece.key, piece.owner) = (fingerprint(&[head.as_bytes()]), owner.map(str::to_owned));
    piece.defining(defined.map(str::to_owned))
}

/// Each line starts with its file's path.
fn code(text: &str) -> Code {
    let lines = Vec::from_iter(text.lines().map(|it| it.trim().split_once(' ').unwrap()));
    let mut code = Code::default();
    for (path, _) in &lines {
        let own = Vec::from_iter(lines.iter().filter(|it| it.0 == *path).map(|it| it.1));
        let digest = fingerprint(&[own.concat().as_bytes()]);
        let pieces = own.into_iter().map(piece).collect();
        code.files.insert(path.into(), Arc::new(File { digest, pieces }));
    }
    code
}

const BASE: &str = "cart.x const LIMIT: 5
    cart.x class Cart: validates
    cart.x fn Cart#total: LIMIT tax
    cart.x fn Cart#size: items
    cart.x block Cart#hook: items
    core.x class Array: refines
    shop.x fn buy: Cart 'rates.yml'
    shop.x fn start: BOOTED
    shop.x const BOOTED: 1
    data/rates.yml text rates: 1
    config.x setting all: 1";

/// What the edit of `old` to `new` concerns. `start` and `hook` ran in the boot, and a library has
/// the names `Array` and `each`.
#[track_caller]
fn check(old: &str, new: &str, expected: &str) {
    let text = BASE.replace(old, new);
    let (before, after) = (code(BASE), code(&text));
    let unit = |path: &str, head: &str| Unit::Piece(path.into(), fingerprint(&[head.as_bytes()]));
    let boot = HashSet::from([unit("shop.x", "fn start"), unit("cart.x", "block Cart#hook")]);
    let is_foreign = |name: &str| ["Array", "each"].contains(&name);
    let mut concern = Concern::new(&after, &boot, &is_foreign);
    concern.edits_since(&before, [Unit::Text("data/rates.yml".into())].iter());
    let name = |it: &Unit| match it {
        Unit::Piece(..) => {
            let heads = text.lines().map(|it| it.trim().split_once(':').unwrap().0);
            let mut heads = heads.map(|it| it.split_once(' ').unwrap());
            heads.find(|(path, head)| unit(path, head) == *it).map(|it| it.1.to_owned())
        }
        Unit::Text(path) => (path.extension() != Some("x")).then(|| path.to_string()),
        Unit::Script(_) => None,
        Unit::Name(name) => Some(name.clone()),
    };
    let names = concern.units().map(|it| BTreeSet::from_iter(it.iter().filter_map(name)));
    let seen = names.map_or("all".to_owned(), |it| Vec::from_iter(it).join(", "));
    assert_eq!(seen, expected);
}

#[test]
fn an_edited_function_concerns_only_the_tests_that_ran_it() {
    check("size: items", "size: items", "");
    check("size: items", "size: lines", "fn Cart#size");
}

#[test]
fn a_declaration_concerns_the_code_that_names_it() {
    check("LIMIT: 5", "LIMIT: 6", "LIMIT, fn Cart#total");
    check("validates", "includes", "Cart, fn buy");
}

#[test]
fn a_block_that_ran_in_the_boot_is_part_of_its_class() {
    check("hook: items", "hook: lines", "Cart, fn buy");
}

#[test]
fn settings_a_librarys_class_and_what_the_boot_used_concern_every_test() {
    check("all: 1", "all: 2", "all");
    check("refines", "extends", "all");
    check("start: BOOTED", "start: 1", "all");
    check("BOOTED: 1", "BOOTED: 2", "all");
}

#[test]
fn a_new_method_concerns_its_whole_class_unless_only_edited_code_can_call_it() {
    let adding = |name: &str, call: &str| format!("size: {call}\ncart.x fn Cart#{name}: 1");
    check("size: items", &adding("sum", "sum"), "fn Cart#size, fn Cart#sum, sum");
    check("size: items", &adding("sum", "items"), "Cart, fn Cart#sum, fn buy, sum");
    check("size: items", &adding("each", "each"), "Cart, each, fn Cart#each, fn Cart#size, fn buy");
}

#[test]
fn a_data_file_concerns_its_readers_and_a_new_one_the_readers_of_its_kind() {
    check("rates: 1", "rates: 2", "data/rates.yml, fn buy, rates.yml");
    let adding = |path: &str| format!("rates: 1\n{path} text more: 1");
    check("rates: 1", &adding("data/new.yml"), "data/new.yml, data/rates.yml, new.yml");
    check("rates: 1", &adding("data/new.txt"), "data/new.txt, new.txt");
}
