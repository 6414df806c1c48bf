//! A file as tokens and nested parts: all that comparing two versions needs of a language.

use std::collections::HashMap;
use std::ops::Range;

/// What a parser knows of a file. All ranges count its bytes.
pub struct Outline {
    pub lexicon: &'static Lexicon,
    /// What the code outside any part is.
    pub realm: Realm,
    /// In order, without comments and white space.
    pub tokens: Vec<Range<usize>>,
    pub parts: Vec<Part>,
    pub marks: Vec<(Mark, Range<usize>)>,
    /// By where a token starts: what the parser took it for, where its text does not say all.
    pub senses: HashMap<usize, u64>,
    /// By where a token starts: what it says, where the language has several ways to say that.
    /// It is empty for a token that another way does without.
    pub spellings: HashMap<usize, Vec<u8>>,
    /// Equal for two files whose tests a runner collects in the same way.
    pub suite: String,
}

impl Outline {
    pub fn new(lexicon: &'static Lexicon, realm: Realm, tokens: Vec<Range<usize>>) -> Self {
        let (parts, marks, senses, spellings, suite) = Default::default();
        Self { lexicon, realm, tokens, parts, marks, senses, spellings, suite }
    }
}

/// A language's own words and habits. Each list has spaces between its words.
#[derive(Default)]
pub struct Lexicon {
    /// Words that any statement may hold, and that therefore do not tell one from another.
    pub common: &'static str,
    /// No two names in one list do the same, though they mostly give the same answer.
    pub near_misses: &'static [&'static str],
    /// Values that stand for nothing.
    pub empty: &'static str,
    /// Parts two statements on one line.
    pub separator: &'static str,
    /// Any file can add to a container, or replace a function in it.
    pub reopens: bool,
    /// The code stands in markup, which may give it another meaning.
    pub is_markup: bool,
}

/// An item, a statement or a clause. Parts nest or lie apart.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub range: Range<usize>,
    pub kind: PartKind,
    pub realm: Realm,
    /// The function or item that it belongs to, as a reader would name it, and as an id would.
    pub function: Option<String>,
    pub item: String,
    /// What other code calls an item. A function of the tests that runs unasked has no name.
    pub name: String,
    /// Code outside the project can call the function. A helper of tests can serve other files.
    pub is_public: bool,
    /// The statements in it run only under its condition.
    pub is_conditional: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PartKind {
    /// An item that holds others: a class, a module or a group of tests.
    Container,
    /// An item that gives a name to code or to a value.
    Function,
    Test,
    /// A test in the documentation.
    Example,
    /// A statement that checks something or has an effect.
    Step,
    /// A step that runs the parts inside it under one condition.
    Guard,
    /// A step that mixes a container into its own.
    Inclusion,
    /// A step that hides the functions after it.
    Access,
    /// Something that a page shows.
    Shown,
    /// A test's assertion.
    Check,
    /// Loads a file, which may hold tests.
    Import,
    /// A statement that stands in for no other, such as logging. One with a name brings that name
    /// in, from the place that its item gives.
    Needless,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Realm {
    #[default]
    Product,
    /// The product's, but it has had no mutants.
    Exempt,
    Test,
}

/// What some bytes of a file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// A local variable's name where it is declared, where it is assigned, and where it is read.
    Binding,
    Write,
    Read,
    /// Where a variable's name is also that of a field or a keyword, so that it cannot be renamed.
    Shorthand,
    /// A name that stands alone and is no variable. A new variable or helper could take it.
    Bare,
    /// The name in a call on any value, in one on the caller's own, and from a type's name to the
    /// name of the function that is called on it.
    Call,
    OwnCall,
    TypeCall,
    /// The name of a container whose code runs with this one's.
    Include,
    /// The name of a function that a container's statement is limited to, or leaves out.
    Only,
    Except,
    /// A name where it is defined.
    Definition,
    /// The name of a field, a variant or an instance variable, where it is declared or first set.
    Member,
    /// Tokens that only name an item, say who may use it, or explain a check that fails.
    Label,
    /// The keyword of a condition that tests can take either way, and that binds no variable.
    Condition,
    /// In the product it can refuse to go on. In a test it can end the test without a failure.
    Stop,
    /// Code that changes something outside its function.
    Effect,
    /// Narrows a run to some tests.
    Focus,
    /// A check that a statement can do without, such as the `&& b` of `a && b`.
    Option,
    /// In a test: a row, a field or an argument, which adds to what the test does.
    Entry,
    /// A template's tag, with its delimiters.
    Tag,
}

/// What an edit can do to the tests that were there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Only inserts into a test, a helper or data, and leaves each check and the control flow
    /// around it.
    Inserts,
    /// Removes, replaces or stops something.
    Replaces,
    /// May only keep tests from running.
    Selects,
}
