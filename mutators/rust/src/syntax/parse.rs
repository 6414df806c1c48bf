//! Parses a file of any edition, after checking that doing so cannot overflow the stack.

use mutate_core::{Blocked, Position, Source};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::legacy;
use super::text::Text;

const MOST_BRACKETS: usize = 256;
/// Each token of an expression or a type can add a level to its tree.
const MOST_TOKENS: usize = 10_000;

pub(super) enum Syntax {
    File(syn::File),
    /// One expression, for `include!`.
    Fragment(syn::Expr),
}

pub(super) fn parse(source: &Source) -> Result<(Text<'_>, Syntax), Blocked> {
    let refuse = |offset: usize, problem: String| {
        let Position { line, column } = source.position(offset);
        Blocked::Parse { path: source.path.clone(), line, column, problem }
    };
    let text = str::from_utf8(source.bytes())
        .map_err(|error| refuse(error.valid_up_to(), "it is not UTF-8".to_owned()))?;
    let tokens = lex(text).map_err(|error| {
        let problem = "a bracket, quote or comment is unmatched, or a character is not Rust";
        refuse(error.span().byte_range().start, problem.to_owned())
    })?;
    if let Err((span, limit)) = check_depth(tokens.clone(), 0, 0) {
        let line = source.line_of(span.byte_range().start);
        return Err(Blocked::TooLarge { what: format!("{}:{line}", source.path), limit });
    }
    let syntax =
        syntax(&tokens).map_err(|error| refuse(offset(&error, text), error.to_string()))?;
    Ok((Text::new(text, tokens), syntax))
}

/// Spaces stand in for a byte order mark and a shebang, so that offsets are the file's own.
pub(super) fn lex(text: &str) -> Result<TokenStream, proc_macro2::LexError> {
    let mut code = text.trim_start_matches('\u{feff}');
    if code.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
        code = code.trim_start_matches(|character| character != '\n');
    }
    (" ".repeat(text.len() - code.len()) + code).parse()
}

fn syntax(tokens: &TokenStream) -> syn::Result<Syntax> {
    let modern = match syn::parse2(tokens.clone()) {
        Ok(file) => return Ok(Syntax::File(file)),
        Err(error) => error,
    };
    if let Ok(expression) = syn::parse2(tokens.clone()) {
        return Ok(Syntax::Fragment(expression));
    }
    // The reading that got further is the one in the file's own edition.
    syn::parse2(legacy::modernise(tokens.clone())).map(Syntax::File).map_err(|old| {
        let reach = |error: &syn::Error| place(error).unwrap_or(usize::MAX);
        if reach(&old) > reach(&modern) { old } else { modern }
    })
}

/// None at the end of the file.
fn place(error: &syn::Error) -> Option<usize> {
    Some(error.span().byte_range()).filter(|range| range.end > 0).map(|range| range.start)
}

fn offset(error: &syn::Error, text: &str) -> usize {
    place(error).unwrap_or(text.trim_end().len())
}

/// Bounds the depth of the tree from above, by the tokens since the last sure end of a phrase.
fn check_depth(tokens: TokenStream, brackets: usize, outer: usize) -> Result<(), (Span, String)> {
    use TokenTree::{Group, Punct};
    let tokens: Vec<_> = tokens.into_iter().collect();
    // A comma ends a phrase, except that generics and closure parameters may go on past it.
    let (mut run, mut unclosed) = (0_usize, 0_usize);
    for (index, token) in tokens.iter().enumerate() {
        match (index.checked_sub(1).map(|before| &tokens[before]), token) {
            (Some(Group(block)), next)
                if block.delimiter() == Delimiter::Brace && starts_a_phrase(next) =>
            {
                run = unclosed
            }
            (before, Punct(mark)) => match (mark.as_char(), before) {
                (';', _) => (run, unclosed) = (0, 0),
                (',', _) => run = unclosed,
                ('#', _) => run = run.saturating_sub(2),
                ('>', _) | ('<', Some(Punct(_))) => unclosed = unclosed.saturating_sub(1),
                ('<', _) | ('|', Some(Punct(_))) => unclosed += 1,
                _ => {}
            },
            _ => {}
        }
        run += 1;
        match token {
            _ if outer + run > MOST_TOKENS => {
                return Err((token.span(), format!("{MOST_TOKENS} tokens in one expression")));
            }
            Group(_) if brackets == MOST_BRACKETS => {
                return Err((token.span(), format!("{MOST_BRACKETS} nested brackets")));
            }
            Group(group) => check_depth(group.stream(), brackets + 1, outer + run)?,
            _ => {}
        }
    }
    Ok(())
}

/// Whether this token, after a block, starts a new item, statement or arm.
fn starts_a_phrase(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => word != "else" && word != "as",
        TokenTree::Punct(mark) => mark.as_char() == '#',
        TokenTree::Group(_) | TokenTree::Literal(_) => true,
    }
}
