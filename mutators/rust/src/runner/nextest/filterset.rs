//! nextest's language for choosing tests, such as `package(core) & not test(/^slow_/)`.

use regex::Regex;

/// What a filterset can ask of a test.
pub(super) struct Candidate<'a> {
    pub(super) test: &'a str,
    pub(super) package: &'a str,
    pub(super) binary: &'a str,
    pub(super) binary_id: &'a str,
    pub(super) kind: &'a str,
    /// The members that its package needs, and those that need it. Both hold itself.
    pub(super) needs: &'a [String],
    pub(super) needed_by: &'a [String],
}

#[derive(Debug)]
pub(super) enum Filterset {
    Constant(bool),
    Not(Box<Self>),
    Both(Box<[Self; 2]>),
    Either(Box<[Self; 2]>),
    Matches(Field, Regex),
    /// For the tests that are built for the host, and for those of the target.
    Sides([bool; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Test,
    Package,
    Binary,
    BinaryId,
    Kind,
    Platform,
    Deps,
    Rdeps,
}

impl Filterset {
    /// None if it is not well formed.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut parser = Parser { rest: text };
        parser.either().filter(|_| parser.rest.trim().is_empty())
    }

    /// The same tests, on these sides of a cross-compilation alone.
    pub(super) fn on(self, sides: [bool; 2]) -> Self {
        Self::Both(Box::new([Self::Sides(sides), self]))
    }

    pub(super) fn holds(&self, it: &Candidate<'_>) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Sides(sides) => sides[usize::from(it.kind != "proc-macro")],
            Self::Not(inner) => !inner.holds(it),
            Self::Both(sides) => sides.iter().all(|side| side.holds(it)),
            Self::Either(sides) => sides.iter().any(|side| side.holds(it)),
            Self::Matches(field, pattern) => match field {
                Field::Test => pattern.is_match(it.test),
                Field::Package => pattern.is_match(it.package),
                Field::Binary => pattern.is_match(it.binary),
                Field::BinaryId => pattern.is_match(it.binary_id),
                Field::Kind => pattern.is_match(it.kind),
                Field::Platform => {
                    pattern.is_match(if it.kind == "proc-macro" { "host" } else { "target" })
                }
                Field::Deps => it.needed_by.iter().any(|name| pattern.is_match(name)),
                Field::Rdeps => it.needs.iter().any(|name| pattern.is_match(name)),
            },
        }
    }
}

struct Parser<'t> {
    rest: &'t str,
}

impl Parser<'_> {
    fn eat(&mut self, signs: &[&str]) -> bool {
        let rest = signs.iter().find_map(|sign| self.rest.trim_start().strip_prefix(sign));
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn either(&mut self) -> Option<Filterset> {
        let mut left = self.both()?;
        while self.eat(&["or", "|", "+"]) {
            left = Filterset::Either(Box::new([left, self.both()?]));
        }
        Some(left)
    }

    fn both(&mut self) -> Option<Filterset> {
        let mut left = self.term()?;
        loop {
            let right = match () {
                () if self.eat(&["and", "&"]) => self.term()?,
                () if self.eat(&["-"]) => Filterset::Not(Box::new(self.term()?)),
                () => return Some(left),
            };
            left = Filterset::Both(Box::new([left, right]));
        }
    }

    fn term(&mut self) -> Option<Filterset> {
        if self.eat(&["not", "!"]) {
            return Some(Filterset::Not(Box::new(self.term()?)));
        } else if self.eat(&["("]) {
            return self.either().filter(|_| self.eat(&[")"]));
        }
        let (name, rest) = self.rest.split_once('(')?;
        self.rest = rest;
        let field = match name.trim() {
            // Tests outside the default set are dropped before anything else is asked.
            name @ ("all" | "default" | "none") => {
                return self.eat(&[")"]).then_some(Filterset::Constant(name != "none"));
            }
            "test" => Field::Test,
            "package" => Field::Package,
            "binary" => Field::Binary,
            "binary_id" => Field::BinaryId,
            "kind" => Field::Kind,
            "platform" => Field::Platform,
            "deps" => Field::Deps,
            "rdeps" => Field::Rdeps,
            _ => return None,
        };
        Some(Filterset::Matches(field, Regex::new(&self.pattern(field)?).ok()?))
    }

    /// Reads through the closing bracket.
    fn pattern(&mut self, field: Field) -> Option<String> {
        if self.eat(&["/"]) {
            return self.until('/', true).filter(|_| self.eat(&[")"]));
        }
        let text = self.until(')', false)?;
        let usual = if field == Field::Test { '~' } else { '#' };
        let text = text.trim();
        let (sign, text) = match text.chars().next()? {
            sign @ ('=' | '~' | '#') => (sign, &text[1..]),
            _ => (usual, text),
        };
        Some(match sign {
            '=' => format!("^{}$", regex::escape(text)),
            '~' => regex::escape(text),
            _ => globset::Glob::new(text).ok()?.regex().replace("(?-u)", ""),
        })
    }

    fn until(&mut self, end: char, keeps_escapes: bool) -> Option<String> {
        let (mut text, mut letters) = (String::new(), self.rest.chars());
        loop {
            match letters.next()? {
                '\\' => {
                    let next = letters.next()?;
                    text.extend(
                        (keeps_escapes && next != end).then_some('\\').into_iter().chain([next]),
                    );
                }
                letter if letter == end => break,
                letter => text.push(letter),
            }
        }
        self.rest = letters.as_str();
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filtersets_choose_as_nextest_does() {
        let (needs, needed_by) =
            (["shop", "core"].map(String::from), ["shop", "cli"].map(String::from));
        let (binary, binary_id) = ("api", "shop::api");
        let test = "db::slow_sum(2)";
        let candidate = Candidate {
            test,
            package: "shop",
            binary,
            binary_id,
            kind: "test",
            needs: &needs,
            needed_by: &needed_by,
        };
        let holds = |text: &str| Filterset::parse(text).map(|it| it.holds(&candidate));
        let chosen = [
            "all()",
            "test(slow)",
            "test(/^db::\\w+\\(2/)",
            "test(#db::*)",
            "test(=db::slow_sum(2\\))",
            "package(sh*)",
            "not package(sho)",
            "kind(test) & binary(api)",
            "binary_id(shop::api)",
            "rdeps(core) and deps(cli)",
            "none() & none() + all()",
            "!(test(a) | test(x))",
            "platform(target)",
            "\n  test( slow )\n - test(fast)\n",
        ];
        let left_out = [
            "none()",
            "test(=slow)",
            "not test(slow)",
            "all() - test(db)",
            "deps(core)",
            "none() & (none() + all())",
        ];
        assert_eq!(chosen.iter().find(|it| holds(it) != Some(true)), None);
        assert_eq!(left_out.iter().find(|it| holds(it) != Some(false)), None);
        assert_eq!(["", "test(a", "tests(a)", "test(/(/)", "all() all()"].map(holds), [None; 5]);
    }
}
