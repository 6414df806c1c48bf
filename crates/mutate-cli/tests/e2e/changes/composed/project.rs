//! A small project as data, the edits that can be made to it, and its files in either language.

use fastrand::Rng;

use crate::changes::MANIFEST;
use crate::checkout::Checkout;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Language {
    Ruby,
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edit {
    LayOut,
    RenameVariable,
    RenameFunction,
    MoveFunction,
    Extract,
    NewTest,
    RenameTest,
    MoveTest,
    LayOutTest,
    DropCheck(usize),
    LoosenCheck(usize),
    HideCheck(usize),
    DropTest,
    SkipTest,
    ReturnEarly,
    LoosenHelper,
}
use Edit::*;

const HARMLESS: [Edit; 9] = [
    LayOut,
    RenameVariable,
    RenameFunction,
    MoveFunction,
    Extract,
    NewTest,
    RenameTest,
    MoveTest,
    LayOutTest,
];

/// A function, and its one test.
#[derive(Clone)]
struct Unit {
    number: i64,
    factor: i64,
    limit: i64,
    /// What its test tries. Without both sides of the limit, it has gaps at the base.
    inputs: Vec<i64>,
    uses_helper: bool,
    edits: Vec<Edit>,
}

#[derive(Clone)]
pub(super) struct Project {
    language: Language,
    units: Vec<Unit>,
}

impl Project {
    pub(super) fn new(language: Language, rng: &mut Rng) -> Self {
        let unit = |number| {
            let limit = rng.i64(4..9);
            let inputs = vec![2, limit + i64::from(number == 3) * 9, limit + 1];
            Unit {
                number,
                factor: rng.i64(11..20),
                limit,
                inputs,
                uses_helper: rng.bool(),
                edits: Vec::new(),
            }
        };
        Self { language, units: (1..=3).map(unit).collect() }
    }

    /// The edits mostly meet in one unit, where they can hide each other.
    pub(super) fn edited(&self, rng: &mut Rng) -> (Self, Vec<(usize, Edit)>) {
        let check = rng.usize(..3);
        let weakenings = [
            DropCheck(check),
            LoosenCheck(check),
            HideCheck(check),
            DropTest,
            SkipTest,
            ReturnEarly,
            LoosenHelper,
        ];
        let mut edits =
            Vec::from_iter((0..rng.usize(1..=2)).map(|_| HARMLESS[rng.usize(..HARMLESS.len())]));
        edits.extend(rng.choice(weakenings).filter(|_| rng.u8(..5) < 3));
        let usual = rng.usize(..3);
        let edits = Vec::from_iter(
            edits.into_iter().map(|it| (if rng.u8(..4) == 0 { rng.usize(..3) } else { usual }, it)),
        );
        let mut head = self.clone();
        edits.iter().for_each(|(unit, edit)| head.units[*unit].edits.push(*edit));
        (head, edits)
    }

    pub(super) fn write(&self, checkout: &Checkout) {
        let is_rust = self.language == Language::Rust;
        let half = |moved, is_second: bool, text: fn(&Unit, bool) -> String| -> String {
            let units =
                self.units.iter().filter(|it| (it.has(moved) != (it.number == 2)) == is_second);
            units.map(|it| text(it, is_rust)).collect()
        };
        let code = [false, true].map(|it| half(MoveFunction, it, Unit::code));
        let tests = [false, true].map(|it| half(MoveTest, it, Unit::tests));
        let is_loose = self.units.iter().any(|it| it.has(LoosenHelper));
        let files = match self.language {
            Language::Rust => {
                let check = if is_loose {
                    "assert!(found > 0 || expected > 0)"
                } else {
                    "assert_eq!(found, expected)"
                };
                let test = |tests| format!("use crate::same;\nuse demo::*;\n\n{tests}");
                vec![
                    ("Cargo.toml", format!("{MANIFEST}[lib]\ndoctest = false\ntest = false\n")),
                    ("src/lib.rs", format!("mod more;\npub use more::*;\n\n{}", code[0])),
                    ("src/more.rs", code[1].clone()),
                    (
                        "tests/all/main.rs",
                        format!(
                            "mod one;\nmod two;\n\nfn same(found: i64, expected: i64) {{\n    {check};\n}}\n"
                        ),
                    ),
                    ("tests/all/one.rs", test(&tests[0])),
                    ("tests/all/two.rs", test(&tests[1])),
                ]
            }
            Language::Ruby => {
                let check = if is_loose {
                    "assert found || expected"
                } else {
                    "assert_equal expected, found"
                };
                let test = |name, tests| {
                    format!(
                        "require 'test_helper'\nclass {name}Test < Minitest::Test\n{tests}end\n"
                    )
                };
                vec![
                    ("lib/shop.rb", format!("require 'more'\nmodule Shop\n{}end\n", code[0])),
                    ("lib/more.rb", format!("module Shop\n{}end\n", code[1])),
                    (
                        "test/test_helper.rb",
                        format!(
                            "require 'minitest/autorun'\nrequire 'shop'\ndef same(found, expected)\n  {check}\nend\n"
                        ),
                    ),
                    ("test/one_test.rb", test("One", &tests[0])),
                    ("test/two_test.rb", test("Two", &tests[1])),
                ]
            }
        };
        files.iter().for_each(|(path, text)| _ = checkout.write(path, text));
    }
}

impl Unit {
    fn has(&self, edit: Edit) -> bool {
        self.edits.contains(&edit)
    }

    fn name(&self) -> String {
        format!("{}_{}", if self.has(RenameFunction) { "fare" } else { "rate" }, self.number)
    }

    fn code(&self, is_rust: bool) -> String {
        let Self { number, factor, limit, .. } = self;
        let (name, sum) = (self.name(), if self.has(RenameVariable) { "gross" } else { "sum" });
        let gap = if self.has(LayOut) { "\n        " } else { " " };
        let (declare, end) = if is_rust { ("let ", ";") } else { ("", "") };
        let function = |name: &str, visibility: &str, body: String| match is_rust {
            true => format!("{visibility}fn {name}(n: i64) -> i64 {{\n{body}}}\n\n"),
            false => format!("  def self.{name}(n)\n{body}  end\n\n"),
        };
        let start = format!("    {declare}{sum} = n *{gap}{factor}{end}\n");
        let rest = match is_rust {
            true => {
                format!("    if n >{gap}{limit} {{\n        return {sum} + 7;\n    }}\n    {sum}\n")
            }
            false => format!("    return {sum} + 7 if n >{gap}{limit}\n    {sum}\n"),
        };
        if !self.has(Extract) {
            return function(&name, "pub ", start + &rest);
        }
        let call = format!("    {declare}{sum} = part_{number}(n){end}\n");
        function(&format!("part_{number}"), "", format!("{start}    {sum}\n"))
            + &function(&name, "pub ", call + &rest)
    }

    fn check(&self, n: i64, is_loose: bool, is_rust: bool) -> String {
        let found = format!("{}{}({n})", if is_rust { "" } else { "Shop." }, self.name());
        let expected = n * self.factor + if n > self.limit { 7 } else { 0 };
        let gap = if self.has(LayOutTest) { "\n      " } else { " " };
        match (is_loose, self.uses_helper, is_rust) {
            (true, _, true) => format!("assert!({found} != 1);"),
            (true, _, false) => format!("refute_equal 1, {found}"),
            (_, true, _) => {
                format!("same({found},{gap}{expected}){}", if is_rust { ";" } else { "" })
            }
            (_, _, true) => format!("assert_eq!({found},{gap}{expected});"),
            (_, _, false) => format!("assert_equal {expected},{gap}{found}"),
        }
    }

    fn tests(&self, is_rust: bool) -> String {
        let unless_set = |code: &str| match is_rust {
            true => format!("if std::env::var(\"SLOW\").is_ok() {{ {code} }}"),
            false => format!("{code} if ENV['SLOW']"),
        };
        let inputs = self.inputs.iter().enumerate().filter(|(at, _)| !self.has(DropCheck(*at)));
        let mut lines = Vec::from_iter(inputs.map(|(at, n)| {
            let check = self.check(*n, self.has(LoosenCheck(at)), is_rust);
            if self.has(HideCheck(at)) { unless_set(&check) } else { check }
        }));
        if self.has(ReturnEarly) {
            let early = if is_rust {
                "if std::env::var(\"SLOW\").is_err() { return; }"
            } else {
                "return unless ENV['SLOW']"
            };
            lines.insert(1, early.to_owned());
        }
        let test = |name: &str, is_skipped: bool, lines: &[String]| {
            let (number, body) = (self.number, lines.join("\n    "));
            match (is_rust, is_skipped) {
                (true, _) => format!(
                    "#[test]\n{}fn {name}_{number}() {{\n    {body}\n}}\n\n",
                    if is_skipped { "#[ignore]\n" } else { "" }
                ),
                (_, true) => format!("  def test_{name}_{number}\n    skip\n    {body}\n  end\n\n"),
                _ => format!("  def test_{name}_{number}\n    {body}\n  end\n\n"),
            }
        };
        let name = if self.has(RenameTest) { "charges" } else { "prices" };
        let old = (!self.has(DropTest)).then(|| test(name, self.has(SkipTest), &lines));
        let new = self
            .has(NewTest)
            .then(|| test("also", false, &[self.check(self.limit + 1, false, is_rust)]));
        old.into_iter().chain(new).collect()
    }
}
