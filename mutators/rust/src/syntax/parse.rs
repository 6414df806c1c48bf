//! Parses a file of any edition, after checking that doing so cannot overflow the stack.

use mutate_core::{Blocked, Position, Source};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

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
    if let Err((token, limit)) = check_depth(tokens.clone(), 0, 0) {
        let line = source.line_of(token.span().byte_range().start);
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
fn check_depth(
    tokens: TokenStream,
    brackets: usize,
    outer: usize,
) -> Result<(), (TokenTree, String)> {
    // A comma ends a phrase, except that generics and closure parameters may go on past it.
    let (mut run, mut unclosed, mut after_block) = (0_usize, 0_usize, false);
    for token in tokens {
        match &token {
            TokenTree::Punct(mark) => match mark.as_char() {
                ';' => (run, unclosed) = (0, 0),
                ',' => run = unclosed,
                '<' | '|' => unclosed += 1,
                '>' => unclosed = unclosed.saturating_sub(1),
                '#' => run = run.saturating_sub(2),
                _ => {}
            },
            TokenTree::Ident(word) if after_block && word != "else" && word != "as" => {
                run = unclosed
            }
            _ => {}
        }
        run += 1;
        if outer + run > MOST_TOKENS {
            return Err((token, format!("{MOST_TOKENS} tokens in one expression")));
        }
        after_block = false;
        if let TokenTree::Group(group) = &token {
            if brackets == MOST_BRACKETS {
                return Err((token, format!("{MOST_BRACKETS} nested brackets")));
            }
            check_depth(group.stream(), brackets + 1, outer + run)?;
            after_block = group.delimiter() == Delimiter::Brace;
        }
    }
    Ok(())
}
